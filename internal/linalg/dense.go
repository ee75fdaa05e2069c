package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
)

// FromDense returns a view that shares the entries of m.
func FromDense(m *mat.Dense) kernel.Matrix {
	raw := m.RawMatrix()
	return kernel.Matrix{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

// PointDense makes dst a view that shares the entries of m, without allocating.
func PointDense(dst *mat.Dense, m kernel.Matrix) {
	raw := dst.RawMatrix()
	raw.Rows, raw.Cols, raw.Stride, raw.Data = m.Rows, m.Cols, m.Stride, m.Data
	dst.SetRawMatrix(raw)
}

// ToDense returns a view that shares the entries of m.
func ToDense(m kernel.Matrix) *mat.Dense {
	dense := new(mat.Dense)
	PointDense(dense, m)
	return dense
}
