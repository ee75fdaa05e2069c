package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

func init() {
	Register(Method{
		Name: "cauchy", Family: TrustRegionFamily,
		Summary: "Steps to the model's minimum along the gradient; as slow as gd, and the baseline of its family.",
		Source:  "Nocedal and Wright 2006, Numerical Optimization, algorithm 4.2",
		New:     func() Solver { return &Cauchy{} },
	})
}

// Cauchy is the trust-region method that steps to the Cauchy point. It takes
// one curvature product at each iterate.
type Cauchy struct{ TrustRegion }

// Demands implements [Demanding].
func (m *Cauchy) Demands(p Problem) (Demands, error) { return m.demands(p, 0, 2) }

// Solve implements [Solver].
func (m *Cauchy) Solve(run *Run, x []float64) (Exit, error) {
	return m.solve(run, x, newCauchyPoint(len(x), func(bv, v, x []float64) { run.CurvatureProduct(m.Curvature, bv, v, x) }))
}

// A cauchyPoint is the model along the unit vector u = −g/‖g‖.
type cauchyPoint struct {
	multiply         func(bv, v, x []float64)
	u, bu            []float64
	slope, curvature float64 // ‖g‖ and uᵀBu
}

func newCauchyPoint(n int, multiply func(bv, v, x []float64)) *cauchyPoint {
	return &cauchyPoint{multiply: multiply, u: make([]float64, n), bu: make([]float64, n)}
}

// cauchyPoint returns one that multiplies by the matrix as last evaluated.
func (b curvatureMatrix) cauchyPoint() *cauchyPoint {
	return newCauchyPoint(b.Rows, func(bv, v, _ []float64) { kernel.MatVec(bv, kernel.Assign, b.Matrix, v) })
}

func (c *cauchyPoint) moveTo(at *smoothPoint) {
	c.slope, c.curvature = kernel.Norm(at.g), 0
	if c.slope == 0 {
		return
	}
	kernel.Scale(c.u, -1/c.slope, at.g)
	c.multiply(c.bu, c.u, at.x)
	if curvature := kernel.Dot(c.u, c.bu); finite(curvature) {
		c.curvature = curvature
	}
}

func (c *cauchyPoint) step(p []float64, radius float64) (decrease float64, limited bool) {
	length := radius
	if c.curvature > 0 {
		length = min(radius, c.slope/c.curvature)
	}
	kernel.Scale(p, length, c.u)
	return length * math.FMA(-0.5*length, c.curvature, c.slope), length == radius
}
