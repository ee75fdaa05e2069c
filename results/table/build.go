// Package table makes the tables of a launch. [Build] turns a declaration and a
// launch into a [render.Table], and [FromQuery] does the same for SQL.
package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/notes"
	"github.com/gradus/gradus/results/render"
	"github.com/gradus/gradus/results/summary"
	"github.com/gradus/gradus/results/view"
)

// Declared returns the tables of a launch, each with a name. If its file
// declared none, there is one that suits the runs.
func Declared(launch results.Launch) ([]view.Table, error) {
	if len(launch.Outline.Tables) == 0 {
		return []view.Table{{Name: "main"}}, nil
	}
	return view.Stored[view.Table](launch.Outline.Tables)
}

// Build makes a table of a launch. The spec has passed [settings.Check] and
// [view.Table.CheckNames]; db serves only a spec that is a query.
func Build(ctx context.Context, db *results.DB, study *summary.Study, spec view.Table) (*render.Table, error) {
	b := &builder{Study: study, spec: spec, table: new(render.Table)}
	var err error
	if spec.SQL != "" {
		b.table, err = FromQuery(ctx, db, ofLaunch(spec.SQL, study.ID), spec.Digits)
	} else {
		err = b.build()
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", spec.Name, err)
	}
	t := b.table
	t.Name, t.Caption = spec.Name, spec.Caption
	t.Label = cmp.Or(spec.Label, view.LaTeXLabel("tab", study.Experiment, spec.Name))
	t.Notes = slices.Concat(notes.Shortfall(study), b.notes)
	if b.omits("notes") {
		t.Notes = slices.DeleteFunc(t.Notes, func(n render.Note) bool { return !n.Warning && n.Mark == "" })
	}
	return t, nil
}

type builder struct {
	*summary.Study
	spec  view.Table
	table *render.Table
	notes notes.List

	runs    []int
	cells   []*results.Cell // of those runs
	keys    []view.Key      // of the rows
	entries []entry
	columns []*column
	shown   []*column // the columns as a reader sees them
	// mixesProblems tells that some rivals minimise different functions.
	mixesProblems bool
	// observed serves to count the observations of an entry.
	observed summary.Series

	marks map[*results.Cell]string // of the footnotes
}

// An entry is the runs of one configuration that a cell summarises. Its values
// are those of the row's keys, and then that of across.
type entry = summary.Group

func (b *builder) omits(part string) bool { return slices.Contains(b.spec.Omit, part) }

func (b *builder) hasSplits() bool {
	return slices.ContainsFunc(b.cells, func(c *results.Cell) bool { return c.Fold+c.Repeat > 0 })
}

func (b *builder) first(e entry) *results.Run { return &b.Runs[e.Runs[0]] }

func (b *builder) build() (err error) {
	if b.runs, err = b.Select(results.Result, b.spec.Where); err != nil {
		return err
	}
	b.cells = b.CellsOf(b.runs)
	b.group()
	b.mixesProblems = b.MixesProblems(b.entries, b.within())
	if err := b.readColumns(); err != nil {
		return err
	}
	protocol := b.protocol()
	switch {
	case len(b.runs) == 0:
		b.layOut()
		b.notes.Warn("The launch has no results yet.")
		return nil
	case b.spec.Compare == "pairs":
		err = b.comparePairs()
	case b.spec.Compare == "ranks":
		err = b.compareRanks()
	default:
		b.summarise()
	}
	b.notes = append(b.notes, protocol...)
	return err
}

func (b *builder) summarise() {
	b.noteStatistics()
	b.markLeaders()
	for _, c := range b.columns {
		if c.isMeasure() && !b.omits("published") {
			b.addPublished(c)
		}
	}
	b.layOut()
}

// group finds the keys of the rows and the entries. Keys that must be added, so
// that no entry pools two configurations, go first if they pose the problem and
// last if they describe the solver.
func (b *builder) group() {
	var across []string
	if b.spec.Across != "" {
		across = []string{b.spec.Across}
	}
	b.keys = slices.Clone(b.spec.Rows)
	if len(b.keys) == 0 && b.spec.Across != "solver" {
		b.keys = []view.Key{{Name: "solver"}}
	}
	given := slices.Concat(view.Names(b.keys), across)
	all, _ := b.Split(b.runs, given)
	leading := 0
	for _, name := range all[len(given):] {
		if view.OfSolver(name) {
			b.keys = append(b.keys, view.Key{Name: name})
		} else {
			b.keys = slices.Insert(b.keys, leading, view.Key{Name: name})
			leading++
		}
	}
	if len(b.keys) == 0 { // the solvers stand across, on one problem
		b.keys = []view.Key{{Name: b.TaskKey()}}
	}
	b.entries = b.GroupBy(b.runs, slices.Concat(view.Names(b.keys), across))
}

// shows reports whether key tells the table's entries apart.
func (b *builder) shows(key string) bool {
	return key == b.spec.Across || slices.ContainsFunc(b.keys, func(k view.Key) bool { return k.Name == key })
}

// within returns the keys that entries must share to be compared.
func (b *builder) within() []string {
	keys := slices.Clone(b.spec.Within)
	if len(keys) == 0 {
		keys = b.ProblemKeys()
	}
	for _, key := range view.Pooled {
		if b.shows(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (b *builder) rivals(byProblem bool) [][]int { return b.Rivals(b.entries, b.within(), byProblem) }
