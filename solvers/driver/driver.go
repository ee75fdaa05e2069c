// Package driver runs a solver on a problem. It owns the counts, the stopping
// rules, the trace, the clock and the verdict.
//
// A solver sees it only through the methods of [Run], and the built-in solvers
// have no other access than a user's. Package solvers repeats the names that a
// solver needs, so few programs import this one.
package driver

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/random"
	"github.com/gradus/gradus/solvers/problem"
)

// A driver watches one run. It owns the stopping rules, the trace and the clock.
type driver struct {
	meter
	clock
	ctx     context.Context
	options Options
	run     Run
	stream  *rand.Rand
	seeds   *rand.Rand // see Run.NextSeed

	// stages holds the whole run, and then the stages under way within it.
	stages          []*stage
	stageStarts     []int // the iteration at which each stage so far began
	watchesGradient bool  // some stage so far has had the rule gradient

	// everyReport tells that a report is an iteration even if nothing moved: a
	// pass over the rows, or a sweep over the layers.
	everyReport bool
	idleReports int
	// partialSweep holds the steps accepted within an iteration, which a run
	// that ends on its budget must not lose.
	partialSweep []float64
	// judged is the problem on which the end is checked, or nil for no check.
	judged problem.Problem

	start, x []float64
	point    Point // at x
	// best is the point of the least validation loss. Its x is kept, and returned,
	// only if keepsBest.
	keepsBest bool
	best      struct {
		x     []float64
		point Point
	}

	trace      []Point
	records    recordBook
	digest     digest
	quantities []Quantity
}

// maxIdleReports ends a solver that reports the same point for ever. Shrinking
// a rejected step from the largest number to the smallest takes fewer reports.
const maxIdleReports = 2500

func newDriver(p problem.Problem, start []float64, demands Demands, options Options) *driver {
	d := &driver{options: options, everyReport: demands.reportsPasses()}
	d.rows = 1
	if sum, ok := p.(problem.FiniteSum); ok {
		d.rows = int64(sum.Sum().Rows)
	}
	d.beginStage(options.Stop, false)
	d.keepsBest, d.best.point.Iteration = options.Stop.Patience > 0, -1
	d.run = Run{driver: d, problem: p, monitor: options.Monitor, accept: d.accept,
		box: problem.NewBox(demands.Lower, demands.Upper, len(start))}
	if options.Monitor == nil {
		d.run.monitor = p
	}
	d.judged = d.run.monitor
	d.start = slices.Clone(start)
	d.run.box.Clamp(d.start)
	d.x = slices.Clone(d.start)
	return d
}

func (d *driver) sampling() *rand.Rand {
	d.noteRandomness()
	if d.stream == nil {
		d.stream = random.New(d.options.Seed, "sampling")
	}
	return d.stream
}

// drive runs the solver to its end, as the outermost stage.
func (d *driver) drive(solver Solver) error {
	d.point.Iteration = -1
	if !d.advance(d.start) {
		return nil
	}
	x := slices.Clone(d.start)
	d.resume()
	defer d.pause()
	return Nested{&d.run, solver}.driveStage(x)
}

// keepPartialSweep makes an iteration of the steps of an unfinished sweep.
func (d *driver) keepPartialSweep() {
	if d.partialSweep != nil && !slices.Equal(d.partialSweep, d.x) {
		d.advance(d.partialSweep)
	}
	d.partialSweep = nil
}

// accept hears of an accepted point, and returns whether to go on.
func (d *driver) accept(x []float64) bool {
	if len(x) != len(d.x) {
		panic(halt{err: errors.New("the solver reported a point of the wrong length")})
	}
	d.pause()
	defer d.resume()
	if !d.everyReport && slices.Equal(x, d.x) {
		d.idleReports++
		if d.idleReports == maxIdleReports {
			d.endStage(len(d.stages)-1, endingOf(NoStep))
		}
		return !d.ended()
	}
	d.idleReports = 0
	before, moved := d.point.Objective, 0.0
	if slices.ContainsFunc(d.stages, func(s *stage) bool { return s.stop.Tolerance > 0 }) {
		moved = kernel.Distance(x, d.x)
	}
	if d.advance(x) {
		d.tryGoals()
		d.tryChange(math.Abs(d.point.Objective-before), moved)
		d.tryBudgets()
	}
	return !d.ended() && !d.cancelled.Load()
}

