package experiments

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/results/view"
	"github.com/gradus/gradus/solvers"
)

// A walker expands a plan. It decodes a section once for each point of the
// axes that touch it, and puts cells together from those.
type walker struct {
	*decoder
	plan    *plan
	decoded map[sectionKey]*decoded

	source, entry int
	position      []int
}

// maxRemembered bounds the memory of a walk, whatever the size of the grid.
const maxRemembered = 4096

type sectionKey struct {
	section              section
	source, entry, point int
}

type decoded struct {
	config Config // with one section filled in
	node   *node
	valid  bool
}

func newWalker(p *plan, d *decoder) *walker {
	return &walker{decoder: d, plan: p, decoded: map[sectionKey]*decoded{}}
}

// combinations steps position through every combination of indices below sizes,
// the last fastest, and yields once for each.
func combinations(position, sizes []int) iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		for clear(position); yield(struct{}{}); {
			dim := len(sizes) - 1
			for ; dim >= 0 && position[dim] == sizes[dim]-1; dim-- {
				position[dim] = 0
			}
			if dim < 0 {
				return
			}
			position[dim]++
		}
	}
}

func (w *walker) walk(yield func(Cell) bool) {
	shared := make([]int, len(w.plan.shared))
	for w.source = range w.plan.sources {
		for range combinations(shared, w.plan.shared) {
			for w.entry = range w.plan.entries {
				if !w.walkEntry(shared, yield) {
					return
				}
			}
		}
	}
}

func (w *walker) walkEntry(shared []int, yield func(Cell) bool) bool {
	e := w.plan.entries[w.entry]
	for dim, index := range shared {
		if index >= e.sizes[dim] { // a dimension that does not apply to this entry
			return true
		}
	}
	w.position = append(append(w.position[:0], shared...), make([]int, len(e.sizes)-len(shared))...)
	for range combinations(w.position[e.ownFrom:e.tuneFrom], e.sizes[e.ownFrom:e.tuneFrom]) {
		if !w.excluded(e.exclude) && !yield(w.cell(e)) {
			return false
		}
	}
	return true
}

func (w *walker) excluded(rules []rule) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return r.excludes(w.source, w.position) })
}

func (w *walker) cell(e *entry) Cell {
	best := w.plan.sources[w.source].optimum
	cell := Cell{Label: e.label, Axes: w.values(e.gridAxes()), Published: e.published, Overrides: e.overrides, Line: e.node.at.line}
	if len(e.tuneAxes()) == 0 {
		cell.Config = w.config(e, &cell)
		cell.Optimum = best.of(&cell.Config)
		return cell
	}
	cell.wholeNumbers = e.wholeNumbers
	cell.Candidates = make([]Candidate, 0, e.candidates())
	for range combinations(w.position[e.tuneFrom:], e.sizes[e.tuneFrom:]) {
		if len(cell.Candidates) < e.candidates() && !w.excluded(e.untried) {
			config := w.config(e, &cell)
			cell.Candidates = append(cell.Candidates, Candidate{w.values(e.tuneAxes()), config, best.of(&config)})
		}
	}
	if len(cell.Candidates) == 0 {
		w.failf(e.node.locate("tune.exclude"), "tune.exclude", "leaves no values to try")
		return cell
	}
	cell.Config, cell.Optimum = cell.Candidates[0].Config, cell.Candidates[0].Optimum
	return cell
}

func (w *walker) values(axes []axis) []Setting {
	values := slices.Grow([]Setting(nil), len(axes))
	for i := range axes {
		values = append(values, Setting{Path: axes[i].path, Value: axes[i].texts[axes[i].pick(w.position)]})
	}
	return values
}

