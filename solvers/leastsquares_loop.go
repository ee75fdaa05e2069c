package solvers

import (
	"math"
	"slices"

	"github.com/gradus/gradus/internal/kernel"
)

// A fitStrategy decides how far a [fitModel] is trusted, and steps accordingly.
type fitStrategy interface {
	// survey looks at the model around a new point, and returns whether gtol holds.
	survey(x []float64, f float64) bool
	// propose stores the next point to try, and returns the decrease predicted there.
	propose(next, x []float64) (predicted float64)
	// judge adjusts the trust after a trial, and returns whether to accept it.
	// Unless exit is Stopped, a tolerance holds.
	judge(t fitTrial, next []float64) (accept bool, exit Exit)
}

// A fitTrial is the outcome of one step.
type fitTrial struct {
	before            float64 // f
	actual, predicted float64 // decreases; actual is −Inf where f is not finite
	from, length      float64 // ‖x‖ and ‖s‖
}

func (t fitTrial) agreement() float64 { return t.actual / t.predicted }

// A fitLoop is the loop of every method that restrains Gauss-Newton steps.
type fitLoop struct {
	model    *fitModel
	strategy fitStrategy
	// gtolFirst ranks gtol above the other tolerances, which takes one more
	// gradient if the last step was accepted.
	gtolFirst bool

	x, next []float64
	f       float64
}

func (l fitLoop) solve(x []float64) (Exit, error) {
	run := l.model.run
	l.x, l.next, l.f = x, make([]float64, len(x)), run.Value(x)
	for exit, moved := Stopped, false; ; {
		switch {
		case !l.model.linearize(l.x):
			return NoStep, nil
		case l.strategy.survey(l.x, l.f):
			return GTolMet, nil
		case exit != Stopped:
			return exit, nil
		}
		if moved, exit = l.step(); !moved {
			return exit, nil
		}
		if !run.Accept(l.x) {
			return Stopped, nil
		}
		if exit != Stopped && !l.gtolFirst {
			return exit, nil
		}
	}
}

// step tries points until one is accepted, or there is a reason to stop.
func (l *fitLoop) step() (moved bool, exit Exit) {
	if kernel.MaxAbs(l.model.gradient) == 0 {
		return false, NoStep
	}
	for exit == Stopped {
		t := fitTrial{before: l.f, predicted: l.strategy.propose(l.next, l.x), actual: math.Inf(-1)}
		t.from, t.length = kernel.Norm(l.x), kernel.Distance(l.next, l.x)
		if slices.Equal(l.next, l.x) || math.IsNaN(t.length) {
			return false, NoStep
		}
		f := l.model.run.Value(l.next)
		if finite(f) {
			t.actual = l.f - f
		}
		if moved, exit = l.strategy.judge(t, l.next); moved {
			l.x, l.next, l.f = l.next, l.x, f
			return true, exit
		}
		// A shorter step promises less still, and f cannot show even this much.
		if exit == Stopped && math.Abs(t.predicted) <= machineEpsilon*l.f {
			exit = NoStep
		}
	}
	return false, exit
}

// firstRadius returns the first trust radius, given one in proportion to the
// start. From a start near zero that allows only steps whose gain is slight,
// and would pass for convergence.
func firstRadius(proportional, fallback, slope, f float64) float64 {
	const slight = 1e-2
	if !(proportional*slope > slight*f) {
		return max(proportional, fallback)
	}
	return proportional
}

// A fitRegion is the trust radius of [TRF] and [Dogbox] (Nocedal and Wright
// 2006, algorithm 4.1).
type fitRegion struct {
	FitTolerances
	radius float64 // 0 before the first point
	reach  float64 // the length of the latest step, in the region's norm
	atEdge bool    // the region cut it short
}

func (r *fitRegion) judge(t fitTrial, _ []float64) (accept bool, exit Exit) {
	switch agreement := t.agreement(); {
	case !(agreement >= 0.25 && t.predicted > 0):
		r.radius = 0.25 * r.reach
	case agreement > 0.75 && r.atEdge:
		r.radius *= 2
	}
	if math.IsInf(t.actual, -1) {
		return false, Stopped
	}
	return t.actual > 0, r.onChange(t)
}

// lowestBetween returns the t in [low, high] that minimises slope·t + ½curvature·t².
func lowestBetween(low, high, slope, curvature float64) float64 {
	switch {
	case curvature > 0:
		return min(max(-slope/curvature, low), high)
	case slope < 0:
		return high
	}
	return low
}
