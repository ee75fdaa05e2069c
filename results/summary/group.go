package summary

import (
	"slices"
	"strings"

	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/results/view"
)

// A Group is the runs that share the values of some keys.
type Group struct {
	Values []string // by key
	Runs   []int    // by split, and then by seed
}

// Split groups runs by keys, in the order in which the groups first occur. A
// group pools only seeds and splits: where keys would leave two configurations
// in one group, Split adds the keys that tell them apart, and returns them all.
func (s *Study) Split(runs []int, keys []string) ([]string, []Group) {
	keys = slices.Clone(keys)
	var firsts []int // one run stands for each configuration
	for _, group := range s.GroupBy(runs, []string{view.Position}) {
		firsts = append(firsts, group.Runs[0])
	}
	fixed := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(view.Pooled, key) })
	apart := len(s.GroupBy(firsts, fixed))
	for _, key := range s.candidateKeys() {
		if apart == len(firsts) {
			break
		}
		if with := len(s.GroupBy(firsts, append(fixed, key))); with > apart {
			apart, fixed, keys = with, append(fixed, key), append(keys, key)
		}
	}
	return keys, s.GroupBy(runs, keys)
}

// candidateKeys lists what can tell configurations apart: first what poses the
// problem, and then what solves it.
func (s *Study) candidateKeys() []string {
	own := slices.DeleteFunc(slices.Clone(s.Outline.Axes), func(path string) bool { return !view.OfSolver(path) })
	return slices.Concat(s.ProblemKeys(), []string{"solver"}, own, []string{view.Position})
}

// ProblemKeys returns the keys that solvers must share to be compared: the data
// set, and the axes other than a solver's parameters.
func (s *Study) ProblemKeys() []string {
	return slices.DeleteFunc(append([]string{s.TaskKey()}, s.Outline.Axes...), view.OfSolver)
}

// TaskKey returns the key that names the launch's data sets or equations.
func (s *Study) TaskKey() string {
	if s.OfEquations() {
		return "equation"
	}
	return "dataset"
}

// Spelling returns [Study.TaskKey] for dataset and equation, which are one key, and any other as it is.
func (s *Study) Spelling(key string) string {
	if key == "dataset" || key == "equation" {
		return s.TaskKey()
	}
	return key
}

// GroupBy groups runs by keys alone, in the order in which the groups first occur.
func (s *Study) GroupBy(runs []int, keys []string) []Group {
	var groups []Group
	var cell *results.Cell
	var at int
	index, values := map[string]int{}, make([]string, len(keys))
	bySeed := slices.Contains(keys, "seed")
	for _, i := range runs {
		if run := &s.Runs[i]; run.Cell != cell || bySeed {
			cell = run.Cell
			for k, key := range keys {
				values[k] = s.Value(run, key)
			}
			var known bool
			id := strings.Join(values, "\x00")
			at, known = index[id]
			if !known {
				at, index[id] = len(groups), len(groups)
				groups = append(groups, Group{Values: slices.Clone(values)})
			}
		}
		groups[at].Runs = append(groups[at].Runs, i)
	}
	return groups
}

// CellsOf returns the distinct cells of runs.
func (s *Study) CellsOf(runs []int) []*results.Cell {
	var cells []*results.Cell
	if !slices.IsSorted(runs) {
		runs = slices.Sorted(slices.Values(runs))
	}
	for _, i := range runs {
		if cell := s.Runs[i].Cell; len(cells) == 0 || cells[len(cells)-1] != cell {
			cells = append(cells, cell)
		}
	}
	return cells
}

// Problem identifies the functions that a group's runs minimise, one a split.
// Two groups compare on a measure of kind [view.Objective] only if it is the same.
func (s *Study) Problem(runs []int) string {
	problems := lists.Map(s.CellsOf(runs), func(cell *results.Cell) string { return cell.Problem })
	return strings.Join(problems, " ")
}

// Values returns the values of keys for the first run of a group.
func (s *Study) Values(g Group, keys []string) []string {
	return lists.Map(keys, func(key string) string { return s.Value(&s.Runs[g.Runs[0]], key) })
}

// Rivals parts groups into the sets that are compared with one another, which
// share the values of the keys within. By problem, they must also minimise the
// same function.
func (s *Study) Rivals(groups []Group, within []string, byProblem bool) [][]int {
	return lists.Partition(len(groups), func(g int) string {
		id := s.Values(groups[g], within)
		if byProblem {
			id = append(id, s.Problem(groups[g].Runs))
		}
		return strings.Join(id, "\x00")
	})
}

// MixesProblems reports whether some [Study.Rivals] minimise different functions
// on one split. That one of them has yet to run on a split is no such difference.
func (s *Study) MixesProblems(groups []Group, within []string) bool {
	for _, rivals := range s.Rivals(groups, within, false) {
		bySplit := map[[2]int]string{}
		for _, g := range rivals {
			for _, cell := range s.CellsOf(groups[g].Runs) {
				split := [2]int{cell.Repeat, cell.Fold}
				if problem, seen := bySplit[split]; seen && problem != cell.Problem {
					return true
				}
				bySplit[split] = cell.Problem
			}
		}
	}
	return false
}
