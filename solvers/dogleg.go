package solvers

import "github.com/gradus/gradus/internal/kernel"

func init() {
	Register(Method{
		Name: "dogleg", Family: TrustRegionFamily,
		Summary: "Follows the path from the Cauchy point to the Newton point; cheap steps where the curvature is well conditioned.",
		Source:  "Powell 1970; Nocedal and Wright 2006, Numerical Optimization, section 4.1",
		New:     func() Solver { return &Dogleg{} },
	})
}

// Dogleg is Powell's trust-region method. Where the curvature B is not positive
// definite, the Newton point is that of [Newton]'s B + τI, and no step is worse
// in the model than the Cauchy point. It holds two n × n matrices.
type Dogleg struct{ TrustRegion }

// Demands implements [Demanding].
func (m *Dogleg) Demands(p Problem) (Demands, error) { return m.demands(p, 2, 5) }

// Solve implements [Solver].
func (m *Dogleg) Solve(run *Run, x []float64) (Exit, error) {
	return m.solve(run, x, newDoglegPath(run, m.Curvature))
}

type doglegPath struct {
	b      curvatureMatrix
	factor definiteFactor
	cauchy *cauchyPoint
	g      []float64

	newton, leg, work []float64
	// The Newton point is found only once the Cauchy point lies inside the ball.
	sought, found bool
}

func newDoglegPath(run *Run, kind Curvature) *doglegPath {
	n, b := run.Dim(), newCurvatureMatrix(run, kind)
	return &doglegPath{b: b, factor: definiteFactor{r: kernel.NewMatrix(n, n)},
		cauchy: b.cauchyPoint(),
		newton: make([]float64, n), leg: make([]float64, n), work: make([]float64, n)}
}

func (d *doglegPath) moveTo(at *smoothPoint) {
	d.b.evaluate(at.x)
	d.cauchy.moveTo(at)
	d.g, d.sought = at.g, false
}

func (d *doglegPath) step(p []float64, radius float64) (decrease float64, limited bool) {
	least, limited := d.cauchy.step(p, radius)
	if limited {
		return least, true
	}
	if !d.sought {
		d.sought, d.found = true, d.factor.newtonStep(d.newton, d.b.Matrix, d.g)
	}
	if !d.found {
		return least, false
	}
	end := d.newton
	if limited = kernel.Norm(d.newton) > radius; limited {
		kernel.Sub(d.leg, d.newton, p)
		_, forth := boundarySteps(p, d.leg, radius)
		kernel.AddScaled(d.leg, p, forth, d.leg)
		end = d.leg
	}
	if decrease = d.b.decrease(d.g, end, d.work); !(decrease >= least) {
		return least, false
	}
	copy(p, end)
	return decrease, limited
}
