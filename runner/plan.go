// Package runner executes experiments: it vets every run before any starts,
// reuses those that are stored, tunes, and keeps all cores at work.
package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/results"
)

// Options are the choices of one launch.
type Options struct {
	Workers int
	// Force computes every run again, as a new row.
	Force bool
	// Shard restricts the launch to one share of the runs.
	Shard Shard
	// Downloads, if not nil, shows the progress of downloading data.
	Downloads io.Writer
	// Identify asks for [Plan.ID], which a shard has anyway.
	Identify bool
	// AllowExec lets solvers start the programs that their settings name.
	AllowExec bool
}

// A Plan is an experiment whose data have been read and whose runs can all start.
type Plan struct {
	Experiment *experiments.Experiment
	// Runs counts the plan's runs by role.
	Runs map[results.Role]int
	// Notes tell what a user should know about the data, such as rows dropped.
	Notes []string

	options Options
	loader  *dataset.Loader
	builder *builder
	whole   results.Sharding // if the plan is a shard
}

// Total returns the number of runs of every role.
func (p *Plan) Total() int {
	return p.Runs[results.Result] + p.Runs[results.Tuning] + p.Runs[results.Optimum]
}

// A refusal is the reason why a solver cannot run on a problem.
type refusal struct{ error }

// maxMessages ends the lists of a large grid's refusals and notes.
const maxMessages = 20

// NewPlan reads the experiment's data and checks that every solver suits every
// problem that it is given. It reports all refusals at once.
func NewPlan(ctx context.Context, experiment *experiments.Experiment, options Options) (*Plan, error) {
	p := &Plan{Experiment: experiment, Runs: map[results.Role]int{}, options: options,
		loader: &dataset.Loader{Dir: experiment.Dir, Progress: options.Downloads}, builder: newBuilder(experiment.Dir, options.AllowExec)}
	var refusals []error
	dealer, identity := newDealer(options.Shard), sha256.New()
	for t := range p.tasks() {
		err := p.vet(ctx, t, dealer, identity)
		if _, refused := errors.AsType[refusal](err); refused {
			err = badinput.Errorf("%s:%d: %s cannot run: %w", experiment.File, t.Line, t.Label, err)
			if !slices.ContainsFunc(refusals, func(old error) bool { return old.Error() == err.Error() }) {
				refusals = append(refusals, err)
			}
		} else if err != nil {
			return nil, errors.Join(append(refusals, err)...)
		}
		if len(refusals) == maxMessages {
			break
		}
	}
	p.whole.Plan = hashOf(fmt.Appendln(identity.Sum(nil), experiment.Name, experiment.Seeds, experiment.Tuning))
	p.whole.Runs += len(dealer.seen) // the optima
	return p, errors.Join(refusals...)
}

// vet checks one task and counts its runs. For a shard, it adds the task to the
// identity of the whole plan.
func (p *Plan) vet(ctx context.Context, t task, dealer *dealer, identity io.Writer) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	s, err := p.resolve(ctx, t, dealer)
	if err != nil {
		return err
	}
	for _, note := range s.recipes[0].split.Notes {
		if len(p.Notes) < maxMessages && !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
	p.Runs[results.Optimum] += len(s.optima)
	p.Runs[results.Result] += s.seeds.count
	trials := len(t.Candidates) * p.Experiment.Tuning.Seeds.Len()
	if s.seeds.count > 0 {
		p.Runs[results.Tuning] += trials
	}
	if p.options.Shard.Count > 0 || p.options.Identify {
		p.whole.Runs += trials + p.Experiment.Seeds.Len()
		describeTask(identity, s)
	}
	return nil
}

// A task is one solver in one grid cell on one fold.
type task struct {
	experiments.Cell
	position, fold int
}

// tasks yields the plan's tasks. Neighbours with the same data take each fold
// in turn, so that a fold is prepared once and not once for each solver.
func (p *Plan) tasks() iter.Seq[task] {
	const mostNeighbours = 4096
	return func(yield func(task) bool) {
		var neighbours []task
		flush := func() bool {
			for fold := 1; len(neighbours) > 0 && fold <= neighbours[0].Config.Dataset.Folds; fold++ {
				for _, t := range neighbours {
					if t.fold = fold; !yield(t) {
						return false
					}
				}
			}
			neighbours = neighbours[:0]
			return true
		}
		position := 0
		for cell := range p.Experiment.Cells() {
			position++
			apart := len(neighbours) > 0 && !reflect.DeepEqual(cell.Config.Dataset, neighbours[0].Config.Dataset)
			if (apart || len(neighbours) == mostNeighbours) && !flush() {
				return
			}
			if t := (task{Cell: cell, position: position}); cell.Config.Dataset.Folds > 0 {
				neighbours = append(neighbours, t)
			} else if !yield(t) {
				return
			}
		}
		flush()
	}
}

// A share is the part of a task that falls to this launch.
type share struct {
	task
	recipes []*recipe       // one for each candidate, or the one of an untuned task
	optima  map[int]*recipe // by candidate, of the problems that no earlier task posed
	seeds   hand            // of the results
}

// resolve prepares the task's data and recipes, and takes its share.
func (p *Plan) resolve(ctx context.Context, t task, dealer *dealer) (share, error) {
	s := share{task: t, optima: map[int]*recipe{}}
	candidates := t.Candidates
	if len(candidates) == 0 {
		candidates = []experiments.Candidate{{Config: t.Config, Optimum: t.Optimum}}
		s.seeds = dealer.dealRuns(p.Experiment.Seeds.Len())
	} else {
		// The results wait on all the trials, so a tuned task stays whole.
		s.seeds = dealer.dealWhole(p.Experiment.Seeds.Len())
	}
	for i, candidate := range candidates {
		r, err := p.newRecipe(ctx, candidate.Config, t.fold)
		if err != nil {
			return s, err
		}
		s.recipes = append(s.recipes, r)
		if best := candidate.Optimum; best != nil && best.Config != nil && dealer.dealOnce(r.problemKey()) {
			if s.optima[i], err = p.newRecipe(ctx, *best.Config, t.fold); err != nil {
				return s, fmt.Errorf("the method of its optimum: %w", err)
			}
		}
	}
	return s, nil
}
