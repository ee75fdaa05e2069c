package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

// A smoothPoint is a point with its value and gradient.
type smoothPoint struct {
	x, g []float64
	f    float64
}

func newSmoothPoint(n int) smoothPoint {
	return smoothPoint{x: make([]float64, n), g: make([]float64, n)}
}

// A roundingFloor lets a descent go on where rounding hides the change of f,
// and says when that too is over.
//
// Near a minimum f changes with the square of the distance, so values alone
// locate it to half the digits. The gradient is good for the other half: the
// trapezoid rule gives the change over a step s as ½(g + g₊)ᵀs (Hager and
// Zhang 2005, section 4). So f may rise by its rounding error, but never above
// its starting value.
type roundingFloor struct {
	start, lowest float64 // values of f
	leastGradient float64
	idleSteps     int
}

const (
	// valueNoise is the relative error allowed for in f, some 64 roundings.
	valueNoise = 0x1p-46
	// maxIdleSteps may pass with no new low of either f or the gradient.
	maxIdleSteps = 12
)

func newRoundingFloor(start float64) roundingFloor {
	return roundingFloor{start: start, lowest: start, leastGradient: math.Inf(1)}
}

// blurs tells whether a step's predicted decrease and its measured one, from
// the value before to the value after, are both lost in rounding.
func (r *roundingFloor) blurs(before, after, predicted float64) bool {
	noise := float64(valueNoise * math.Abs(before))
	return predicted <= noise && before-after <= noise && after <= min(r.lowest+noise, r.start)
}

// hides tells whether a predicted decrease is too small even for gradients to
// confirm: it is below the square of the precision.
func (r *roundingFloor) hides(predicted float64) bool {
	return !(predicted > 0x1p-112*math.Abs(r.lowest))
}

// reached hears of each accepted point, and tells whether progress has ceased.
func (r *roundingFloor) reached(at *smoothPoint) bool {
	r.idleSteps++
	if size := kernel.Norm(at.g); at.f < r.lowest || size < r.leastGradient {
		r.lowest, r.leastGradient, r.idleSteps = min(r.lowest, at.f), size, 0
	}
	return r.idleSteps >= maxIdleSteps
}
