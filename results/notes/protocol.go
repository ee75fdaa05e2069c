package notes

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/render"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/view"
	"github.com/gradus/gradus/solvers"
	"github.com/gradus/gradus/solvers/driver"
)

// A Protocol describes how the runs of a table or a figure were made and counted.
type Protocol struct {
	*summary.Study
	Entries  []summary.Group // the configurations shown
	Within   []string        // the keys that entries share to be compared
	Measures []summary.Series

	// Tallies tells that cells carry a k/n for lost runs, and Misses that some
	// carry one for a missed target. Lettered tells that rows carry footnote marks.
	Tallies, Misses, Lettered bool
	// Successes tells that statuses are shown, or statistics that count successes by them.
	Successes bool

	runs  []int
	cells []*results.Cell
	notes List
}

// Notes returns the notes, and the footnote mark of each cell that has one.
func (p Protocol) Notes() (List, map[*results.Cell]string) {
	for _, entry := range p.Entries {
		p.runs = append(p.runs, entry.Runs...)
	}
	slices.Sort(p.runs)
	p.cells = p.CellsOf(p.runs)
	p.noteEndings()
	p.noteCounting()
	p.noteUndefined()
	p.noteStop()
	p.noteTuning()
	p.noteGaps()
	p.noteTimes()
	if sets := p.Outline.Sets; len(sets) > 0 {
		p.notes.Say("Changed on the command line: " + strings.Join(sets, "; ") + ".")
	}
	marks := p.footnotes()
	return p.notes, marks
}

func (p *Protocol) shows(holds func(summary.Series) bool) bool {
	return slices.ContainsFunc(p.Measures, holds)
}

func (p *Protocol) cellOf(entry int) *results.Cell { return p.Runs[p.Entries[entry].Runs[0]].Cell }

func (p *Protocol) noteTimes() {
	timed := p.shows(func(s summary.Series) bool { return s.Kind == view.Time })
	if !timed && !p.Any(p.runs, summary.OutOfTime) {
		return
	}
	conditions := p.Conditions(p.runs)
	if timed {
		p.notes.Say("Seconds are the solver's own, on " + lists.Join(conditions, " and on ") + ".")
	} else {
		p.notes.Say("Runs that ended on max_seconds depend on their machine: " + lists.Join(conditions, " and ") + ".")
	}
	if len(conditions) > 1 {
		p.notes.Warn("Not all runs were timed under like conditions. Times, and the results of runs that the clock ended, compare only among those that were.")
	}
}

// noteEndings counts the runs that ended neither at a minimum nor at a budget.
func (p *Protocol) noteEndings() {
	count := func(holds func(*results.Run) bool) int {
		return lists.Count(p.runs, func(i int) bool { return holds(&p.Runs[i]) })
	}
	if lost := count((*results.Run).Lost); lost > 0 {
		text := fmt.Sprintf("%d of %d runs diverged or failed, and count as infinitely bad", lost, len(p.runs))
		if p.Tallies {
			text += "; k/n says that k of a cell's n runs did not"
		}
		p.notes.Warn(text + ".")
	}
	atStart := func(run *results.Run) bool { return strings.HasPrefix(run.Reason, results.AtStart) }
	if first := slices.IndexFunc(p.runs, func(i int) bool { return atStart(&p.Runs[i]) }); first >= 0 {
		p.notes.Warn(fmt.Sprintf("%d of them could not start. In the first, %s.", count(atStart), p.Runs[p.runs[first]].Reason))
	}
	short := count(func(run *results.Run) bool {
		return run.Status == solvers.Stalled || run.Status == solvers.Halted && !summary.StoppedEarly(run)
	})
	if short > 0 {
		p.notes.Warn(fmt.Sprintf("%d of %d runs stopped or stalled short of a minimum.", short, len(p.runs)))
	}
	if early := count(summary.StoppedEarly); early > 0 {
		text := fmt.Sprintf("Early stopping ended %d of %d runs, which keep their best weights on the validation rows", early, len(p.runs))
		if p.Successes {
			text += "; that is neither a success at minimising nor a lost run"
		}
		p.notes.Say(text + ".")
	}
}

