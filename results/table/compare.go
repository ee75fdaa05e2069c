package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/summary"
)

// maxPairs bounds a table of pairs, which grows as the square of the solvers.
const maxPairs = 100_000

// rivalKeys parts the keys of the rows into those that a contest shares and
// those that name its rivals.
func (b *builder) rivalKeys() (shared, own []Key) {
	within, posing := b.within(), b.ProblemKeys()
	for _, key := range b.keys {
		if !slices.Contains(within, key.Name) && (summary.OfSolver(key.Name) || slices.Contains(posing, key.Name)) {
			own = append(own, key)
		} else {
			shared = append(shared, key)
		}
	}
	if own == nil {
		own = []Key{{Name: "solver"}}
	}
	return shared, own
}

func (b *builder) rivalName(e int, own []Key) string {
	values := b.values(b.entries[e], names(own))
	return strings.Join(slices.DeleteFunc(values, func(v string) bool { return v == "" }), " ")
}

// A row and its record are built together.
type growingRow struct {
	Row
	record []results.Value
}

func (r *growingRow) add(cell Cell, value results.Value) {
	r.Cells, r.record = append(r.Cells, cell), append(r.record, value)
}

func (r *growingRow) addKeys(keys []Key, values []string) {
	for k, key := range keys {
		r.add(Cell{Text: cmp.Or(values[k], absent)}, TypedValue(key.Name, values[k]))
	}
}

func (r *growingRow) addCounts(counts ...int) {
	for _, n := range counts {
		r.add(countCell(n), CountValue(n))
	}
}

func (t *Table) addRow(r growingRow) {
	t.Rows, t.Records = append(t.Rows, r.Row), append(t.Records, r.record)
}

func (t *Table) addHeading(h Heading, field string) {
	t.Headings, t.Fields = append(t.Headings, h), append(t.Fields, field)
}

func (t *Table) addKeyHeadings(keys ...Key) {
	for _, key := range keys {
		t.addHeading(Heading{Title: key.title(), Key: true}, key.title().Text)
	}
}

// comparePairs gives a row to each pair of rivals on each measure.
func (b *builder) comparePairs() error {
	shared, own := b.rivalKeys()
	t := b.table
	t.addKeyHeadings(append(slices.Clone(shared), Key{Name: "measure"}, Key{Name: own[0].Name, Header: own[0].Header}, Key{Name: "against"})...)
	for _, name := range []string{"wins", "ties", "losses"} {
		t.addHeading(Heading{Title: Title{Text: name}}, name)
	}
	t.addHeading(Heading{Title: Title{Text: "p"}}, "p")
	t.addHeading(Heading{Title: Title{Text: "p (Holm)"}}, "p_holm")
	var v verdict
	for _, c := range b.columns {
		for _, contest := range b.contests(c.ofObjective()) {
			if len(t.Rows)+len(contest)*(len(contest)-1)/2 > maxPairs {
				return badinput.Errorf("there are more than %d pairs; narrow them with where", maxPairs)
			}
			b.addPairs(c, contest, &v)
		}
	}
	if len(t.Rows) == 0 {
		return badinput.Errorf("no two configurations can be compared; they must share %s, and on an objective their loss and penalty", strings.Join(b.within(), ", "))
	}
	b.note(Note{Text: "Wins, ties and losses are those of the first of each pair, over " + b.units() + ". p is from a two-sided Wilcoxon signed-rank test, and Holm's correction is over the pairs of one measure and problem."})
	if v.marked {
		b.note(Note{Mark: BoldMark, Text: "marks a difference at the 5% level."})
	}
	b.notePower(v)
	return nil
}

