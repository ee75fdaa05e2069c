// Package smooth holds what the line-search, trust-region and least-squares methods
// share: a point with its gradient, the limit that rounding sets to a descent, and
// the matrix of second derivatives.
package smooth

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/problem"
)

// Epsilon is the distance from 1 to the next number.
const Epsilon = 0x1p-52

// Finite tells whether v is neither NaN nor infinite.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// WorkBytes returns the memory of so many n × n matrices and n-vectors for p.
func WorkBytes(p problem.Problem, matrices, vectors int) float64 {
	n := float64(p.Dim())
	return 8 * n * math.FMA(float64(matrices), n, float64(vectors))
}

// MeetsGTol tells whether gtol is set, and no entry of g exceeds it.
func MeetsGTol(g []float64, gtol float64) bool { return gtol > 0 && kernel.MaxAbs(g) <= gtol }
