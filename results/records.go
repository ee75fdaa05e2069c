// Package results keeps launches and their runs in an SQLite database.
//
// The tables are private. The views, which docs/database.md describes, are the
// interface for SQL, and the types of this file are the interface for Go. The
// sub-packages summarise what is stored, and render tables, plots and reports.
package results

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/results/view"
	"github.com/gradus/gradus/solvers"
)

// A Setting is a dotted path and its value, as a table shows it.
type Setting = view.Setting

// A Launch is one `gradus run`.
type Launch struct {
	ID         int64
	Experiment string
	StartedAt  time.Time
	Source     string // the experiment file's text
	Dir        string // its folder
	Outline    Outline

	Version   string
	GitCommit string
	Numerics  int
	CPU       string
	Workers   int

	// Planned counts runs of every role. The launch is Complete once each has
	// been computed or reused.
	Planned, Computed, Reused int
	Complete                  bool

	Sharding *Sharding // nil for a launch that ran whole

	uid string
}

// Sharding places a launch among the shards of one plan.
type Sharding struct {
	Plan  string `json:"plan"` // identifies the whole plan's runs
	Runs  int    `json:"runs"` // of the whole plan
	Count int    `json:"count"`
	// Index counts from 1. It is 0 for the launch that joins the shards, which
	// lists those that are absent or incomplete in Missing.
	Index   int   `json:"index,omitempty"`
	Missing []int `json:"missing,omitempty"`
}

// An Outline is what tables and plots need to know of a launch's experiment.
type Outline struct {
	File  string   `json:"file,omitempty"` // the experiment file's name in the launch's Dir
	Sets  []string `json:"sets,omitempty"` // the --set arguments
	Axes  []string `json:"axes,omitempty"` // the grid's paths, in the file's order
	Seeds string   `json:"seeds"`          // such as "1..100"

	TuningSeeds string `json:"tuning_seeds,omitempty"`
	TuningBy    string `json:"tuning_by,omitempty"` // "objective", "validation" or "mixed"
	Hindsight   bool   `json:"hindsight,omitempty"` // tuned on the results' own seeds
	// Searched holds the labels of the solvers whose trials were drawn from ranges.
	Searched []string `json:"searched,omitempty"`

	// Tables and Plots hold each declaration as settings.JSON writes it.
	Tables []json.RawMessage `json:"tables,omitempty"`
	Plots  []json.RawMessage `json:"plots,omitempty"`
}

// A Role says why a run was made.
type Role string

// The roles.
const (
	Result  Role = "result"
	Tuning  Role = "tuning"  // a trial of one candidate
	Optimum Role = "optimum" // a solve in full, from which gaps are measured
)

// A Cell is one configuration of a launch on one split. Its runs differ only in
// their seeds.
type Cell struct {
	// Position numbers the pairs of grid cell and solver in the file's order.
	// The repeats, folds, tuning trials and the results of a pair share it, and
	// results pool rightly only within one position.
	Position  int
	Repeat    int // from 1, or 0 without repeats
	Fold      int // from 1, or 0 without folds
	Role      Role
	Candidate int // a trial's, from 1; for a tuned result, the winner's

	Solver  string // the label
	Method  string
	Dataset string
	Network string
	Config  string // JSON, every default filled in; see Settings

	Axes      []Setting // its place in the grid
	Published []Setting // by column name, as typed
	Overrides []Setting // the solver entry's own stop and objective

	// Tuned holds a trial's values, or those that won. Each fold is tuned on
	// its own, so that no choice depends on its test rows.
	Tuned   []Setting
	Trials  int    // runs made to choose them
	Warning string // about the choice: on the edge of its range, or all trials diverged

	// Key identifies all that decides a run but its seed. Problem identifies
	// the function minimised (rows, network and objective): only objectives of
	// one problem compare. Criterion identifies the objective alone (loss,
	// reduction and penalty).
	Key, Problem, Criterion string
	// Code identifies the user's own solver, and is empty for a built-in one.
	Code string
	// Optimum is the problem's least value, where the file gives it as a number.
	// Where it names a method, a cell of that role has the same Problem.
	Optimum *float64

	Data *Data

	// Traced lists the scores in each Point.Traced of a run that is being recorded.
	Traced []score.Key

	id, launch, keyID, data int64 // in the database, once recorded; the table recipe holds the keys
}

// Data says where a cell's rows came from. The rows themselves are never stored.
type Data struct {
	Hash     string   // of the prepared values
	Path     string   // empty for generated rows
	Encoding string   // JSON of a dataset.Encoding; only DB.Encoding reads it back
	Targets  []string // their names, in the order of score.Key.Target
}

// Folder returns the one in which to look for the data, named file, of a launch
// from dir. That is dir, unless the file is only where the launch found it, as
// under a $GRADUS_DATA that is not set now.
func (d *Data) Folder(dir, file string) string {
	root, under := strings.CutSuffix(d.Path, filepath.Clean(file))
	if file == "" || !under || !exists(d.Path) || exists(filepath.Join(dir, file)) || exists(filepath.Join(os.Getenv("GRADUS_DATA"), file)) {
		return dir
	}
	return root
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A File is one that an external solver read.
type File struct {
	// Path has forward slashes, and unless absolute starts from the launch's Dir.
	Path string `json:"path"`
	Hash string `json:"hash"`
}

// AtStart begins the reason of a run whose formulas have no value at its starting weights.
const AtStart = "at the starting weights, "

// A Run is the outcome of one cell on one seed.
type Run struct {
	ID   int64
	Cell *Cell
	Seed uint64

	// Result is as the solver left it, except that X holds the whole trained
	// network. A run that is read back has neither X nor Trace
	// (see DB.Weights and DB.Traces), and has Layers only if it worked by layers.
	solvers.Result

	Scores score.Set

	CPU     string // on which Seconds was measured
	Workers int
	Threads int // the cores that this run used, or 0 if unknown

	Files []File // nil for a built-in method
	// Again has the run stored beside any earlier one, even with the same digest.
	Again bool

	fileList string // the key of Files in the database
}

// Lost reports whether the run diverged or failed, and so counts as infinitely bad.
func (r *Run) Lost() bool { return r.Status == solvers.Diverged || r.Status == solvers.Failed }

// Contents is a launch with all that it holds.
type Contents struct {
	Launch
	Cells []*Cell // by position, repeat, fold, role and candidate
	Runs  []Run   // in the order of the cells, and then by seed

	scores []*score.Score // those that have been read
}