func (b *builder) addPairs(c *column, contest []int, v *verdict) {
	shared, own := b.rivalKeys()
	var rows []growingRow
	var tested []int
	var p []float64
	var family summary.Family
	for i, e := range contest {
		for _, f := range contest[i+1:] {
			outcome := summary.Compare(c.series.Measure, c.samples[e], c.samples[f])
			if outcome.Pairs() == 0 {
				continue
			}
			row := growingRow{Row: Row{Opens: rows == nil && b.table.Rows != nil}}
			row.addKeys(shared, b.values(b.entries[e], names(shared)))
			for _, text := range []string{c.title.Text, b.rivalName(e, own), b.rivalName(f, own)} {
				row.add(Cell{Text: text}, textValue(text))
			}
			row.addCounts(outcome.Wins, outcome.Ties, outcome.Losses)
			if family.Add(outcome) {
				tested, p = append(tested, len(rows)), append(p, outcome.P)
			} else {
				row.add(Cell{Text: absent}, results.Value{})
				row.add(Cell{Text: absent}, results.Value{})
			}
			rows = append(rows, row)
		}
	}
	for k, adjusted := range summary.Holm(p) {
		row, digits := &rows[tested[k]], cmp.Or(c.Digits, 2)
		cell := notationFor([]float64{adjusted}, digits).cell(adjusted)
		cell.Bold = adjusted <= summary.Level && (c.Bold == nil || *c.Bold)
		row.add(notationFor(p[k:k+1], digits).cell(p[k]), RealValue(p[k]))
		row.add(cell, RealValue(adjusted))
		v.marked = v.marked || cell.Bold
	}
	v.note(family)
	for _, row := range rows {
		b.table.addRow(row)
	}
}

// compareRanks gives each rival its mean rank on each measure: over the
// problems if there are several, and else over the seeds.
func (b *builder) compareRanks() error {
	_, own := b.rivalKeys()
	rivals := Partition(len(b.entries), func(e int) string { return b.rivalName(e, own) })
	if len(rivals) < 2 {
		return badinput.Errorf("ranks need at least two solvers")
	}
	b.table.addKeyHeadings(own...)
	rows := make([]growingRow, len(rivals))
	for j, entries := range rivals {
		rows[j].addKeys(own, b.values(b.entries[entries[0]], names(own)))
	}
	for _, c := range b.columns {
		if c.ofObjective() && b.mixesProblems() {
			return badinput.Errorf("the solvers minimise different objectives, so %s cannot rank them; use train_rmse or a cost, or narrow them with where", c.Name)
		}
		blocks, over := b.blocks(c, rivals)
		if len(blocks) == 0 {
			return badinput.Errorf("no problem has %s for every solver; narrow them with where", c.Name)
		}
		ranking := summary.Friedman(blocks)
		for _, name := range []string{"rank", "first", "last"} {
			b.table.addHeading(Heading{Title: Title{Text: name}, Group: c.title}, c.field+"_"+name)
		}
		for j, rank := range ranking.MeanRanks {
			rows[j].add(notation{digits: cmp.Or(c.Digits, 3)}.cell(rank), RealValue(rank))
			rows[j].addCounts(ranking.First[j], ranking.Last[j])
		}
		b.note(Note{Text: fmt.Sprintf("%s is ranked %s: Friedman's χ² = %s, p = %s.", c.title.Text, over,
			notation{digits: 3}.format(ranking.ChiSquared), notationFor([]float64{ranking.P}, 2).format(ranking.P))})
		if len(blocks) < 5 {
			b.warn("With fewer than five rankings, Friedman's p is only a rough approximation.")
		}
	}
	for _, row := range rows {
		b.table.addRow(row)
	}
	b.note(Note{Text: "Rank is the mean rank, where 1 is the best; first and last count the times that no solver did better, and none worse."})
	return nil
}

// blocks returns the losses that are ranked together, by rival, and says what
// they are. A block that lacks a rival is left out.
func (b *builder) blocks(c *column, rivals [][]int) (blocks [][]float64, over string) {
	contests := b.contests(false)
	if len(contests) == 1 {
		samples := make([]summary.Sample, len(rivals))
		for j, entries := range rivals {
			samples[j] = c.samples[entries[0]]
		}
		return summary.Blocks(c.series.Measure, samples), "on each of " + b.units()
	}
	rivalOf := make([]int, len(b.entries))
	for j, entries := range rivals {
		for _, e := range entries {
			rivalOf[e] = j
		}
	}
	for _, contest := range contests {
		block := slices.Repeat([]float64{math.NaN()}, len(rivals))
		for _, e := range contest {
			block[rivalOf[e]] = c.loss(e)
		}
		if !slices.ContainsFunc(block, math.IsNaN) {
			blocks = append(blocks, block)
		}
	}
	if left := len(contests) - len(blocks); left > 0 {
		b.warn(fmt.Sprintf("%d of %d problems are left out of the ranks on %s, because they lack a solver.", left, len(contests), c.title.Text))
	}
	centre := strings.Replace(c.Summary, bootstrap, median, 1)
	return blocks, fmt.Sprintf("on each of %d problems, by its %s over %s", len(blocks), centre, b.units())
}
