// Package experiments reads experiment files, and holds those that ship with
// gradus.
//
// [Load] parses a file, applies the command line's changes, and checks every
// cell of its grid, so that a fault is reported with its line before anything
// runs. [Experiment.Cells] then streams the cells, each with a [Config] in
// which every default is filled in.
package experiments

import (
	"embed"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/internal/suggest"
	"github.com/gradus/gradus/results/view"
)

// The limits past which a file is refused.
const (
	maxFileBytes     = 2 << 20
	maxExpandedBytes = 4 << 20 // with every alias written out
	maxNesting       = 64
	maxItems         = 10_000  // under solvers, datasets, exclude, tables or plots
	maxAxes          = 100     // of one grid
	maxRangeValues   = 200_000 // of all the axes written as ranges
	maxCandidates    = 10_000  // of one solver's tune
	maxRuns          = 100_000_000
)

// An Experiment is a checked experiment file.
type Experiment struct {
	Name        string
	Description string
	File        string   // as messages name it
	Source      string   // the file's text
	Dir         string   // the folder that holds the file; empty for a shipped experiment
	Sets        []string // the changes made to it, each path=value
	Seeds       Seeds
	Tuning      Tuning
	Axes        []string // the grids' paths in file order, a solver's parameters as solver.<name>
	Searched    []string // the labels of the solvers whose trials are quasi-random points
	Tables      []view.Table
	Plots       []view.Plot
	// TracedInTrials is like [Experiment.TracedScores] for the trials of tuning.
	TracedInTrials []view.Measure
	// Needs lists the measures without which a table or a figure cannot be made.
	Needs []Need

	traced []view.Measure
	plan   plan
	cells  int
}

// A Setting is a dotted path with its value as a table shows it.
type Setting = view.Setting

// A Cell is one solver at one point of the grid. It is run once for each seed
// and split. Cells share memory, so they are for reading only.
type Cell struct {
	Label      string
	Axes       []Setting   // the point, on the axes that apply to this solver
	Config     Config      // with Candidates, that of the first
	Candidates []Candidate // what tune chooses among
	Published  []Setting   // table columns with their figures as typed
	Overrides  []Setting   // the solver's own network, objective and stop keys
	Optimum    *Optimum    // of Config's problem; nil if the file gives none
	Line       int         // of the solver's entry

	wholeNumbers       []bool // for each tuned setting, whether it takes only those
	network, objective *node
}

// Locate returns the file and line of a setting under network or objective, and "" for any other.
func (c *Cell) Locate(path string) string {
	switch head, rest, _ := strings.Cut(path, "."); section(head) {
	case networkSection:
		return c.network.locate(rest).String()
	case objectiveSection:
		return c.objective.locate(rest).String()
	}
	return ""
}

// A Candidate is one combination of the values under a solver's tune.
type Candidate struct {
	Values  []Setting
	Config  Config
	Optimum *Optimum // differs from the cell's where the network or the penalty is tuned
}

// An Optimum is the objective from which gaps are measured: the result of
// running Config, or Value if Config is nil.
type Optimum struct {
	Value  float64
	Config *Config
}

// Len returns the number of cells.
func (e *Experiment) Len() int { return e.cells }

// Cells yields the cells of the grid in a fixed order: by data set first, then
// by the experiment's axes, the solvers, and each solver's own axes.
func (e *Experiment) Cells() iter.Seq[Cell] {
	return func(yield func(Cell) bool) { newWalker(&e.plan, &decoder{}).walk(yield) }
}

//go:embed *.yaml
var shipped embed.FS

// Shipped returns the names of the experiments that are built into gradus.
func Shipped() []string {
	files, _ := shipped.ReadDir(".") // an embedded folder can always be read
	return lists.Map(files, func(file fs.DirEntry) string { return strings.TrimSuffix(file.Name(), ".yaml") })
}

// Load reads the experiment in a file or, if there is no such file, the shipped
// one of that name. Each of sets is a change written path=value. The error
// lists every fault that was found, one a line, and is marked as bad input.
func Load(nameOrPath string, sets []string) (*Experiment, error) {
	info, err := os.Stat(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return loadShipped(nameOrPath, sets)
	}
	file, err := os.Open(nameOrPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	e, err := Parse(nameOrPath, data, sets)
	if err != nil {
		return nil, err
	}
	e.Dir, err = filepath.Abs(filepath.Dir(nameOrPath))
	return e, err
}

// IsFileName reports whether a path ends as experiment files do.
func IsFileName(path string) bool {
	return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml"
}

func loadShipped(name string, sets []string) (*Experiment, error) {
	if data, err := shipped.ReadFile(name + ".yaml"); err == nil {
		return Parse(name+".yaml", data, sets)
	}
	var known, files []string
	if !IsFileName(name) || slices.Contains(Shipped(), strings.TrimSuffix(name, filepath.Ext(name))) {
		known = Shipped()
	}
	neighbours, _ := os.ReadDir(filepath.Dir(name)) // only to improve the hint
	for _, file := range neighbours {
		if IsFileName(file.Name()) {
			files = append(files, filepath.Join(filepath.Dir(name), file.Name()))
		}
	}
	meant := suggest.Nearest(name, append(known, files...))
	if meant == "" && len(files) == 1 {
		meant = files[0]
	}
	return nil, badinput.Errorf("%s is neither a file nor a shipped experiment (%s)%s",
		name, strings.Join(Shipped(), ", "), suggest.Offer(meant))
}

// Parse is like [Load] for a file that has been read already. It leaves Dir empty.
func Parse(file string, data []byte, sets []string) (*Experiment, error) {
	d := &decoder{edited: len(sets) > 0}
	e := &Experiment{File: file, Sets: sets, Source: d.text(file, data)}
	e.Name = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if d.count > 0 {
		return nil, d.err()
	}
	if root := d.document(place{source: file}, e.Source); root != nil {
		d.constants = newConstants(root)
		for _, set := range sets {
			root = d.set(root, set)
		}
		d.experiment(root, e)
	}
	if d.count > 0 {
		return nil, d.err()
	}
	return e, nil
}
