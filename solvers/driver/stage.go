package driver

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/gradus/gradus/internal/kernel"
)

// A stage is a stretch of a run with stopping rules of its own. The whole run is
// the outermost stage, at level 0.
type stage struct {
	stop            Stop
	iteration       int     // at its start
	seconds         float64 // at its start
	maxF, maxPasses int64   // the counts at which its budgets are spent
	last            bool    // its end is also that of the stage around it
	random          bool    // its solver uses random numbers
	streak          int     // iterations in a row that met a rule on change; see confirmedRule
	ending                  // once it has ended
}

func (d *driver) beginStage(stop Stop, last bool) {
	s := &stage{stop: stop, iteration: d.point.Iteration, seconds: d.point.Seconds, last: last,
		maxF: d.limit(d.total.F, float64(stop.MaxEvals)), maxPasses: d.limit(d.total.Passes, stop.MaxPasses)}
	d.stages = append(d.stages, s)
	d.watchesGradient = d.watchesGradient || stop.Gradient > 0
	d.setLimits()
}

func (d *driver) leaveStage() {
	d.stages = d.stages[:len(d.stages)-1]
	d.setLimits()
}

func (d *driver) setLimits() {
	d.maxF, d.maxPasses = math.MaxInt64, math.MaxInt64
	for _, s := range d.stages {
		d.maxF, d.maxPasses = min(d.maxF, s.maxF), min(d.maxPasses, s.maxPasses)
	}
}

// ended tells whether a stage under way has ended, so that the solver must return.
func (d *driver) ended() bool {
	return slices.ContainsFunc(d.stages, func(s *stage) bool { return s.reason != "" })
}

// outermostEndedBy returns the lowest level that ends when the given one does.
func (d *driver) outermostEndedBy(level int) int {
	for d.stages[level].last {
		level--
	}
	return level
}

// endStage ends the stage at that level, unless an earlier rule has.
func (d *driver) endStage(level int, end ending) {
	if s := d.stages[d.outermostEndedBy(level)]; s.reason == "" {
		s.ending = end
	}
}

// tryGoals applies the rules that a single point can meet.
func (d *driver) tryGoals() {
	for level, s := range d.stages {
		switch {
		case d.meetsTarget(&s.stop):
			d.endStage(level, ending{Converged, "target"})
			if s.stop.TargetScore != "" && d.outermostEndedBy(level) == 0 {
				d.best.x = nil // the weights of the least validation loss may miss the target
			}
		case s.stop.Gradient > 0 && kernel.MaxAbs(d.run.observeGradient(d.x)) <= s.stop.Gradient:
			d.endStage(level, ending{Converged, "gradient"})
		}
	}
}

func (d *driver) meetsTarget(stop *Stop) bool {
	switch {
	case stop.Target == nil:
		return false
	case stop.TargetScore == "":
		return d.point.Objective <= *stop.Target
	}
	return d.options.Reaches != nil && d.options.Reaches(d.x, stop.TargetScore, *stop.Target)
}

// tryChange applies the rules on the change of the objective, the variables and
// the validation loss. They speak of the solver at work, so a stage's rules rest
// while an earlier stage within it runs.
func (d *driver) tryChange(change, moved float64) {
	innermost := len(d.stages) - 1
	waited := d.point.Iteration - max(d.best.point.Iteration, d.stages[innermost].iteration)
	for level := d.outermostEndedBy(innermost); level <= innermost; level++ {
		stop := &d.stages[level].stop
		if rule := d.confirmedRule(d.stages[level], change, moved); rule != "" {
			d.endStage(level, ending{Halted, rule})
		} else if stop.Patience > 0 && waited >= stop.Patience {
			d.endStage(level, ending{Halted, "patience"})
		}
	}
}

// ruleOnChange returns the key of a rule that an iteration meets if it changes the
// objective and moves the variables by so much, or "".
func (d *driver) ruleOnChange(stop *Stop, change, moved float64) string {
	size := math.Abs(d.point.Objective)
	switch {
	case stop.Tolerance > 0 && small(change, size, stop.Tolerance) && small(moved, kernel.Norm(d.x), stop.Tolerance):
		return "tolerance"
	case stop.RelativeChange > 0 && change <= stop.RelativeChange*size:
		return "relative_change"
	}
	return ""
}

// small reports whether a change is below ε(ε + size).
func small(change, size, epsilon float64) bool { return change < epsilon*(epsilon+size) }

func (d *driver) tryBudgets() {
	for level, s := range d.stages {
		if budget := d.spentBudget(s, d.point.Iteration); budget != "" {
			d.endStage(level, ending{Budget, budget})
		}
	}
}

// spentBudget returns the key of a budget of s that allows nothing after that
// iteration, or "".
func (d *driver) spentBudget(s *stage, iteration int) string {
	iterations := iteration - s.iteration
	switch {
	case d.total.F >= s.maxF:
		return "max_evals"
	case d.total.Passes >= s.maxPasses:
		return "max_passes"
	case s.stop.MaxIterations > 0 && iterations >= s.stop.MaxIterations:
		return "max_iterations"
	case s.stop.MaxEvals > 0 && iterations >= s.stop.MaxEvals:
		// Only a method that steps without asking for the objective gets this far.
		return "max_evals"
	case s.stop.MaxSeconds > 0 && d.point.Seconds-s.seconds >= s.stop.MaxSeconds:
		return "max_seconds"
	}
	return ""
}

// limitedBy returns the level of the stage whose budget has halted the solver.
func (d *driver) limitedBy(budget string) int {
	return slices.IndexFunc(d.stages, func(s *stage) bool {
		switch budget {
		case "max_evals":
			return s.maxF == d.maxF
		case "max_passes":
			return s.maxPasses == d.maxPasses
		}
		return s.overdue(d.running())
	})
}

// overdue tells whether the stage's seconds are over at that time of the clock.
func (s *stage) overdue(now time.Duration) bool {
	return s.stop.MaxSeconds > 0 && now.Seconds()-s.seconds > s.stop.MaxSeconds
}

// affordsAnotherPass tells whether the budgets allow a pass after the next report.
func (d *driver) affordsAnotherPass() bool {
	spent := func(s *stage) bool { return d.spentBudget(s, d.point.Iteration+1) != "" }
	return !slices.ContainsFunc(d.stages, spent) && d.rows <= d.maxPasses-d.total.Passes
}

// Remaining returns the budgets that are left to this solve, whether it is the
// whole run, a stage or a layer. Zero means no limit, and the other rules are off.
func (r *Run) Remaining() Stop {
	d, left := r.driver, Stop{}
	for _, s := range d.stages {
		if s.stop.MaxIterations > 0 {
			left.MaxIterations = tighter(left.MaxIterations, max(s.iteration+s.stop.MaxIterations-d.point.Iteration, 1))
		}
		if s.stop.MaxSeconds > 0 {
			left.MaxSeconds = tighter(left.MaxSeconds, max(s.seconds+s.stop.MaxSeconds-d.running().Seconds(), 1e-9))
		}
	}
	if r.layer != 0 {
		left.MaxIterations = max(r.stepsLeft, 1)
	}
	if d.maxF < math.MaxInt64 {
		left.MaxEvals = int(max((d.maxF-d.total.F)/d.rows, 1))
	}
	if d.maxPasses < math.MaxInt64 {
		left.MaxPasses = float64(max(d.maxPasses-d.total.Passes, 1)) / float64(d.rows)
	}
	return left
}

// tighter returns the lesser of two budgets, of which the first may be 0 for none.
func tighter[T int | float64](a, b T) T { return min(cmp.Or(a, b), b) }
