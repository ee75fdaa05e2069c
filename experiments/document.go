package experiments

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/results/view"
	"github.com/gradus/gradus/solvers"
)

// documentKeys declares the keys of a file, for its schema and for messages.
// The sections themselves are decoded once for each point of the grid.
type documentKeys struct {
	Name        string `key:"name" help:"Name of the experiment in the database. By default the file's name."`
	Description string `key:"description" help:"What the experiment asks, for its readers."`
	Tasks
	taskLists
	Network   model.Network   `key:"network" help:"The network to train."`
	Objective model.Objective `key:"objective" help:"What training minimises."`
	Stop      solvers.Stop    `key:"stop" help:"When a run ends. With no stop, the tolerance is 1e-8."`
	Optimum   settings.Value  `key:"optimum" help:"The objective from which gaps are measured: a number, or a solver that is run in full."`
	Seeds     settings.Value  `key:"seeds" sklearn:"random_state" help:"A range such as 1..30, or a list. By default [1]."`
	Solvers   []entryKeys     `key:"solvers,required,single" matlab:"trainFcn" aka:"optimizer optimizers methods" sklearn:"solver" help:"The methods to compare."`
	Tuning    tuningKeys      `key:"tuning" help:"How the values under a solver's tune are chosen."`
	Grid      settings.Value  `key:"grid" sklearn:"param_grid" help:"Settings to vary, each a dotted path with a list of values; also zip and exclude."`
	Trace     []string        `key:"trace,single" help:"Scores to record along each run, such as test_accuracy, beside those that the tables and plots need."`
	Tables    []view.Table    `key:"tables,single" help:"The tables to make from the results."`
	Plots     []view.Plot     `key:"plots,single" help:"The figures to make from the results."`
}

// sourceKeys declares what an entry of datasets may hold beside a data set.
type sourceKeys struct {
	Optimum   settings.Value  `key:"optimum" help:"This data set's optimum, in place of the experiment's."`
	Network   model.Network   `key:"network" help:"Keys that replace the experiment's for this data set."`
	Objective model.Objective `key:"objective" help:"Keys that replace the experiment's for this data set."`
	Stop      solvers.Stop    `key:"stop" help:"Rules that replace the experiment's for this data set; off removes one."`
}

var (
	documentType = reflect.TypeFor[documentKeys]()
	entryType    = reflect.TypeFor[entryKeys]()
	solverType   = reflect.TypeFor[Solver]()
)

// A plan is what [Experiment.Cells] expands.
type plan struct {
	task    section // of the kind of task that the file gives
	sources []source
	base    map[section]*node // the experiment's network, objective and stop
	shared  []int             // the sizes of its grid's dimensions, the slowest first
	entries []*entry
	tuning  Tuning
}

// A source is one data set, or one task of another kind.
type source struct {
	name    string
	node    *node
	optimum *optimum
	own     map[section]*node // merged over the experiment's
}

func (d *decoder) experiment(root *node, e *Experiment) {
	if root.kind != mapping {
		d.failf(root.at, "", "an experiment file holds keys such as dataset and solvers; gradus init writes one from a data file")
		return
	}
	for _, p := range root.pairs {
		if settings.Lookup(documentType, p.key.text) == nil && !strings.HasPrefix(p.key.text, "x-") {
			d.unknownKey(p.key, "", "unknown key", documentType)
		}
	}
	if d.read(root.get("name"), "name", &e.Name) && strings.TrimSpace(e.Name) == "" {
		d.failf(root.locate("name"), "name", "is empty")
	}
	d.read(root.get("description"), "description", &e.Description)
	e.Seeds = Seeds{[]span{{1, 1}}}
	if n := root.get("seeds"); n != nil {
		e.Seeds = d.seeds(n, "seeds")
	}
	e.Tuning = d.tuning(root.get("tuning"), e.Seeds)
	e.plan = d.plan(root, e.Tuning)
	e.Axes = e.plan.axisPaths()
	for _, entry := range e.plan.entries {
		if entry.trials > 0 {
			e.Searched = append(e.Searched, entry.label)
		}
	}
	d.presentation(root, e)
	d.expand(root, e)
}

func (d *decoder) plan(root *node, tuning Tuning) plan {
	p := plan{task: d.taskSection(root), base: map[section]*node{}, tuning: tuning}
	p.sources = d.sources(root, p.task)
	for _, s := range overridable { // a value that the grid replaces everywhere is checked all the same
		p.base[s] = root.get(string(s))
		if !d.read(p.base[s], string(s), s.in(new(Config))) && p.base[s].kind != mapping {
			p.base[s] = nil
		}
	}
	entries := d.items(root.get("solvers"), "solvers")
	if len(entries) == 0 {
		d.failf(root.locate("solvers"), "solvers", "is missing; list the methods to compare, such as solvers: [lm, bfgs]")
	}
	shared := d.grid(root.get("grid"), "grid", d.sharedAxis(entries))
	slices.SortStableFunc(shared.dims, func(a, b []axis) int { return rank(touches(b, p.task)) - rank(touches(a, p.task)) })
	if p.base[stopSection] == nil && !touches(slices.Concat(shared.dims...), stopSection) {
		p.base[stopSection] = d.document(root.at, string(settings.JSON(solvers.Stop{Tolerance: solvers.DefaultStop().Tolerance})))
	}
	d.entries(&p, entries, shared)
	d.checkOptima(&p)
	return p
}