// config puts the sections together, and applies the rules that span them. It tells
// the cell where they were written.
func (w *walker) config(e *entry, cell *Cell) Config {
	task, network, objective := w.section(e, w.plan.task), w.section(e, networkSection), w.section(e, objectiveSection)
	stop, solver := w.section(e, stopSection), w.section(e, solverSection)
	cell.network, cell.objective = network.node, objective.node
	c := Config{task.config.Tasks, network.config.Network, objective.config.Objective, stop.config.Stop, solver.config.Solver}
	if network.valid && objective.valid {
		for _, err := range settings.Errors("", model.Check(c.Network, c.Objective)) {
			w.failf(network.node.locate(err.Path[len("network."):]), err.Path, "%s", err.Message)
		}
	}
	w.checkTarget(c.Stop, stop.node.locate("target"), "stop.target")
	for _, stage := range c.Solver.Sequence.Stages {
		w.checkTarget(stage.Stop, solver.node.locate("stages"), "solver.stages")
	}
	if task.valid && !c.Source().HasValidation() {
		remedy := "add validation: 0.2 to the " + string(w.plan.task)
		advice := "needs validation rows; " + remedy
		for _, stage := range c.Solver.Sequence.Stages {
			if stage.Stop.Patience > 0 {
				w.failf(solver.node.locate("stages"), "solver.stages", "patience %s", advice)
			}
		}
		if c.Stop.Patience > 0 {
			w.failf(stop.node.locate("patience"), "stop.patience", "%s", advice)
		}
		for _, a := range e.tuneAxes() {
			if w.plan.tuning.By == ByValidation {
				w.failf(task.node.at, "tuning.by", "%s", advice)
			} else if a.section != solverSection {
				w.failf(a.at, "tune", overfits+"%s, or put it under grid", a.path, remedy)
			}
		}
	}
	return c
}

// checkTarget checks the score that a stopping rule names, if it names one.
func (w *walker) checkTarget(stop solvers.Stop, at place, path string) {
	if stop.TargetScore == "" {
		return
	}
	for _, err := range settings.Errors("", view.CheckTarget(stop.TargetScore, stop.Target)) {
		w.failf(at, path, "%s", err.Message)
	}
	if m, err := view.ParseScore(stop.TargetScore); err == nil && m.Key.Part == score.Test {
		w.failf(at, path, "a run that stops on a test score has learnt from the test rows; name a validation score, or give a table this target to read its cost")
	}
}

func (w *walker) section(e *entry, s section) *decoded {
	key := sectionKey{section: s, source: -1, entry: w.entry}
	if s == w.plan.task || w.plan.sources[w.source].own[s] != nil {
		key.source = w.source
	}
	for _, dim := range e.dims[s] {
		key.point = key.point*e.sizes[dim] + w.position[dim]
	}
	if known := w.decoded[key]; known != nil {
		return known
	}
	if len(w.decoded) >= maxRemembered {
		clear(w.decoded)
	}
	fresh := &decoded{node: w.compose(e, s)}
	if s == solverSection {
		fresh.config.Solver = w.solver(fresh.node, string(s))
	} else {
		fresh.valid = w.check(fresh.node, string(s), s.in(&fresh.config))
	}
	if s == w.plan.task && w.constants != nil {
		w.constants.add(fresh.node)
	}
	fresh.config.Stop = fresh.config.Stop.WithBudget()
	w.decoded[key] = fresh
	return fresh
}

// compose returns a section at the current position. From the weakest up, it
// is made of the experiment's keys, the data set's, the experiment's grid, the
// entry's keys, and the entry's grid and tune.
func (w *walker) compose(e *entry, s section) *node {
	n := w.plan.base[s].overlaid(s.kind(), w.plan.sources[w.source].own[s])
	switch s {
	case w.plan.task:
		n = w.plan.sources[w.source].node
	case solverSection:
		return w.vary(e.own[s], paramsType(e.node), e, s, 0, len(e.sizes))
	}
	n = w.vary(n, s.kind(), e, s, 0, e.ownFrom).overlaid(s.kind(), e.own[s])
	return cmp.Or(w.vary(n, s.kind(), e, s, e.ownFrom, len(e.sizes)), &node{kind: mapping, at: e.node.at})
}

// vary applies to n the axes of a section whose dimensions lie in [from, to).
// A longer path goes later, so that it can change a part of a shorter one.
func (w *walker) vary(n *node, t reflect.Type, e *entry, s section, from, to int) *node {
	var axes []*axis
	for i := range e.axes {
		if a := &e.axes[i]; a.section == s && from <= a.dim && a.dim < to {
			axes = append(axes, a)
		}
	}
	slices.SortStableFunc(axes, func(a, b *axis) int { return len(a.keys) - len(b.keys) })
	for _, a := range axes {
		if value := a.values[a.pick(w.position)]; len(a.keys) == 0 {
			n = n.overlaid(t, value)
		} else {
			n = n.with(t, a.keys, value)
		}
	}
	return n
}
