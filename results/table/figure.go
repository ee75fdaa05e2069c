package table

import "github.com/gradus/gradus/results/summary"

// Protocol returns the notes that say how some runs were made and how their
// measures were counted, for a figure to stand over. It also names their seeds
// and folds, as in "seeds 1..10".
func Protocol(study *summary.Study, runs []int, measures []summary.Series) (notes []Note, units string) {
	// Like a comparison, a figure has no cells to carry tallies and footnote letters.
	b := &builder{Study: study, spec: Spec{Compare: "pairs"}, table: new(Table), runs: runs, cells: study.CellsOf(runs)}
	b.group()
	for _, series := range measures {
		c := &column{Column: Column{Key: Key{Name: series.Name}}, series: series}
		for _, e := range b.entries {
			c.samples = append(c.samples, b.Sample(series, e.Runs))
		}
		b.columns = append(b.columns, c)
	}
	b.noteProtocol()
	return append(b.launchWarnings(), b.table.Notes...), b.units()
}

// LaTeXLabel returns a label such as tab:wine-main.
func LaTeXLabel(prefix, experiment, name string) string {
	return prefix + ":" + notInLabel.ReplaceAllString(experiment+"-"+name, "-")
}
