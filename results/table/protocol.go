package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/solvers"
)

// noteProtocol says how the runs behind a table were made and counted.
func (b *builder) noteProtocol() {
	b.noteCounting()
	b.noteStop()
	b.noteTuning()
	b.noteGaps()
	if len(b.measures(func(c *column) bool { return c.series.Kind == summary.Time })) > 0 {
		machines := distinct(b.runs, func(i int) string {
			return fmt.Sprintf("%s (workers: %d)", cmp.Or(b.Runs[i].CPU, "an unknown processor"), b.Runs[i].Workers)
		})
		b.note(Note{Text: "Seconds are the solver's own, on " + listed(machines, " and on ") + ".", Warning: len(machines) > 1})
	}
	if sets := b.Outline.Sets; len(sets) > 0 {
		b.note(Note{Text: "Changed on the command line: " + strings.Join(sets, "; ") + "."})
	}
	_, footnotes := b.footnotes()
	b.table.Notes = append(b.table.Notes, footnotes...)
}

func (b *builder) noteCounting() {
	if lost := countFunc(b.runs, func(i int) bool { return b.Runs[i].Lost() }); lost > 0 {
		text := fmt.Sprintf("%d of %d runs diverged or failed, and count as infinitely bad", lost, len(b.runs))
		if b.spec.Compare == "" {
			text += "; k/n says that k of a cell's n runs did not"
		}
		b.warn(text + ".")
	}
	for _, c := range b.measures(func(c *column) bool { return c.series.Target != nil }) {
		b.note(Note{Text: fmt.Sprintf("A cost to %v is read at the first iteration that gets there, and is infinite for a run that never does.", c.series.Target)})
		if slices.ContainsFunc(c.cells, func(cell Cell) bool { return cell.Tally != "" }) && b.spec.Compare == "" {
			b.note(Note{Text: "Beside such a cost, k/n says that k of n runs got there."})
		}
	}
	if solvers := b.repeaters(); len(solvers) > 0 {
		b.note(Note{Text: "Where every seed gave the same run, it is one observation: " + listed(solvers, ", ") + "."})
	}
	if len(b.measures((*column).ofObjective)) > 0 && b.mixesProblems() {
		b.warn("Not all solvers minimise the same objective; it is compared only among those that do.")
	}
}

// noteStop states the rules that the solvers share, and the values of those
// that the grid varies.
func (b *builder) noteStop() {
	axes := slices.DeleteFunc(slices.Clone(b.Outline.Axes), func(path string) bool { return !strings.HasPrefix(path, "stop") })
	var rules []results.Setting
	for _, alike := range Partition(len(b.entries), func(e int) string {
		return fmt.Sprint(b.values(b.entries[e], axes), b.first(b.entries[e]).Cell.Overrides)
	}) {
		cell := b.first(b.entries[alike[0]]).Cell
		rules = append(rules, slices.DeleteFunc(cell.Settings(), func(s results.Setting) bool {
			return !strings.HasPrefix(s.Path, "stop.") || slices.ContainsFunc(cell.Overrides, func(o results.Setting) bool { return o.Path == s.Path })
		})...)
	}
	var merged []results.Setting
	for _, same := range Partition(len(rules), func(i int) string { return rules[i].Path }) {
		values := distinct(same, func(i int) string { return rules[i].Value })
		merged = append(merged, results.Setting{Path: rules[same[0]].Path, Value: listed(values, " or ")})
	}
	if merged != nil {
		b.note(Note{Text: "Stopping rules: " + briefly(merged) + "."})
	}
}

// footnotes gives a letter to each set of solver overrides. Where no row shows
// a solver to carry it, the note stands without.
func (b *builder) footnotes() (map[*results.Cell]string, []Note) {
	lettered := b.spec.Compare == "" && slices.Contains(names(b.keys), "solver")
	cells := slices.DeleteFunc(slices.Clone(b.cells), func(c *results.Cell) bool { return len(c.Overrides) == 0 })
	marks := map[*results.Cell]string{}
	var notes []Note
	for n, alike := range Partition(len(cells), func(i int) string { return assignments(cells[i].Overrides) }) {
		labels := distinct(alike, func(i int) string { return cells[i].Solver })
		note := Note{Text: listed(labels, ", ") + ": " + briefly(cells[alike[0]].Overrides) + ".", Warning: true}
		if lettered {
			if note.Mark = string(rune('a' + n)); n >= 26 {
				note.Mark = strconv.Itoa(n + 1)
			}
		}
		for _, i := range alike {
			marks[cells[i]] = note.Mark
		}
		notes = append(notes, note)
	}
	return marks, notes
}

