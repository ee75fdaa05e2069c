package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/notes"
	"github.com/gradus/gradus/results/render"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/view"
)

// maxPairs bounds a table of pairs, which grows as the square of the solvers.
const maxPairs = 100_000

// rivalKeys parts the keys of the rows into those that a contest shares and
// those that name its rivals.
func (b *builder) rivalKeys() (shared, own []view.Key) {
	within, posing := lists.Map(b.within(), b.Spelling), b.ProblemKeys()
	for _, key := range b.keys {
		if name := b.Spelling(key.Name); !slices.Contains(within, name) && (view.OfSolver(name) || slices.Contains(posing, name)) {
			own = append(own, key)
		} else {
			shared = append(shared, key)
		}
	}
	if own == nil {
		own = []view.Key{{Name: "solver"}}
	}
	return shared, own
}

func (b *builder) rivalName(e int, own []view.Key) string {
	values := b.Values(b.entries[e], view.Names(own))
	return strings.Join(slices.DeleteFunc(values, func(v string) bool { return v == "" }), " ")
}

// A row and its record are built together.
type growingRow struct {
	render.Row
	record []results.Value
}

func (r *growingRow) add(cell render.Cell, value results.Value) {
	r.Cells, r.record = append(r.Cells, cell), append(r.record, value)
}

func (r *growingRow) addKeys(keys []view.Key, values []string) {
	for k, key := range keys {
		r.add(keyCell(key.Name, values[k]), render.TypedValue(key.Name, values[k]))
	}
}

func (r *growingRow) addCounts(counts ...int) {
	for _, n := range counts {
		r.add(render.CountCell(n), render.CountValue(n))
	}
}

func (b *builder) addRow(r growingRow) {
	t := b.table
	t.Rows, t.Records = append(t.Rows, r.Row), append(t.Records, r.record)
}

func (b *builder) addKeyHeadings(keys ...view.Key) {
	for _, key := range keys {
		b.table.AddHeading(render.Heading{Title: b.keyTitle(key), Key: true}, b.keyTitle(key).Text)
	}
}

// comparePairs gives a row to each pair of rivals on each measure.
func (b *builder) comparePairs() error {
	shared, own := b.rivalKeys()
	t := b.table
	b.addKeyHeadings(append(slices.Clone(shared), view.Key{Name: "measure"}, view.Key{Name: own[0].Name, Header: own[0].Header}, view.Key{Name: "against"})...)
	for _, name := range []string{"wins", "ties", "losses"} {
		t.AddHeading(render.Heading{Title: titled(name)}, name)
	}
	t.AddHeading(render.Heading{Title: render.Title{Text: "p"}}, "p")
	t.AddHeading(render.Heading{Title: render.Title{Text: "p (Holm)"}}, "p_holm")
	var v verdict
	for _, c := range b.columns {
		for _, contest := range b.contests(c) {
			if len(t.Rows)+len(contest)*(len(contest)-1)/2 > maxPairs {
				return badinput.Errorf("there are more than %d pairs; narrow them with where", maxPairs)
			}
			b.addPairs(c, contest, &v)
		}
	}
	if len(t.Rows) == 0 {
		return badinput.Errorf("no two configurations can be compared; they must share %s, on an objective their loss and penalty, and on times their machine", strings.Join(b.within(), ", "))
	}
	b.notes.Say("Wins, ties and losses are those of the first of each pair, on " + notes.Units(b.Study, b.runs) + ".")
	if b.hasSplits() {
		b.notes.Say("They count the units that are tested, within each of which the differences are averaged.")
	}
	if v.units != nil {
		b.notes.Say("The two-sided p is from " + v.tests() + ", and Holm's correction is over the pairs of one measure and problem.")
	}
	if v.marked {
		b.notes.Add(render.Note{Mark: render.BoldMark, Text: "marks a difference at the 5% level."})
	}
	b.noteLimits(v)
	return nil
}

func (b *builder) addPairs(c *column, contest []int, v *verdict) {
	shared, own := b.rivalKeys()
	var rows []growingRow
	var tested []int
	var p []float64
	var earned []bool // by test: its winner did not merely quit
	var family summary.Family
	for i, e := range contest {
		for _, f := range contest[i+1:] {
			outcome := summary.Compare(c.series.Measure, c.samples[e], c.samples[f])
			if outcome.Pairs() == 0 {
				continue
			}
			row := growingRow{Row: render.Row{Opens: rows == nil && b.table.Rows != nil}}
			row.addKeys(shared, b.Values(b.entries[e], view.Names(shared)))
			row.add(render.Cell{Text: c.title.Text, Words: c.title.Words}, render.TextValue(c.title.Text))
			for _, text := range []string{b.rivalName(e, own), b.rivalName(f, own)} {
				row.add(render.Cell{Text: text}, render.TextValue(text))
			}
			row.addCounts(outcome.Wins, outcome.Ties, outcome.Losses)
			if family.Add(outcome) {
				tested, p = append(tested, len(rows)), append(p, outcome.P)
				quit := b.quitters(c, []int{e, f})
				earned = append(earned, outcome.Worse && !quit[1] || !outcome.Worse && !quit[0])
			} else {
				row.add(render.Cell{Text: render.Absent}, results.Value{})
				row.add(render.Cell{Text: render.Absent}, results.Value{})
			}
			rows = append(rows, row)
		}
	}
	marked := false
	for k, adjusted := range summary.Holm(p) {
		row, digits := &rows[tested[k]], cmp.Or(c.Digits, 2)
		cell := render.NotationFor([]float64{adjusted}, digits).Cell(adjusted)
		cell.Bold = adjusted <= summary.Level && c.wantsBold() && earned[k]
		v.withheld = v.withheld || adjusted <= summary.Level && !earned[k]
		row.add(render.NotationFor(p[k:k+1], digits).Cell(p[k]), render.RealValue(p[k]))
		row.add(cell, render.RealValue(adjusted))
		marked = marked || cell.Bold
	}
	v.add(c, family, marked)
	for _, row := range rows {
		b.addRow(row)
	}
}
