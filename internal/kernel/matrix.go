package kernel

import (
	"github.com/gradus/gradus/internal/machine"
	"github.com/gradus/gradus/internal/parallel"
)

// Matrix is a view of numbers stored by rows: entry (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return Shape(machine.Numbers[float64](rows*cols), rows, cols) }

// Shape views the start of data as a matrix with no gaps between its rows.
func Shape(data []float64, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Reshape is *m = Shape(data, rows, cols). It saves copying a Matrix, which
// takes a noticeable part of the time of a small batch.
func (m *Matrix) Reshape(data []float64, rows, cols int) {
	m.Rows, m.Cols, m.Stride, m.Data = rows, cols, cols, data[:rows*cols]
}

// Row returns row i.
func (m *Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// At returns entry (i, j).
func (m *Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set writes entry (i, j).
func (m *Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// View returns the block of rows × cols entries whose first is (i, j).
func (m Matrix) View(i, j, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[min(i*m.Stride+j, len(m.Data)):]}
}

// Zero clears the matrix.
func (m Matrix) Zero() {
	if m.Stride == m.Cols {
		clear(m.Data[:m.Rows*m.Cols])
		return
	}
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// check panics unless m has the given shape and its data hold it. The assembly
// tests no bounds, so every product starts here.
func (m *Matrix) check(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || rows|cols|m.Stride < 0 ||
		rows > 0 && cols > 0 && (rows-1)*m.Stride+cols > len(m.Data) {
		panic("kernel: a matrix has the wrong shape")
	}
}

// Copy sets dst = a.
func Copy(dst, a Matrix) {
	dst.check(a.Rows, a.Cols)
	for i := range a.Rows {
		copy(dst.Row(i), a.Row(i))
	}
}

// Transpose sets dst = aᵀ. The two must not overlap.
func Transpose(dst, a Matrix) {
	a.check(dst.Cols, dst.Rows)
	dst.check(a.Cols, a.Rows)
	if a.Rows < 4 || a.Cols < 4 {
		transposePortable(&dst, &a)
	} else {
		transpose(&dst, &a)
	}
}

// TransposeRows sets column k of dst to the row of a that rows[k] gives.
func TransposeRows(dst, a Matrix, rows []int32) {
	a.check(a.Rows, dst.Rows)
	dst.check(a.Cols, len(rows))
	for _, row := range rows {
		if uint(row) >= uint(a.Rows) {
			panic("kernel: a row lies outside the matrix")
		}
	}
	if len(rows) < 4 || a.Cols < 4 {
		transposeRowsPortable(&dst, &a, rows)
	} else {
		transposeRows(&dst, &a, rows)
	}
}

// Mirror copies the upper triangle of the square matrix c into the lower.
func Mirror(c Matrix) {
	for from := 0; from < c.Rows; from += mirrorStrip {
		mirrorRows(&c, from)
	}
}

// ParallelMirror is Mirror on at most so many threads. It allocates.
func ParallelMirror(c Matrix, threads int) {
	parallel.ForRows(c.Rows, threads, func(from, to int) {
		for ; from < to; from += mirrorStrip {
			mirrorRows(&c, from)
		}
	})
}

const mirrorStrip = 8

func mirrorRows(c *Matrix, from int) {
	to := min(from+mirrorStrip, c.Rows)
	for i := from; i < to; i++ {
		for j := from; j < i; j++ {
			c.Data[i*c.Stride+j] = c.Data[j*c.Stride+i]
		}
	}
	Transpose(c.View(to, from, c.Rows-to, to-from), c.View(from, to, to-from, c.Rows-to))
}
