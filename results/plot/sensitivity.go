package plot

import (
	"cmp"
	"slices"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/render"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/view"
)

func (b *builder) sensitivity() error {
	path, m := b.spec.Parameter(b.Paths()), b.measure(b.yName())
	winners := b.selectVaried(path)
	if len(b.runs) == 0 {
		return badinput.Errorf("%s is neither tuned nor an axis of the grid", b.spec.X)
	}
	if err := b.read(m); err != nil {
		return err
	}
	if err := b.arrange(m, path); err != nil {
		return err
	}
	places := b.placeValues(path)
	b.fields(slices.Concat([]string{path}, quartileFields(m.Name), []string{"chosen"})...)
	for _, c := range b.curves() {
		groups := b.GroupBy(c.runs, []string{path})
		if cell := b.Runs[c.runs[0]].Cell; cell.Role == results.Tuning && !b.isListedTrial(cell) {
			c.scattered, groups = true, b.GroupBy(c.runs, append([]string{path}, pathsOf(cell.Tuned)...))
			b.Notes.Say("Each trial of a search is a point, at which the other tuned values differ too; a bar spans its quartiles.")
		}
		slices.SortStableFunc(groups, func(g, h summary.Group) int { return cmp.Compare(places[g.Values[0]], places[h.Values[0]]) })
		for _, g := range groups {
			sorted := b.Sample(b.series[0], g.Runs).Sorted()
			if len(sorted) == 0 {
				continue
			}
			p, wins := quartiles(places[g.Values[0]], sorted), 0
			for _, cell := range b.CellsOf(g.Runs) {
				if cell.Role == results.Tuning && winners[candidateOf(cell)] {
					wins++
				}
			}
			p.chosen = wins > 0
			c.points = append(c.points, p)
			b.record(c, slices.Concat([]results.Value{render.TypedValue(path, g.Values[0])}, p.values(len(sorted)), []results.Value{render.CountValue(wins)})...)
		}
	}
	b.settleY(m)
	b.meaning = b.lineMeaning
	if len(winners) > 0 {
		b.Notes.Say("Tuned values are shown by their trials, and a ring marks the one chosen.")
	}
	return b.dropEmpty(m.Name)
}

// isListedTrial reports whether cell is a trial of listed values, and not of a search.
func (b *builder) isListedTrial(cell *results.Cell) bool {
	return cell.Role == results.Tuning && !slices.Contains(b.Outline.Searched, cell.Solver)
}

func pathsOf(values []results.Setting) []string {
	return lists.Map(values, func(s results.Setting) string { return s.Path })
}

// A candidate identifies a tuning trial's cell, or the one that a result took.
type candidate struct{ position, repeat, fold, number int }

func candidateOf(c *results.Cell) candidate {
	return candidate{c.Position, c.Repeat, c.Fold, c.Candidate}
}

// selectVaried keeps the runs in which path varies: the trials of the solvers
// that tune it, and the results of those that have it as an axis. It returns the
// candidates that won.
func (b *builder) selectVaried(path string) map[candidate]bool {
	winners := map[candidate]bool{}
	for _, cell := range b.CellsOf(b.runs) {
		if has(cell.Tuned, path) {
			winners[candidateOf(cell)] = true
		}
	}
	trials, _ := b.Select(results.Tuning, b.spec.Where) // where may leave results alone
	trials = slices.DeleteFunc(trials, func(i int) bool { return !has(b.Runs[i].Cell.Tuned, path) })
	ofAll := slices.Contains([]string{"dataset", "equation", "network"}, path)
	b.runs = slices.DeleteFunc(b.runs, func(i int) bool { return !ofAll && !has(b.Runs[i].Cell.Axes, path) })
	b.runs = append(b.runs, trials...)
	slices.Sort(b.runs)
	return winners
}

// placeValues returns where on x each value of path stands: at its number, or
// if some are not numbers, in the file's order.
func (b *builder) placeValues(path string) map[string]float64 {
	var texts []string
	var numbers []float64
	for _, g := range b.GroupBy(b.runs, []string{path}) {
		texts = append(texts, g.Values[0])
		if x, err := settings.ParseNumber(g.Values[0]); err == nil {
			numbers = append(numbers, x)
		}
	}
	b.x.title = cmp.Or(b.x.title, view.KeyInWords(path))
	b.x.scale = cmp.Or(b.x.scale, b.x.scaleFor(spansDecades(numbers) && slices.Min(numbers) >= 0))
	places, categories := map[string]float64{}, make([]string, len(texts))
	for i, text := range texts {
		categories[i] = view.ValueInWords(path, text)
		if len(numbers) == len(texts) {
			places[text] = numbers[i]
		} else {
			places[text], b.x = float64(i), dimension{title: b.x.title, categories: categories}
		}
	}
	return places
}
