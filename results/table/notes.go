package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/summary"
)

// note adds a note, unless the table has it already.
func (b *builder) note(n Note) {
	if !slices.Contains(b.table.Notes, n) {
		b.table.Notes = append(b.table.Notes, n)
	}
}

func (b *builder) warn(text string) { b.note(Note{Text: text, Warning: true}) }

func (b *builder) launchWarnings() []Note {
	if shortfall := b.Shortfall(); shortfall != "" {
		return []Note{{Text: shortfall, Warning: true}}
	}
	return nil
}

// units names the seeds and folds of the table's runs.
func (b *builder) units() string {
	var seeds, folds []uint64
	for _, i := range b.runs {
		seeds, folds = append(seeds, b.Runs[i].Seed), append(folds, uint64(b.Runs[i].Cell.Fold))
	}
	text := numbered("seed", seeds)
	if folds = slices.DeleteFunc(folds, func(fold uint64) bool { return fold == 0 }); len(folds) > 0 {
		text += " and " + numbered("fold", folds)
	}
	return text
}

// numbered returns such as "seed 1" or "seeds 1..10, 20".
func numbered(noun string, numbers []uint64) string {
	slices.Sort(numbers)
	if numbers = slices.Compact(numbers); len(numbers) > 1 {
		noun += "s"
	}
	var spans []string
	for first, last := 0, 0; first < len(numbers); first = last + 1 {
		for last = first; last+1 < len(numbers) && numbers[last+1] == numbers[last]+1; last++ {
		}
		text := strconv.FormatUint(numbers[first], 10)
		if last > first {
			text += ".." + strconv.FormatUint(numbers[last], 10)
		}
		spans = append(spans, text)
	}
	return noun + " " + listed(spans, ", ")
}

// measures returns the columns of measures for which holds is true.
func (b *builder) measures(holds func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(b.columns), func(c *column) bool { return !c.isMeasure() || !holds(c) })
}

// noteStatistics says what the cells are.
func (b *builder) noteStatistics() {
	plain := b.measures(func(c *column) bool { return !c.isPooled() })
	used := distinct(plain, func(c *column) string { return c.Summary })
	switch {
	case !b.pools():
		b.note(Note{Text: "Each cell is one run (" + b.units() + ")."})
	case len(used) == 1:
		b.note(Note{Text: "Cells give " + statistics[used[0]].meaning + " over " + b.units() + "."})
	default:
		b.note(Note{Text: "Cells summarise " + b.units() + "."})
		for _, name := range used {
			titles := distinct(b.measures(func(c *column) bool { return c.Summary == name }), func(c *column) string { return cmp.Or(c.group.Text, c.title.Text) })
			b.note(Note{Text: "For " + strings.Join(titles, ", ") + " they give " + statistics[name].meaning + "."})
		}
	}
	for _, c := range b.measures((*column).isPooled) {
		success := " converge."
		if c.series.Target != nil {
			success = " reach the target."
		}
		b.note(Note{Text: statistics[c.Summary].meaning + success})
	}
	for _, c := range b.measures(func(c *column) bool { return c.series.Layer > 0 }) {
		if slices.ContainsFunc(c.cells, func(cell Cell) bool { return !cell.Number }) {
			b.note(Note{Text: "A layer's count is " + absent + " where the solver did not work on that layer alone."})
		}
	}
}

func (b *builder) noteVerdict(v verdict) {
	switch {
	case !v.marked:
	case v.tested:
		b.note(Note{Mark: BoldMark, Text: "marks the best, and those that a paired Wilcoxon test with Holm's correction cannot separate from it at the 5% level."})
	default:
		b.note(Note{Mark: BoldMark, Text: "marks the best."})
	}
	b.notePower(v)
}

// repeaters returns the solvers whose seeds count as one observation.
func (b *builder) repeaters() []string {
	var runs []*results.Run
	for _, c := range b.measures(func(c *column) bool { return c.series.Kind != summary.Time }) {
		for _, sample := range c.samples {
			if i := slices.IndexFunc(sample, func(o summary.Observation) bool { return o.Repeat }); i >= 0 {
				runs = append(runs, sample[i].Run)
			}
		}
	}
	return distinct(runs, func(r *results.Run) string { return r.Cell.Solver })
}

// notePower warns where there are too few pairs for any test to succeed.
func (b *builder) notePower(v verdict) {
	if v.single {
		b.warn("One seed allows no test: with another, the order may differ.")
	}
	if f := v.powerless; f.Powerless() {
		among := ""
		if f.LeastP() <= summary.Level {
			among = fmt.Sprintf(" among %d tests", f.Tests)
		}
		b.warn(fmt.Sprintf("With %d paired runs no two-sided p can be below %s, which is not significant%s, so nothing is marked; it takes more seeds or folds.",
			f.Pairs, notation{digits: 3, trimmed: true}.format(f.LeastP()), among))
	}
}
