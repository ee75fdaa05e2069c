package linesearch

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/smooth"
)

// A Descent is a method made of a direction and a line search.
type Descent struct {
	Search LineSearch
	// Direction replaces the last direction in p with the next, and returns the step to try first.
	Direction func(p []float64, at *State) (step float64)
	// Remembers tells that the direction draws on earlier steps, so that after a
	// failed search it is worth asking again, with at.Fresh set.
	Remembers bool

	// Gtol, unless 0, ends the descent when no entry of the gradient exceeds it.
	Gtol float64
	// Settled, unless nil, applies the method's other tolerances after each
	// step. It returns Stopped to go on.
	Settled func(at *State) driver.Exit
	// Gradient, unless nil, stands in for Run.Gradient. Its latest call before
	// each direction was at that direction's point.
	Gradient func(g, x []float64)
}

// A State is the current point and the step that led to it.
type State struct {
	*smooth.Point
	// Fresh tells that there is no step to learn from: this is the start, or the
	// last direction led nowhere.
	Fresh    bool
	S, Y     []float64 // the changes of x and of the gradient; a direction may overwrite or replace them
	Step     float64   // s = step·p
	Decrease float64   // of f
}

// NewState returns the state at the start of a descent.
func NewState(at *smooth.Point) *State {
	n := len(at.X)
	// With this decrease, the first step down the gradient has length 1.
	return &State{Point: at, Fresh: true, S: make([]float64, n), Y: make([]float64, n), Decrease: 0.5 * kernel.Norm(at.G)}
}

// MoveTo swaps the current point with next.
func (at *State) MoveTo(next *smooth.Point) {
	kernel.Sub(at.S, next.X, at.X)
	kernel.Sub(at.Y, next.G, at.G)
	*at.Point, *next = *next, *at.Point
	at.Fresh = false
}

// LikelyStep returns a first step for a direction with no natural length: the
// minimum of a parabola that falls as far as the last step did (Nocedal and
// Wright 2006, equation 3.60).
func (at *State) LikelyStep(p []float64) float64 {
	return -2 * at.Decrease / kernel.Dot(at.G, p)
}

// CautiousStep is LikelyStep, but at most ten times the last step. After a step that
// gained much, the likely one can be far too long.
func (at *State) CautiousStep(p []float64) float64 { return min(at.LikelyStep(p), 10*at.Step) }

// UnitStep returns the first step along a Newton direction. That is 1, unless
// vanishing curvature, as of a saturated unit or a straight loss, has made p so
// long that a search would not find its way back. If what is within reach of such
// a p promises little, −g replaces it.
func (at *State) UnitStep(p []float64) float64 {
	const reach = 1e8 // times the size of x
	step := reach * max(1, kernel.MaxAbs(at.X)) / kernel.MaxAbs(p)
	if step >= 1 || -step*kernel.Dot(at.G, p) > math.Abs(at.F) {
		return min(step, 1)
	}
	return at.Steepest(p)
}

// Steepest is the direction −g.
func (at *State) Steepest(p []float64) (step float64) {
	kernel.Scale(p, -1, at.G)
	return at.LikelyStep(p)
}

// Vectors is how many vectors the loop holds.
const Vectors = 7

// Solve descends from x, as a solver does.
func (d Descent) Solve(run *driver.Run, x []float64) (driver.Exit, error) {
	line := NewLine(run)
	line.gradient = d.Gradient
	copy(line.From.X, x)
	line.Evaluate(&line.From)
	line.Floor = smooth.NewRoundingFloor(line.From.F)
	at := NewState(&line.From)
	for !smooth.MeetsGTol(at.G, d.Gtol) {
		step := d.Direction(line.P, at)
		line.Slope = kernel.Dot(at.G, line.P)
		trial, found := d.Search.search(line, step)
		if !found {
			if at.Fresh || !d.Remembers {
				return driver.NoStep, nil
			}
			// The last decrease may be too small a guide for the next step to move at all.
			at.Fresh, at.Decrease = true, max(at.Decrease, smooth.ValueNoise*math.Abs(at.F))
			continue
		}
		at.MoveTo(&line.To)
		at.Step, at.Decrease = trial.Step, -trial.rise
		if !run.Accept(at.X) {
			return driver.Stopped, nil
		}
		if d.Settled != nil {
			if exit := d.Settled(at); exit != driver.Stopped {
				return exit, nil
			}
		}
		if line.Floor.Reached(at.Point) {
			return driver.NoStep, nil
		}
	}
	return driver.GTolMet, nil
}

// SecantCurvature returns sᵀy for the last step of a quasi-Newton method, which
// must be positive for the update. The rules that do not look at slopes leave
// that open, so y is first moved towards the model's own B·s until sᵀy is a
// fifth of sᵀBs (Powell's damping; Nocedal and Wright 2006, procedure 18.2).
// The new y is kept·y + (1 − kept)·B·s.
func (at *State) SecantCurvature(rule StepRule) (sy, kept float64) {
	sy = kernel.Dot(at.S, at.Y)
	if rule != Armijo && rule != Goldstein {
		return sy, 1
	}
	// The step was −α·B⁻¹(g − y), so B·s = α(y − g).
	sBs := float64(at.Step * (sy - kernel.Dot(at.S, at.G)))
	if sy >= 0.2*sBs {
		return sy, 1
	}
	kept = 0.8 * sBs / (sBs - sy)
	model := float64((1 - kept) * at.Step)
	kernel.Combine(at.Y, kept+model, at.Y, -model, at.G)
	return kernel.Dot(at.S, at.Y), kept
}
