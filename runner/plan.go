// Package runner executes experiments: it vets every run before any starts,
// reuses those that are stored, tunes, and keeps all cores at work.
package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/gradus/gradus/experiments"
	"github.com/gradus/gradus/internal/badinput"
	"github.com/gradus/gradus/internal/lists"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/results"
)

// Options are the choices of one launch.
type Options struct {
	Workers int
	// Force computes every run again, as a new row.
	Force bool
	// Shard restricts the launch to a part of the runs.
	Shard Shard
	// Downloads, if not nil, shows the progress of downloading data.
	Downloads io.Writer
	// Identify asks for [Plan.ID], which a shard has anyway.
	Identify bool
	// AllowExec lets solvers start the programs that their settings name.
	AllowExec bool
	// Memory, if not 0, is the bytes of the machine that will compute the runs,
	// against which they are checked in place of this one's.
	Memory float64
}

// A Plan is an experiment whose data have been read and whose runs can all start.
type Plan struct {
	Experiment *experiments.Experiment
	// Runs counts the plan's runs by role.
	Runs map[results.Role]int
	// Notes tell what a user should know about the data, such as rows dropped.
	Notes []string

	options Options
	loader  *model.Loader
	builder *builder
	timed   bool             // a clock limits some of its runs
	whole   results.Sharding // if the plan is a shard
	unmet   []*unmetNeed
}

// Total returns the number of runs of every role.
func (p *Plan) Total() int {
	return p.Runs[results.Result] + p.Runs[results.Tuning] + p.Runs[results.Optimum]
}

// A refusal is the reason why a solver cannot run on a problem.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// maxMessages ends the lists of a large grid's refusals and notes.
const maxMessages = 20

// NewPlan reads the experiment's data and checks that every solver suits every
// problem that it is given. It reports all refusals at once.
func NewPlan(ctx context.Context, experiment *experiments.Experiment, options Options) (*Plan, error) {
	p := &Plan{Experiment: experiment, Runs: map[results.Role]int{}, options: options,
		loader: &model.Loader{Dir: experiment.Dir, Progress: options.Downloads}, builder: newBuilder(experiment.Dir, options.AllowExec)}
	for _, need := range experiment.Needs {
		p.unmet = append(p.unmet, &unmetNeed{Need: need})
	}
	var refusals []error
	sharder, identity := newSharder(options.Shard), sha256.New()
	for j := range p.jobs() {
		err := p.vet(ctx, j, sharder, identity)
		if _, refused := errors.AsType[refusal](err); refused {
			err = p.placed(j, err)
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
	if refusals == nil {
		refusals = lists.Map(p.unmet, (*unmetNeed).err)
	}
	p.whole.Plan = hashOf(fmt.Appendln(identity.Sum(nil), experiment.Name, experiment.Seeds, experiment.Tuning))
	p.whole.Runs += len(sharder.optima)
	return p, errors.Join(refusals...)
}

// placed puts a refusal on the line of the setting at fault, or else on the solver's.
func (p *Plan) placed(j job, err error) error {
	if fault, ok := errors.AsType[*settings.Error](err); ok && j.Locate(fault.Path) != "" {
		return badinput.Errorf("%s: %w", j.Locate(fault.Path), err)
	}
	return badinput.Errorf("%s:%d: %s cannot run: %w", p.Experiment.File, j.Line, j.Label, err)
}

// vet checks one job and counts its runs. For a shard, it adds the job to the
// identity of the whole plan.
func (p *Plan) vet(ctx context.Context, j job, sharder *sharder, identity io.Writer) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := p.prepare(ctx, &j, sharder); err != nil {
		return err
	}
	for _, r := range slices.AppendSeq(j.runnables, maps.Values(j.optima)) {
		if err := r.checkMemory(p.options.usableMemory()); err != nil {
			return err
		}
	}
	for _, r := range j.runnables {
		p.meetNeeds(r)
	}
	for _, note := range j.runnables[0].task.Notes() {
		if len(p.Notes) < maxMessages && !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
	p.timed = p.timed || j.Config.Timed()
	p.Runs[results.Optimum] += len(j.optima)
	p.Runs[results.Result] += j.seeds.count
	trials := len(j.Candidates) * p.Experiment.Tuning.Seeds.Len()
	if j.seeds.count > 0 {
		p.Runs[results.Tuning] += trials
	}
	if p.options.Shard.Count > 0 || p.options.Identify {
		p.whole.Runs += trials + p.Experiment.Seeds.Len()
		j.writeIdentity(identity)
	}
	return nil
}
