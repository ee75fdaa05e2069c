package experiments

import (
	"errors"
	"reflect"
	"slices"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/internal/suggest"
	"github.com/gradus/gradus/results/view"
)

// presentation reads what is made from the results, and checks the names in it.
func (d *decoder) presentation(root *node, e *Experiment) {
	paths := e.plan.paths()
	e.Tables = readViews[view.Table](d, root.get("tables"), "tables", paths)
	e.Plots = readViews[view.Plot](d, root.get("plots"), "plots", paths)
	for i, table := range e.Tables {
		e.addNeeds(root.get("tables").elements()[i], "tables", table.Needs())
	}
	for i, plot := range e.Plots {
		e.addNeeds(root.get("plots").elements()[i], "plots", plot.Needs())
	}
	for _, entry := range e.plan.entries {
		for _, p := range entry.node.get("published").members() {
			m, err := view.ParseMeasure(p.key.text)
			e.traced = append(e.traced, m.Traced()...)
			if errors.Is(err, view.ErrUnknown) {
				d.failf(p.key.at, "published", "unknown column %q%s", p.key.text, suggest.Hint(p.key.text, view.MeasureNames()))
			} else if err != nil {
				d.failf(p.key.at, "published", "%v", err)
			}
		}
	}
	d.traced(root.get("trace"), e)
}

// A Need is a measure that some task of the experiment must have.
type Need struct {
	view.Need
	Place string // the file, line and key of the table or figure
}

func (e *Experiment) addNeeds(n *node, key string, needs []view.Need) {
	for _, need := range needs {
		e.Needs = append(e.Needs, Need{need, n.at.String() + ": " + key})
	}
}

// traced gathers the scores that n lists, and those that the tables and figures need.
func (d *decoder) traced(n *node, e *Experiment) {
	for _, item := range d.items(n, "trace") {
		if !d.expect(item, "trace", scalar) {
			continue
		}
		m, err := view.ParseScore(item.text)
		if err != nil {
			d.failf(item.at, "trace", "%v", err)
		}
		e.TracedInTrials = append(e.TracedInTrials, m)
	}
	e.traced = append(e.traced, e.TracedInTrials...)
	for _, table := range e.Tables {
		e.traced = append(e.traced, table.Traced()...)
	}
	for _, plot := range e.Plots {
		e.traced = append(e.traced, plot.Traced()...)
		if plot.Kind == view.Sensitivity {
			e.TracedInTrials = append(e.TracedInTrials, plot.Traced()...)
		}
	}
}

// TracedScores returns the scores to record along the results of a configuration.
// Not all need apply to its task.
func (e *Experiment) TracedScores(c *Config) []view.Measure {
	learns := slices.ContainsFunc(e.Plots, func(p view.Plot) bool { return p.Kind == view.Learning })
	if !learns || c.Objective.L2.Weight == 0 { // then the objective gives the training loss
		return e.traced
	}
	loss, _ := view.ParseScore("train_loss") // a known name
	return append(slices.Clip(e.traced), loss)
}

func readViews[Spec any, View view.Declaration[Spec]](d *decoder, n *node, path string, paths []string) []Spec {
	items := &node{kind: list, items: d.items(n, path)}
	specs := make([]Spec, len(items.items))
	for i, item := range items.items {
		if d.check(item, path, &specs[i]) {
			d.report(item, path, View(&specs[i]).CheckNames(paths))
		}
	}
	specs, err := view.Named[Spec, View](specs)
	d.report(items, path, err)
	return specs
}

// paths returns the axes and the settings that a table can name.
func (p *plan) paths() []string {
	paths := storedPaths("", configType, nil)
	for _, e := range p.entries {
		if stages := e.node.get("stages"); stages != nil {
			paths = append(paths, stagePaths("solver", stages)...)
		} else {
			paths = append(paths, storedPaths("solver", paramsType(e.node), e.node)...)
		}
		for _, a := range e.axes {
			paths = append(paths, a.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// storedPaths lists the values that [Config.JSON] may write for a t, whose
// free-form keys are those of n.
func storedPaths(path string, t reflect.Type, n *node) (paths []string) {
	if !settings.IsGroup(t) {
		for _, p := range dotted(n.members()) {
			paths = append(paths, settings.Join(path, p.key.text))
		}
		return append(paths, path)
	}
	for _, f := range settings.Fields(t) {
		inner := f.Type
		if f.Default != "" {
			inner = anyType // stored whole
		} else if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		paths = append(paths, storedPaths(settings.Join(path, f.Key), inner, n.get(f.Key))...)
	}
	return paths
}
