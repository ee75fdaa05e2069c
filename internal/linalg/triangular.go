package linalg

import "github.com/gradus/gradus/internal/kernel"

// SolveUpper replaces x with R⁻¹x, where R is the leading len(x) × len(x) block
// of the upper triangle of r.
func SolveUpper(r kernel.Matrix, x []float64) {
	for i := len(x) - 1; i >= 0; i-- {
		row := r.Data[i*r.Stride:][i:len(x)]
		x[i] = (x[i] - kernel.Dot(row[1:], x[i+1:])) / row[0]
	}
}

// SolveUpperT replaces x with R⁻ᵀx, with R as in [SolveUpper].
func SolveUpperT(r kernel.Matrix, x []float64) {
	for i := range x {
		row := r.Data[i*r.Stride:][i:len(x)]
		x[i] /= row[0]
		kernel.Axpy(x[i+1:], -x[i], row[1:])
	}
}