// advance records x as the next iteration, and returns whether it is finite.
func (d *driver) advance(x []float64) bool {
	objective := math.Inf(1)
	if kernel.Finite(x) {
		objective = d.run.observeValue(x)
	}
	d.point = Point{Iteration: d.point.Iteration + 1, Objective: objective, Counts: d.total,
		Seconds: d.elapsed.Seconds(), Validation: math.NaN(), Test: math.NaN()}
	if math.IsNaN(objective) || math.IsInf(objective, 0) {
		d.point.Objective = math.Inf(1)
		d.digest.addPoint(d.point)
		d.stages[0].ending = ending{Diverged, "the objective is not finite"}
		return false
	}
	copy(d.x, x)
	d.digest.addPoint(d.point)
	if d.options.Validation != nil {
		d.point.Validation = d.options.Validation(x)
		if d.point.Iteration == 0 || d.point.Validation < d.best.point.Validation {
			d.noteBest()
		}
	}
	kept := len(d.trace) == 0 || d.point.Iteration == nextTraced(d.trace[len(d.trace)-1].Iteration)
	if d.options.Traced != nil {
		d.point.Traced = d.options.Traced(x)
		d.records.enter(d.point, d.options.HigherIsBetter, kept)
	}
	if kept {
		d.keep()
	}
	return true
}

// noteBest remembers the current point as that of the least validation loss.
func (d *driver) noteBest() {
	d.best.point = d.point
	if d.keepsBest {
		d.best.x = append(d.best.x[:0], d.x...)
	}
}

// keep adds the current point to the trace. A point that is not finite has
// infinite losses, and no other traced values.
func (d *driver) keep() {
	point, options := d.point, &d.options
	if math.IsInf(point.Objective, 1) {
		if options.Validation != nil {
			point.Validation = math.Inf(1)
		}
		if options.Test != nil {
			point.Test = math.Inf(1)
		}
	} else if options.Test != nil {
		point.Test = options.Test(d.x)
	}
	d.trace = append(d.trace, point)
}

// returned gives the point that the run returns, and its objective.
func (d *driver) returned() (x []float64, objective float64) {
	if d.best.x != nil {
		return d.best.x, d.best.point.Objective
	}
	return d.x, d.point.Objective
}

func (d *driver) result(end ending) Result {
	if len(d.trace) == 0 || d.trace[len(d.trace)-1].Iteration != d.point.Iteration {
		d.keep()
	}
	r := Result{X: d.x, Objective: math.Inf(1), GradientNorm: math.Inf(1), Status: end.status, Reason: end.reason,
		Iterations: d.point.Iteration, BestIteration: d.best.point.Iteration, Seconds: d.elapsed.Seconds(),
		Rows: d.rows, Counts: d.total, Layers: d.byLayer, Trace: d.trace, Records: d.records.before(d.point.Iteration), Quantities: d.quantities}
	if len(d.stageStarts) > 1 {
		r.Stages = d.stageStarts[1:]
	}
	if end.status != Diverged && end.status != Failed {
		r.X, r.Objective = d.returned()
		r.GradientNorm = d.gradientNorm(r.X)
	}
	r.Digest = d.digest.finish(r.X)
	return r
}

func (d *driver) gradientNorm(x []float64) float64 {
	if d.run.Lacks(problem.NeedGradient) != nil {
		return math.NaN()
	}
	if norm := kernel.Norm(d.run.observeGradient(x)); !math.IsNaN(norm) {
		return norm
	}
	return math.Inf(1)
}

// A clock adds up the time between each resume and the next pause.
type clock struct {
	since   time.Duration
	elapsed time.Duration
}

// epoch lets the clock read monotonic time alone, at half the cost of time.Now.
var epoch = time.Now()

func (c *clock) resume() { c.since = time.Since(epoch) }
func (c *clock) pause()  { c.elapsed = c.running() }

// running returns the time so far, between a resume and the next pause.
func (c *clock) running() time.Duration { return c.elapsed + time.Since(epoch) - c.since }
