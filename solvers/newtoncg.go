package solvers

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/linesearch"
	"github.com/gradus/gradus/solvers/smooth"
	"github.com/gradus/gradus/solvers/trustregion"
)

func init() {
	register(Method{
		Name: "newton-cg", Family: FullGradientFamily,
		Summary: "Newton's method from curvature products alone, with a line search; for many weights and high accuracy.",
		Aliases: []Alias{{Name: "truncated-newton"}, {Name: "hessian-free"}},
		Source:  "Nocedal and Wright 2006, Numerical Optimization, algorithm 7.1",
		New:     func() Solver { return &NewtonCG{} },
	})
}

// NewtonCG is the truncated Newton method: conjugate gradients solve B·p = −g
// roughly, and stop early at a direction of negative curvature.
type NewtonCG struct {
	Curvature Curvature `key:"curvature" default:"exact" choices:"exact|gauss-newton" help:"The matrix of second derivatives."`
	LineSearch
	XTol float64 `key:"xtol,off" range:"(0,inf)" help:"Stop when a step moves the weights by at most this on average."`
	GTol float64 `key:"gtol,off" range:"(0,inf)" help:"Stop when the gradient's largest entry is at most this."`
}

// HasTolerance implements [SelfStopping].
func (m *NewtonCG) HasTolerance() bool { return m.XTol > 0 || m.GTol > 0 }

// Demands implements [Demanding].
func (m *NewtonCG) Demands(p Problem) (Demands, error) {
	return Demands{Needs: NeedGradient | m.Curvature.Need(), Bytes: smooth.WorkBytes(p, 0, linesearch.Vectors+trustregion.TruncatedCGVectors)}, nil
}

// Solve implements [Solver].
func (m *NewtonCG) Solve(run *Run, x []float64) (Exit, error) {
	inner := trustregion.NewTruncatedCG(run, m.Curvature)
	direction := func(p []float64, at *linesearch.State) float64 {
		inner.MoveTo(at.Point)
		if decrease, _ := inner.Step(p, math.Inf(1)); !(decrease > 0) {
			return at.Steepest(p)
		}
		return at.UnitStep(p)
	}
	settled := func(at *linesearch.State) Exit {
		if m.XTol > 0 && kernel.OneNorm(at.S) <= m.XTol*float64(len(x)) {
			return XTolMet
		}
		return Stopped
	}
	return linesearch.Descent{Search: m.LineSearch, Direction: direction, Gtol: m.GTol, Settled: settled}.Solve(run, x)
}
