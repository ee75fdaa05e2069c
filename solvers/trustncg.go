package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

func init() {
	Register(Method{
		Name: "trust-ncg", Family: TrustRegionFamily,
		Summary: "Minimises the model by conjugate gradients, from curvature products alone; the trust-region method for many weights.",
		Source:  "Steihaug 1983; Nocedal and Wright 2006, Numerical Optimization, algorithm 7.2",
		New:     func() Solver { return &TrustNCG{} },
	})
}

// TrustNCG is the trust-region Newton method of Steihaug and Toint.
type TrustNCG struct{ TrustRegion }

// Demands implements [Demanding].
func (m *TrustNCG) Demands(p Problem) (Demands, error) { return m.demands(p, 0, truncatedCGVectors) }

// Solve implements [Solver].
func (m *TrustNCG) Solve(run *Run, x []float64) (Exit, error) {
	return m.solve(run, x, newTruncatedCG(run, m.Curvature))
}

// A truncatedCG runs conjugate gradients on B·p = −g from p = 0, until the
// residual is below min(½, √‖g‖)·‖g‖, the path leaves the ball, or it meets a
// direction without positive curvature.
type truncatedCG struct {
	run  *Run
	kind Curvature
	at   *smoothPoint

	residual, d, bd, next []float64 // residual = g + B·p, the model's gradient
}

const (
	truncatedCGVectors = 4
	// cgRoundsPerVariable allows for rounding: exact arithmetic would need one.
	cgRoundsPerVariable = 5
)

func newTruncatedCG(run *Run, kind Curvature) *truncatedCG {
	work := kernel.NewMatrix(truncatedCGVectors, run.Dim())
	return &truncatedCG{run: run, kind: kind, residual: work.Row(0), d: work.Row(1), bd: work.Row(2), next: work.Row(3)}
}

func (c *truncatedCG) moveTo(at *smoothPoint) { c.at = at }

// step also takes an infinite radius. It then ends before a direction without
// positive curvature, instead of following it to the boundary.
func (c *truncatedCG) step(p []float64, radius float64) (decrease float64, limited bool) {
	clear(p)
	copy(c.residual, c.at.g)
	kernel.Scale(c.d, -1, c.at.g)
	square := kernel.Dot(c.residual, c.residual)
	enough := min(0.25, math.Sqrt(square)) * square
	for round := 0; round < cgRoundsPerVariable*len(p) && square > enough; round++ {
		c.run.CurvatureProduct(c.kind, c.bd, c.d, c.at.x)
		curvature := kernel.Dot(c.d, c.bd)
		if !finite(curvature) {
			curvature = 0
		}
		alpha := square / curvature
		kernel.AddScaled(c.next, p, alpha, c.d)
		if limited = !(curvature > 0 && kernel.Norm(c.next) < radius); limited {
			if finite(radius) {
				decrease += c.reachBoundary(p, radius, square, curvature)
			}
			break
		}
		copy(p, c.next)
		decrease = math.FMA(0.5*alpha, square, decrease)
		kernel.Axpy(c.residual, alpha, c.bd)
		last := square
		square = kernel.Dot(c.residual, c.residual)
		kernel.Combine(c.d, square/last, c.d, -1, c.residual)
	}
	return decrease, limited
}

// reachBoundary moves p along d to the lower of the two points where that line
// leaves the ball, and returns the model's decrease, t·fall − ½t²·curvature.
func (c *truncatedCG) reachBoundary(p []float64, radius, fall, curvature float64) float64 {
	gain := func(t float64) float64 { return float64(t * math.FMA(-0.5*t, curvature, fall)) }
	back, t := boundarySteps(p, c.d, radius)
	if gain(back) > gain(t) {
		t = back
	}
	kernel.Axpy(p, t, c.d)
	return gain(t)
}
