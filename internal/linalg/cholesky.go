package linalg

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

// Cholesky stores in r the factor R of A + shift·I = RᵀR, and returns −1. It
// reads the upper triangle of a, which may be r itself.
//
// If the matrix is not positive definite, or not finite, it returns the first
// k whose pivot is not a positive number. The rows above k are then complete,
// and r(k,k) holds that pivot. So with u = (−R₁⁻¹c, 1, 0, …), where R₁ is the
// leading k × k block and c the column beside it, uᵀ(A + shift·I)u = r(k,k).
func Cholesky(r, a kernel.Matrix, shift float64) (failed int) {
	for i := range r.Rows {
		row := r.Row(i)[i:]
		copy(row, a.Row(i)[i:])
		row[0] += shift
	}
	return choleskyRows(r, 0, r.Rows)
}

// SolveCholesky replaces x with (RᵀR)⁻¹x.
func SolveCholesky(r kernel.Matrix, x []float64) {
	SolveUpperT(r, x)
	SolveUpper(r, x)
}

// choleskyLeaf is the number of rows that are finished one by one.
const choleskyLeaf = 12

// choleskyRows finishes the rows from ≤ i < to, from which those above have
// been eliminated. Halving the range leaves nearly all the work to products.
func choleskyRows(r kernel.Matrix, from, to int) (failed int) {
	if to-from <= choleskyLeaf {
		return choleskyRowByRow(r, from, to)
	}
	done := ((to-from)/choleskyLeaf + 1) / 2 * choleskyLeaf
	middle := from + done
	if failed := choleskyRows(r, from, middle); failed >= 0 {
		return failed
	}
	rest, right := to-middle, r.Cols-to
	above := r.View(from, middle, done, rest)
	kernel.MulAtA(r.View(middle, middle, rest, rest), kernel.Minus, above)
	if right > 0 {
		kernel.MulAtB(r.View(middle, to, rest, right), kernel.Minus, above, r.View(from, to, done, right))
	}
	return choleskyRows(r, middle, to)
}

func choleskyRowByRow(r kernel.Matrix, from, to int) (failed int) {
	var column [choleskyLeaf]float64
	for i := from; i < to; i++ {
		clear(r.Row(i)[:i])
		row := r.Row(i)[i:]
		if i > from {
			for k := from; k < i; k++ {
				column[k-from] = r.At(k, i)
			}
			kernel.VecMat(row, kernel.Minus, column[:i-from], r.View(from, i, i-from, len(row)))
		}
		if !(row[0] > 0 && row[0] <= math.MaxFloat64) {
			return i
		}
		root := math.Sqrt(row[0])
		kernel.Scale(row, 1/root, row)
		row[0] = root
	}
	return -1
}