func touches(axes []axis, s section) bool {
	return slices.ContainsFunc(axes, func(a axis) bool { return a.section == s })
}

// taskSection returns the kind of task that the file gives, by default the first.
func (d *decoder) taskSection(root *node) section {
	var given []string
	for _, key := range taskKeys {
		given = append(given, key, section(key).plural())
	}
	given = slices.DeleteFunc(given, func(key string) bool { return root.get(key) == nil })
	if len(given) > 1 {
		d.failf(root.locate(given[1]), given[1], "give either %s or %s, not both", given[0], given[1])
	}
	return section(strings.TrimSuffix(append(given, taskKeys[0])[0], "s"))
}

func (d *decoder) sources(root *node, task section) []source {
	one, several, common := root.get(string(task)), root.get(task.plural()), d.optimum(root.get("optimum"))
	inGrid := slices.ContainsFunc(root.get("grid").members(), func(p pair) bool { return strings.HasPrefix(p.key.text, string(task)) })
	switch {
	case one != nil:
		return []source{d.source(one, task, common)}
	case len(several.elements()) == 0 && inGrid:
		return []source{{node: &node{kind: mapping, at: root.locate("grid")}, optimum: common}}
	case len(several.elements()) == 0:
		d.failf(root.locate("dataset"), "dataset", "is missing; name the data, such as dataset: {file: data.csv}")
	}
	var sources []source
	lines := map[string]int{}
	for _, n := range d.items(several, task.plural()) {
		s := d.source(n.without(settings.Keys(reflect.TypeFor[sourceKeys]())...), task, cmp.Or(d.optimum(n.get("optimum")), common))
		s.own = d.ownSections(n)
		if line, taken := lines[s.name]; taken {
			d.failf(n.at, task.plural(), "the entry on line %d is called %q too; give each its own name", line, s.name)
		}
		lines[s.name] = n.at.line
		sources = append(sources, s)
	}
	return sources
}

func (d *decoder) source(n *node, task section, best *optimum) source {
	var c Config
	d.read(n, string(task), task.in(&c))
	return source{name: c.Source().Label(), node: n, optimum: best}
}

// ownSections reads what an entry of datasets or solvers merges over the experiment's sections.
func (d *decoder) ownSections(entry *node) map[section]*node {
	own := map[section]*node{}
	for _, s := range overridable {
		if n := entry.get(string(s)); d.expect(n, string(s), mapping) {
			own[s] = n
			d.read(n, string(s), s.in(new(Config)))
		}
	}
	return own
}

func (p *plan) axisPaths() []string {
	var axes []axis
	for _, e := range p.entries {
		axes = append(axes, e.gridAxes()...)
	}
	slices.SortStableFunc(axes, func(a, b axis) int { return a.at.compare(b.at) })
	return lists.Distinct(axes, func(a axis) string { return a.path })
}

// expand checks every cell, once the size of the grid is known to be bearable.
func (d *decoder) expand(root *node, e *Experiment) {
	runs := func(candidates int) float64 {
		return float64(max(e.Seeds.count(), 1)) + float64(float64(candidates)*float64(e.Tuning.Seeds.count()))
	}
	tooMany := func(total float64, qualifier string) bool {
		if total > maxRuns {
			at := cmp.Or(root.get("grid"), root.get("seeds"), root).at
			d.failf(at, "", "the seeds and the grid make %s%.0f runs, past the limit of %d", qualifier, total, maxRuns)
		}
		return total > maxRuns
	}
	total := 0.0
	for _, entry := range e.plan.entries {
		cells := float64(len(e.plan.sources)) * product(entry.sizes[:entry.tuneFrom])
		total += float64(cells * runs(entry.candidates()))
	}
	if tooMany(total, "") {
		return
	}
	total = 0
	tunedByValidation := map[bool]bool{}
	newWalker(&e.plan, d).walk(func(cell Cell) bool {
		e.cells++
		if len(cell.Candidates) > 0 {
			tunedByValidation[e.Tuning.ByValidation(&cell.Config)] = true
		}
		total += float64(runs(len(cell.Candidates)) * float64(cell.Config.Source().LastSplit().Count()))
		return !d.full() && !tooMany(total, "at least ")
	})
	if d.count == 0 { // else some cells may not have been seen
		d.checkConstants()
	}
	if !tunedByValidation[true] {
		e.Tuning.By = ByObjective
	} else if !tunedByValidation[false] {
		e.Tuning.By = ByValidation
	}
	if e.cells == 0 && d.count == 0 {
		d.failf(root.locate("grid.exclude"), "exclude", "leaves no cell to run")
	}
}

func product(sizes []int) float64 {
	n := 1.0
	for _, size := range sizes {
		n *= float64(size)
	}
	return n
}