// repeaters returns the solvers whose seeds count as one observation.
func (p *Protocol) repeaters() []string {
	i := slices.IndexFunc(p.Measures, func(s summary.Series) bool { return s.Kind != view.Time })
	return lists.Distinct(p.Entries, func(e summary.Group) string {
		if i < 0 || len(e.Runs) == 1 || !p.Sample(p.Measures[i], e.Runs).HasDuplicates() {
			return ""
		}
		return p.Runs[e.Runs[0]].Cell.Solver
	})
}

func (p *Protocol) noteCounting() {
	for _, series := range p.Measures {
		if series.Target == nil {
			continue
		}
		p.notes.Say(fmt.Sprintf("A cost to %v is read at the first iteration that gets there, and is infinite for a run that never does.", series.Target))
		if p.MayReadLate(series.Target, p.runs) {
			p.notes.Warn(fmt.Sprintf("Past iteration %d that holds only for a target of at most %d significant digits; this one's cost may be too high.", driver.ExactIterations, driver.ExactDigits))
		}
		if p.Misses {
			p.notes.Say("Beside such a cost, k/n says that k of n runs got there.")
		}
	}
	if solvers := p.repeaters(); len(solvers) > 0 {
		p.notes.Say("Where every seed gave the same run, it is one observation: " + lists.Join(solvers, ", ") + ".")
	}
	if p.shows(summary.Series.OfObjective) && p.MixesProblems(p.Entries, p.Within) {
		p.notes.Warn("Not all solvers minimise the same objective; it is compared only among those that do.")
	}
}

// noteStop states the stopping rules, by data set where those have their own.
func (p *Protocol) noteStop() {
	datasets := lists.Partition(len(p.Entries), func(e int) string { return p.cellOf(e).Dataset })
	rules := lists.Map(datasets, p.stoppingRules)
	parts := lists.Partition(len(datasets), func(d int) string { return rules[d] })
	for _, alike := range parts {
		on := ""
		if len(parts) > 1 {
			on = " on " + lists.Join(lists.Distinct(alike, func(d int) string { return p.cellOf(datasets[d][0]).Dataset }), ", ")
		}
		if text := rules[alike[0]]; text != "" {
			p.notes.Say("Stopping rules" + on + ": " + text + ".")
		}
	}
}

// stoppingRules words the rules that the entries' solvers share, and the values
// of those that the grid varies.
func (p *Protocol) stoppingRules(entries []int) string {
	axes := slices.DeleteFunc(slices.Clone(p.Outline.Axes), func(path string) bool { return !strings.HasPrefix(path, "stop") })
	var rules []results.Setting
	for _, alike := range lists.Partition(len(entries), func(k int) string {
		return fmt.Sprint(p.Values(p.Entries[entries[k]], axes), p.cellOf(entries[k]).Overrides)
	}) {
		cell := p.cellOf(entries[alike[0]])
		rules = append(rules, slices.DeleteFunc(withNamedTarget(cell.Settings()), func(s results.Setting) bool {
			overrides := func(o results.Setting) bool { return o.Path == s.Path || strings.HasPrefix(o.Path, s.Path+".") }
			return !strings.HasPrefix(s.Path, "stop.") || slices.ContainsFunc(cell.Overrides, overrides)
		})...)
	}
	var merged []results.Setting
	for _, same := range lists.Partition(len(rules), func(i int) string { return rules[i].Path }) {
		values := lists.Distinct(same, func(i int) string { return rules[i].Value })
		merged = append(merged, results.Setting{Path: rules[same[0]].Path, Value: lists.Join(values, " or ")})
	}
	return briefly(merged)
}

// withNamedTarget joins stop.target and stop.target_score, as in "validation RMSE ≤ 0.1".
func withNamedTarget(values []results.Setting) []results.Setting {
	i := slices.IndexFunc(values, func(s results.Setting) bool { return s.Path == "stop.target_score" })
	if i < 1 {
		return values
	}
	m, _ := view.ParseScore(values[i].Value) // the launch has checked both
	value, _ := settings.ParseNumber(values[i-1].Value)
	values[i-1].Value = view.Target{Value: value, Score: &m}.String()
	return slices.Delete(values, i, i+1)
}