// briefly writes settings without their sections: "tolerance off, loss huber".
func briefly(values []results.Setting) string {
	texts := make([]string, len(values))
	for i, s := range values {
		texts[i] = s.Path[strings.Index(s.Path, ".")+1:] + " " + s.Value
	}
	return strings.Join(texts, ", ")
}

func (b *builder) noteTuning() {
	if !slices.ContainsFunc(b.cells, func(c *results.Cell) bool { return len(c.Tuned) > 0 }) {
		return
	}
	by := "median final training objective"
	if b.Outline.TuningBy == "validation" {
		by = "median validation loss"
	} else if slices.ContainsFunc(b.cells, tunedToTarget) {
		by = "median passes to the target or, where no values reach it, the " + by
	}
	if b.Outline.Hindsight {
		b.warn("Tuned in hindsight, by the " + by + " on the results' own seeds, which favours the tuned solvers.")
	} else {
		b.note(Note{Text: "Tuned by the " + by + " on seeds " + b.Outline.TuningSeeds + ", which no result uses."})
	}
	for _, alike := range Partition(len(b.cells), func(i int) string { return b.cells[i].Warning }) {
		if warning := b.cells[alike[0]].Warning; warning != "" {
			b.warn("Tuning " + listed(distinct(alike, func(i int) string { return b.describe(b.cells[i]) }), "; ") + ": " + warning + ".")
		}
	}
}

func tunedToTarget(c *results.Cell) bool {
	return len(c.Tuned) > 0 && slices.ContainsFunc(c.Settings(), func(s results.Setting) bool { return s.Path == "stop.target" })
}

// describe names a cell by its solver, and by the other keys that the table shows.
func (b *builder) describe(cell *results.Cell) string {
	keys := slices.DeleteFunc(append(names(b.keys), b.spec.Across), func(key string) bool { return key == "solver" || key == "seed" })
	values := distinct(keys, func(key string) string { return b.Value(&results.Run{Cell: cell}, key) })
	if values == nil {
		return cell.Solver
	}
	return cell.Solver + " (" + strings.Join(values, ", ") + ")"
}

// noteGaps says where the optima came from, and whether they can be trusted.
func (b *builder) noteGaps() {
	columns := b.measures(func(c *column) bool { return c.series.Gap || c.series.Target != nil && c.series.Target.Gap })
	if len(b.measures(func(c *column) bool { return strings.Contains(c.Name, "@") })) > 0 {
		b.note(Note{Text: "A value after k passes is read at the last iteration within them."})
	}
	if len(columns) == 0 {
		return
	}
	var given []string
	for _, cell := range b.cells {
		switch optimum := b.Optimum(cell); {
		case optimum.Given:
			given = append(given, settings.FormatNumber(optimum.Value))
		case optimum.Solved == nil:
			b.warn("Gaps are measured from the least objective that this launch reached on each problem, which may lie above the optimum.")
		case optimum.Solved.Status == solvers.Converged:
			b.note(Note{Text: "Gaps are measured from the optimum found by " + optimum.Solved.Cell.Method + "."})
		default:
			b.warn(fmt.Sprintf("Gaps are measured from the result of %s, which did not converge (%s).", optimum.Solved.Cell.Method, optimum.Solved.Status))
		}
	}
	if given != nil {
		b.note(Note{Text: "Gaps are measured from the given optimum, " + listed(distinct(given, strings.Clone), " or ") + "."})
	}
	var least float64
	for _, i := range b.runs {
		least = math.Min(least, b.Optimum(b.Runs[i].Cell).Gap(b.Runs[i].Objective))
	}
	if least < 0 {
		b.warn("Some runs end below that optimum, by up to " + notationFor([]float64{least}, 2).format(-least) + ".")
	}
}
