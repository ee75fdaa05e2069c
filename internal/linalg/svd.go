package linalg

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

// SVD solves the system [A b], of n × (n+1), by the singular value
// decomposition. The rank is the number of singular values above tolerance
// times the largest.
func (s *LeastNorm) SVD(x []float64, system kernel.Matrix, tolerance float64) (rank int) {
	n := len(x)
	s.load(system)
	// After pivoted QR the rows are graded, and few sweeps are needed (Drmač and Veselić 2008).
	rows := s.triangulate(float64(tolerance * epsilon))
	for i := range rows {
		clear(s.work.Row(i)[:i])
	}
	sigma := s.u[:rows]
	orthogonalize(s.work.View(0, 0, rows, n+1), sigma)

	// Row i is now σᵢvᵢᵀ, beside uᵢᵀb. Those that count become vᵢᵀx = uᵢᵀb/σᵢ.
	cutoff := tolerance * kernel.MaxAbs(sigma)
	for i, value := range sigma {
		if value > cutoff {
			kernel.Scale(s.work.Row(rank), 1/value, s.work.Row(i))
			rank++
		}
	}
	s.work.View(rank, 0, n-rank, n+1).Zero()
	// V belongs to the scaled unknowns, and x is to be shortest in its own.
	s.solveTrapezoid(x, min(rank, s.triangulate(0)))
	return rank
}

const epsilon = 0x1p-52

// orthogonalize rotates pairs of rows of [A b] until those of A are orthogonal,
// and stores their norms, which are A's singular values. This is the one-sided
// Jacobi method (Hestenes 1958).
func orthogonalize(system kernel.Matrix, sigma []float64) {
	const maxSweeps = 60
	n := system.Cols - 1
	settled := float64(epsilon * math.Sqrt(float64(n)))
	for i := range sigma {
		sigma[i] = kernel.Norm(system.Row(i)[:n])
	}
	for sweep, rotated := 0, true; rotated && sweep < maxSweeps; sweep++ {
		rotated = false
		for i := range sigma {
			for j := range i {
				p, q := system.Row(i), system.Row(j)
				product := kernel.Dot(p[:n], q)
				if !(math.Abs(product) > settled*sigma[i]*sigma[j]) {
					continue
				}
				rotate(p, q, (sigma[j]-sigma[i])*(sigma[j]+sigma[i])/(2*product))
				sigma[i], sigma[j], rotated = kernel.Norm(p[:n]), kernel.Norm(q[:n]), true
			}
		}
	}
}

// rotate turns p and q by the smaller angle θ with cot 2θ = cot2, as three
// shears, which need no spare row.
func rotate(p, q []float64, cot2 float64) {
	tan := math.Copysign(1/(math.Abs(cot2)+kernel.Hypot(1, cot2)), cot2)
	secant := kernel.Hypot(1, tan)
	sin, tanHalf := tan/secant, tan/(1+secant)
	kernel.Axpy(p, -tanHalf, q)
	kernel.Axpy(q, sin, p)
	kernel.Axpy(p, -tanHalf, q)
}
