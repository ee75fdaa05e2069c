package solvers

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
)

// A curvatureMatrix holds the second derivatives B at one point.
type curvatureMatrix struct {
	kernel.Matrix
	dense *mat.Dense // the same entries
	run   *Run
	kind  Curvature
}

func newCurvatureMatrix(run *Run, kind Curvature) curvatureMatrix {
	b := kernel.NewMatrix(run.Dim(), run.Dim())
	return curvatureMatrix{b, linalg.ToDense(b), run, kind}
}

// evaluate finds B at x. Where that is not finite, B is 0, and so the model linear.
func (b curvatureMatrix) evaluate(x []float64) {
	b.run.Curvature(b.kind, b.dense, x)
	if !kernel.Finite(b.Data) {
		b.Zero()
	}
}

// decrease returns −gᵀp − ½pᵀBp, and leaves B·p in work.
func (b curvatureMatrix) decrease(g, p, work []float64) float64 {
	kernel.MatVec(work, kernel.Assign, b.Matrix, p)
	return math.FMA(-0.5, kernel.Dot(p, work), -kernel.Dot(g, p))
}

// A definiteFactor is the Cholesky factor of B + τI, for a τ ≥ 0 that is within
// a small factor of the least that makes it safely positive definite (Nocedal
// and Wright 2006, algorithm 3.3). The search for τ starts a little below the
// last one, as in Wächter and Biegler (2006), so that it can also fade away.
type definiteFactor struct {
	r     kernel.Matrix
	shift float64 // the last τ above 0
}

// newtonStep stores −(B + τI)⁻¹g in p. It returns false if B is 0 or too large
// to factor.
func (f *definiteFactor) newtonStep(p []float64, b kernel.Matrix, g []float64) bool {
	if !f.factor(b, 0) {
		size := kernel.MaxAbs(b.Data)
		shift := max(0.25*f.shift, 0x1p-50*size)
		if f.shift == 0 {
			shift = 1e-3 * size
		}
		for ; !f.factor(b, shift); shift *= 4 {
			if shift == 0 || !finite(shift) {
				return false
			}
		}
		f.shift = shift
	}
	kernel.Scale(p, -1, g)
	linalg.SolveCholesky(f.r, p)
	return true
}

// factor also refuses a pivot that is no larger than its own rounding error.
func (f *definiteFactor) factor(b kernel.Matrix, shift float64) bool {
	if linalg.Cholesky(f.r, b, shift) >= 0 {
		return false
	}
	for i := range b.Rows {
		if root := f.r.At(i, i); root*root <= machineEpsilon*float64(b.Rows)*b.At(i, i) {
			return false
		}
	}
	return true
}
