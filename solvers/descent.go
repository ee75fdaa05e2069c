package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

// A descent is a method made of a direction and a line search.
type descent struct {
	search LineSearch
	// direction stores the way to go in p, and returns the step to try first.
	direction func(p []float64, at *descentState) (step float64)
	// remembers tells that the direction draws on earlier steps, so that after a
	// failed search it is worth asking again, with at.fresh set.
	remembers bool

	// gtol, unless 0, ends the descent when no entry of the gradient exceeds it.
	gtol float64
	// settled, unless nil, applies the method's other tolerances after each
	// step. It returns Stopped to go on.
	settled func(at *descentState) Exit
	// gradient, unless nil, stands in for Run.Gradient. Its latest call before
	// each direction was at that direction's point.
	gradient func(g, x []float64)
}

// A descentState is the current point and the step that led to it.
type descentState struct {
	*smoothPoint
	// fresh tells that there is no step to learn from: this is the start, or the
	// last direction led nowhere.
	fresh    bool
	s, y     []float64 // the changes of x and of the gradient; a direction may overwrite them
	step     float64   // s = step·p
	decrease float64   // of f
}

func newDescentState(at *smoothPoint) *descentState {
	n := len(at.x)
	// With this decrease, the first step down the gradient has length 1.
	return &descentState{smoothPoint: at, fresh: true, s: make([]float64, n), y: make([]float64, n), decrease: 0.5 * kernel.Norm(at.g)}
}

// moveTo swaps the current point with next.
func (at *descentState) moveTo(next *smoothPoint) {
	kernel.Sub(at.s, next.x, at.x)
	kernel.Sub(at.y, next.g, at.g)
	*at.smoothPoint, *next = *next, *at.smoothPoint
	at.fresh = false
}

// likelyStep returns a first step for a direction with no natural length: the
// minimum of a parabola that falls as far as the last step did (Nocedal and
// Wright 2006, equation 3.60).
func (at *descentState) likelyStep(p []float64) float64 {
	return -2 * at.decrease / kernel.Dot(at.g, p)
}

// unitStep returns the first step along a Newton direction. That is 1, unless
// vanishing curvature, as of a saturated unit or a straight loss, has made p so
// long that a search would not find its way back. If what is within reach of such
// a p promises little, −g replaces it.
func (at *descentState) unitStep(p []float64) float64 {
	const reach = 1e8 // times the size of x
	step := reach * max(1, kernel.MaxAbs(at.x)) / kernel.MaxAbs(p)
	if step >= 1 || -step*kernel.Dot(at.g, p) > math.Abs(at.f) {
		return min(step, 1)
	}
	return at.steepest(p)
}

// steepest is the direction −g.
func (at *descentState) steepest(p []float64) (step float64) {
	kernel.Scale(p, -1, at.g)
	return at.likelyStep(p)
}

// descentVectors is how many vectors the loop holds.
const descentVectors = 7

func (d descent) solve(run *Run, x []float64) (Exit, error) {
	line := newSearchLine(run)
	line.gradient = d.gradient
	copy(line.from.x, x)
	line.evaluate(&line.from)
	line.floor = newRoundingFloor(line.from.f)
	at := newDescentState(&line.from)
	for !meetsGTol(at.g, d.gtol) {
		step := d.direction(line.p, at)
		line.slope = kernel.Dot(at.g, line.p)
		trial, found := d.search.search(line, step)
		if !found {
			if at.fresh || !d.remembers {
				return NoStep, nil
			}
			// The last decrease may be too small a guide for the next step to move at all.
			at.fresh, at.decrease = true, max(at.decrease, valueNoise*math.Abs(at.f))
			continue
		}
		at.moveTo(&line.to)
		at.step, at.decrease = trial.step, -trial.rise
		if !run.Accept(at.x) {
			return Stopped, nil
		}
		if d.settled != nil {
			if exit := d.settled(at); exit != Stopped {
				return exit, nil
			}
		}
		if line.floor.reached(at.smoothPoint) {
			return NoStep, nil
		}
	}
	return GTolMet, nil
}

func meetsGTol(g []float64, gtol float64) bool { return gtol > 0 && kernel.MaxAbs(g) <= gtol }