// footnotes gives a letter to each set of solver overrides. Where no row shows
// a solver to carry it, the note stands without.
func (p *Protocol) footnotes() map[*results.Cell]string {
	cells := slices.DeleteFunc(slices.Clone(p.cells), func(c *results.Cell) bool { return len(c.Overrides) == 0 })
	marks := map[*results.Cell]string{}
	for n, alike := range lists.Partition(len(cells), func(i int) string { return Assignments(cells[i].Overrides) }) {
		labels := lists.Distinct(alike, func(i int) string { return cells[i].Solver })
		note := render.Note{Text: lists.Join(labels, ", ") + ": " + briefly(cells[alike[0]].Overrides) + ".", Warning: true}
		if p.Lettered {
			note.Mark = string(rune('a' + n))
			if n >= 26 {
				note.Mark = strconv.Itoa(n + 1)
			}
		}
		for _, i := range alike {
			marks[cells[i]] = note.Mark
		}
		p.notes.Add(note)
	}
	return marks
}

// briefly writes settings without their sections: "at most 5 passes, loss huber".
func briefly(values []results.Setting) string {
	texts := make([]string, len(values))
	for i, s := range values {
		key := strings.ReplaceAll(s.Path[strings.Index(s.Path, ".")+1:], "_", " ")
		words, isRule := ruleWords[s.Path]
		switch {
		case isRule && s.Value == "off":
			texts[i] = words.off
		case isRule:
			texts[i] = fmt.Sprintf(words.on, s.Value)
		default:
			texts[i] = key + " " + s.Value
		}
	}
	return strings.Join(texts, ", ")
}

// ruleWords words the stopping rules whose keys are not plain words.
var ruleWords = map[string]struct{ on, off string }{
	"stop.gradient":       {"gradient at most %s", "no rule on the gradient"},
	"stop.patience":       {"%s iterations without a lower validation loss", "no early stopping"},
	"stop.max_iterations": {"at most %s iterations", "without the limit on iterations"},
	"stop.max_evals":      {"at most %s function evaluations", "no limit on evaluations"},
	"stop.max_passes":     {"at most %s passes", "no limit on passes"},
	"stop.max_seconds":    {"at most %s seconds", "no limit on time"},
}

// noteGaps says where the optima came from, and whether they can be trusted.
func (p *Protocol) noteGaps() {
	if p.shows(func(s summary.Series) bool { return s.Passes != nil }) {
		p.notes.Say("A value after k passes is read at the last iteration within them.")
	}
	if !p.shows(func(s summary.Series) bool { return s.Gap || s.Target != nil && s.Target.Gap }) {
		return
	}
	var given []string
	for _, cell := range p.cells {
		switch optimum := p.Optimum(cell); {
		case optimum.Given:
			given = append(given, settings.FormatNumber(optimum.Value))
		case optimum.Solved == nil:
			p.notes.Warn("Gaps are measured from the least objective that this launch reached on each problem, which may lie above the optimum.")
		case summary.Minimised(optimum.Solved):
			p.notes.Say("Gaps are measured from the optimum found by " + optimum.Solved.Cell.Method + ".")
		default:
			p.notes.Warn(fmt.Sprintf("Gaps are measured from the result of %s, which did not converge (%s).", optimum.Solved.Cell.Method, optimum.Solved.Status))
		}
	}
	if given != nil {
		p.notes.Say("Gaps are measured from the given optimum, " + lists.Join(lists.Distinct(given, strings.Clone), " or ") + ".")
	}
	var least float64
	for _, i := range p.runs {
		least = math.Min(least, p.Optimum(p.Runs[i].Cell).Gap(p.Runs[i].Objective))
	}
	if least < 0 {
		p.notes.Warn("Some runs end below that optimum, by up to " + render.NotationFor([]float64{least}, 2).Format(-least) + ".")
	}
}

func (p *Protocol) noteUndefined() {
	for _, series := range p.Measures {
		solvers := lists.Distinct(p.Entries, func(e summary.Group) string {
			if !p.Undefined(series.Measure, e.Runs) {
				return ""
			}
			return p.Runs[e.Runs[0]].Cell.Solver
		})
		if solvers != nil {
			p.notes.Warn("The " + series.Words() + " is undefined for some runs of " + lists.Join(solvers, ", ") + ", and there it is neither summarised nor compared.")
		}
	}
}
