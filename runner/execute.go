package runner

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/score"
	"github.com/gradus/gradus/results"
	"github.com/gradus/gradus/solvers"
)

// execute trains from one seed, on as many cores as threads allows from moment
// to moment. An error or a panic gives a failed run.
func (r *runnable) execute(ctx context.Context, seed uint64, traced []score.Key, threads func() int) (run *results.Run) {
	defer func() {
		if cause := recover(); cause != nil {
			run = r.failure(seed, fmt.Sprintf("panic: %v%s", cause, panicSite()))
		}
	}()
	if _, err := r.code.files(); err != nil {
		return r.failure(seed, err.Error())
	}
	instance, err := r.task.NewInstance()
	if err != nil {
		return r.failure(seed, err.Error())
	}
	start, options := instance.Start(r.split.Seed(seed), threads)
	options.Stop, options.Threads = r.config.Stop, threads
	r.watchScores(&options, instance, traced)

	run = &results.Run{Seed: seed}
	run.Result, err = solvers.Minimize(ctx, instance.Problem(), start, r.solver, options)
	if run.Status == solvers.Diverged {
		run.Reason = cmp.Or(faultAtStart(instance, start), run.Reason)
	}
	if run.Lost() {
		run.Scores = r.task.WorstScores()
	} else {
		run.Scores = instance.Scores(run.X)
		run.Quantities = append(run.Quantities, instance.Quantities(run.X)...)
	}
	if err != nil {
		run.X = nil
	} else {
		run.X = instance.Export(run.X)
	}
	instance.Release()
	run.Files, err = r.code.files()
	if err != nil {
		return r.failure(seed, err.Error())
	}
	return run
}

// faultAtStart returns the reason why a task has no value at the starting weights, if it can tell one.
func faultAtStart(instance model.Instance, start []float64) string {
	if formulas, ok := instance.(interface{ FaultAt(w []float64) error }); ok {
		if err := formulas.FaultAt(start); err != nil {
			return results.AtStart + err.Error()
		}
	}
	return ""
}

func (r *runnable) failure(seed uint64, reason string) *results.Run {
	inf := math.Inf(1)
	return &results.Run{Seed: seed, Scores: r.task.WorstScores(),
		Result: solvers.Result{Status: solvers.Failed, Reason: reason, Objective: inf, GradientNorm: inf, BestIteration: -1, Rows: 1}}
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
			afterPanic = true // after a second panic, the deepest one is the original
		} else if afterPanic && !strings.HasPrefix(frame.Function, "runtime.") {
			site, afterPanic = fmt.Sprintf(" (in %s, line %d)", frame.Function, frame.Line), false
		}
	}
	return site
}
