package runner

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/solvers"
)

// execute trains from one seed, on as many cores as threads allows from moment
// to moment. An error or a panic gives a failed run.
func (r *recipe) execute(ctx context.Context, seed uint64, threads func() int) (run *results.Run) {
	defer func() {
		if cause := recover(); cause != nil {
			run = r.failure(seed, fmt.Sprintf("panic: %v%s", cause, panicSite()))
		}
	}()
	if err := r.code.check(); err != nil {
		return r.failure(seed, err.Error())
	}
	problem, err := model.New(r.config.Network, r.config.Objective, r.split.Train)
	if err != nil {
		return r.failure(seed, err.Error())
	}
	problem.SetThreads(threads)
	start := problem.Start(seed)
	monitor := problem.Twin()
	monitor.SetThreads(threads)
	lossOn := func(rows *dataset.Rows) func([]float64) float64 {
		if rows == nil {
			return nil
		}
		return func(w []float64) float64 { return infiniteIfNaN(monitor.Loss(w, rows)) }
	}
	options := solvers.Options{Stop: r.config.Stop, Seed: seed, Monitor: monitor,
		Validation: lossOn(r.split.Validation), Test: lossOn(r.split.Test)}

	run = &results.Run{Seed: seed}
	run.Result, err = solvers.Minimize(ctx, problem, start, r.solver, options)
	r.score(run, monitor)
	if err != nil {
		run.X = nil
	} else {
		run.X = problem.Export(run.X)
	}
	monitor.Release()
	problem.Release()
	if err := r.code.check(); err != nil {
		return r.failure(seed, err.Error())
	}
	return run
}

func (r *recipe) failure(seed uint64, reason string) *results.Run {
	inf := math.Inf(1)
	run := &results.Run{Seed: seed, Result: solvers.Result{Status: solvers.Failed, Reason: reason, Objective: inf, GradientNorm: inf, Rows: 1}}
	r.score(run, nil)
	return run
}

// score measures the final weights. A lost run is infinitely bad on every
// measure that applies to its data.
func (r *recipe) score(run *results.Run, problem *model.Problem) {
	on := func(rows *dataset.Rows) results.Score {
		score := results.Score{RMSE: math.NaN(), Accuracy: math.NaN()}
		switch {
		case rows == nil:
		case !run.Lost():
			score.RMSE, score.Accuracy = problem.Score(run.X, rows)
		default:
			if !rows.Coded {
				score.RMSE = math.Inf(1)
			}
			if rows.Class != nil {
				score.Accuracy = 0
			}
		}
		return score
	}
	run.Train, run.Validation, run.Test = on(r.split.Train), on(r.split.Validation), on(r.split.Test)
	switch {
	case r.split.Validation == nil:
		run.ValidationLoss = math.NaN()
	case run.Lost():
		run.ValidationLoss = math.Inf(1)
	default:
		run.ValidationLoss = infiniteIfNaN(problem.Loss(run.X, r.split.Validation))
	}
}

// infiniteIfNaN keeps an overflow apart from "does not apply", which is NaN.
func infiniteIfNaN(loss float64) float64 {
	if math.IsNaN(loss) {
		return math.Inf(1)
	}
	return loss
}

// panicSite names the function and line at which the panic being recovered began.
func panicSite() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	site, afterPanic := "", false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == "runtime.gopanic" {
			afterPanic = true // the last one on the stack came first
		} else if afterPanic && !strings.HasPrefix(frame.Function, "runtime.") {
			site, afterPanic = fmt.Sprintf(" (in %s, line %d)", frame.Function, frame.Line), false
		}
	}
	return site
}
