package runner

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gradus/gradus/internal/build"
	"github.com/gradus/gradus/internal/machine"
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/solvers"
)

// A Watcher hears how a launch is going, from several goroutines at once.
type Watcher interface {
	// Reused tells of a run that was stored already.
	Reused()
	// Computed tells of a new run, which serves only during the call.
	Computed(run *results.Run)
	// Warn tells of a tuned cell that has a Warning.
	Warn(cell *results.Cell)
}

// workerMemoryShare leaves room for the data and the garbage collector.
const workerMemoryShare = 0.6

// Launch computes the plan's runs that db lacks, and records the launch. What
// has finished stays recorded if ctx is cancelled.
func (p *Plan) Launch(ctx context.Context, db *results.DB, watcher Watcher) (results.Launch, error) {
	recorder, err := db.Record(p.describeLaunch(), p.options.Force)
	if err != nil {
		return results.Launch{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	q := newQueue(ctx, workerMemoryShare*machine.Memory())
	s := &scheduler{Plan: p, db: db, compute: q.push, awaitRoom: q.awaitRoom, warn: watcher.Warn,
		reuse: func(run *results.Run) error {
			watcher.Reused()
			return recorder.Add(run)
		}}
	group.Go(func() error {
		defer q.close()
		return s.walk(ctx)
	})
	for range p.options.Workers {
		group.Go(func() error { return p.work(ctx, q, recorder, watcher) })
	}
	err = group.Wait()
	launch, closeErr := recorder.Close()
	if closeErr != nil && !errors.Is(err, closeErr) {
		err = errors.Join(err, closeErr)
	}
	return launch, err
}

// work computes runs until there are no more.
func (p *Plan) work(ctx context.Context, q *queue, recorder *results.Recorder, watcher Watcher) error {
	for {
		b, seed := q.take()
		if b == nil {
			return context.Cause(ctx)
		}
		began := time.Now()
		run := b.recipe.execute(ctx, seed, q.threads)
		if run.Status == solvers.Failed && ctx.Err() != nil {
			return context.Cause(ctx) // cut short, which is no result
		}
		run.Cell, run.CPU, run.Workers = b.cell, machine.CPU(), p.options.Workers
		if b.cell.Role == results.Tuning {
			run.X = nil
		}
		seconds, outcome := time.Since(began).Seconds(), results.Finished{Objective: run.Objective, ValidationLoss: run.ValidationLoss}
		watcher.Computed(run)
		err := recorder.Add(run)
		if err == nil && b.report != nil {
			err = b.report(outcome)
		}
		q.finish(b, seconds)
		if err != nil {
			return err
		}
	}
}

func (p *Plan) describeLaunch() results.Launch {
	e := p.Experiment
	outline := results.Outline{Sets: e.Sets, Axes: e.Axes, Seeds: e.Seeds.String(),
		TuningSeeds: e.Tuning.Seeds.String(), TuningBy: e.Tuning.By, Hindsight: e.Tuning.Hindsight}
	for i := range e.Tables {
		outline.Tables = append(outline.Tables, settings.JSON(&e.Tables[i]))
	}
	launch := results.Launch{Experiment: e.Name, StartedAt: time.Now(), Source: e.Source, Dir: e.Dir, Outline: outline,
		Numerics: solvers.NumericsVersion, CPU: machine.CPU(), Workers: p.options.Workers, Planned: p.Total()}
	launch.Version, launch.GitCommit = build.Version()
	return launch
}
