package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/summary"
)

// Declared returns the tables of a launch, each with a name. If its file
// declared none, there is one that suits the runs.
func Declared(launch results.Launch) ([]Spec, error) {
	if len(launch.Outline.Tables) == 0 {
		return []Spec{{Name: "main"}}, nil
	}
	specs := make([]Spec, len(launch.Outline.Tables))
	for i, stored := range launch.Outline.Tables {
		if err := settings.FromJSON(stored, &specs[i]); err != nil {
			return nil, fmt.Errorf("table %d of launch %d: %w", i+1, launch.ID, err)
		}
	}
	return Named(specs)
}

// Build makes a table of a launch. The spec has passed [settings.Check] and
// [Spec.CheckNames]; db serves only a spec that is a query.
func Build(ctx context.Context, db *results.DB, study *summary.Study, spec Spec) (*Table, error) {
	b := &builder{Study: study, spec: spec, table: new(Table)}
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
	t.Label = cmp.Or(spec.Label, LaTeXLabel("tab", study.Experiment, spec.Name))
	t.Notes = append(b.launchWarnings(), t.Notes...)
	if b.omits("notes") {
		t.Notes = slices.DeleteFunc(t.Notes, func(n Note) bool { return !n.Warning && n.Mark == "" })
	}
	return t, nil
}

type builder struct {
	*summary.Study
	spec  Spec
	table *Table

	runs    []int
	cells   []*results.Cell // of those runs
	keys    []Key           // of the rows
	entries []entry
	columns []*column
	// observed serves to count the observations of an entry.
	observed summary.Series

	marks map[*results.Cell]string // of the footnotes
}

// An entry is the runs of one configuration that a cell summarises. Its values
// are those of the row's keys, and then that of across.
type entry = summary.Group

func (b *builder) omits(part string) bool { return slices.Contains(b.spec.Omit, part) }

func (b *builder) first(e entry) *results.Run { return &b.Runs[e.Runs[0]] }

func (b *builder) build() (err error) {
	if b.runs, err = b.Select(results.Result, b.spec.Where); err != nil {
		return err
	}
	b.cells = b.CellsOf(b.runs)
	b.group()
	if err := b.readColumns(); err != nil {
		return err
	}
	switch {
	case len(b.runs) == 0:
		b.layOut()
		b.warn("The launch has no results yet.")
		return nil
	case b.spec.Compare == "pairs":
		err = b.comparePairs()
	case b.spec.Compare == "ranks":
		err = b.compareRanks()
	default:
		b.summarise()
	}
	b.noteProtocol()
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
	b.marks, _ = b.footnotes()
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
		b.keys = []Key{{Name: "solver"}}
	}
	given := slices.Concat(names(b.keys), across)
	all, _ := b.Split(b.runs, given)
	leading := 0
	for _, name := range all[len(given):] {
		if summary.OfSolver(name) {
			b.keys = append(b.keys, Key{Name: name})
		} else {
			b.keys = slices.Insert(b.keys, leading, Key{Name: name})
			leading++
		}
	}
	if len(b.keys) == 0 { // the solvers stand across, on one problem
		b.keys = []Key{{Name: "dataset"}}
	}
	b.entries = b.GroupBy(b.runs, slices.Concat(names(b.keys), across))
}

// shows reports whether key tells the table's entries apart.
func (b *builder) shows(key string) bool {
	return key == b.spec.Across || slices.ContainsFunc(b.keys, func(k Key) bool { return k.Name == key })
}

// within returns the keys that entries must share to be compared.
func (b *builder) within() []string {
	keys := slices.Clone(b.spec.Within)
	if len(keys) == 0 {
		keys = b.ProblemKeys()
	}
	for _, key := range []string{"seed", "fold"} {
		if b.shows(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// contests parts the entries into those that are compared with one another. By
// problem, they must also minimise the same function.
func (b *builder) contests(byProblem bool) [][]int {
	within := b.within()
	return Partition(len(b.entries), func(e int) string {
		id := b.values(b.entries[e], within)
		if byProblem {
			id = append(id, b.Problem(b.entries[e].Runs))
		}
		return strings.Join(id, "\x00")
	})
}

func (b *builder) values(e entry, keys []string) []string {
	values := make([]string, len(keys))
	for k, key := range keys {
		values[k] = b.Value(b.first(e), key)
	}
	return values
}

// Partition groups the numbers below n by their ids, in the order in which the
// ids first occur.
func Partition(n int, id func(int) string) [][]int {
	var parts [][]int
	index := map[string]int{}
	for i := range n {
		name := id(i)
		at, known := index[name]
		if !known {
			at, index[name] = len(parts), len(parts)
			parts = append(parts, nil)
		}
		parts[at] = append(parts[at], i)
	}
	return parts
}

// distinct returns the texts of items that are not empty, each once.
func distinct[T any](items []T, text func(T) string) []string {
	var texts []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		if t := text(item); !seen[t] {
			seen[t], texts = true, append(texts, t)
		}
	}
	return texts
}
