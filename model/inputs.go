package model

import "github.com/gradus/gradus/internal/kernel"

// load makes the block stand for n of its job's rows, from the first given.
func (b *block) load(first, n int) {
	b.first, b.n, b.a[0] = first, n, kernel.Matrix{}
	if b.rows.Sparse == nil && b.byRows() {
		b.gatherInputs()
	}
}

// row returns the place in the data of the block's row r.
func (b *block) row(r int) int {
	if b.list != nil {
		return int(b.list[b.first+r])
	}
	return b.first + r
}

// gatherInputs sets x to the block's rows, which are copied only if scattered.
func (b *block) gatherInputs() {
	data, cols := b.rows.X, b.rows.Inputs
	if b.list == nil {
		b.x = kernel.Shape(data[b.first*cols:], b.n, cols)
		return
	}
	// Asking for the next rows early overlaps their waits on memory.
	const ahead = 4
	b.x = b.matrix(&b.buffers.x, b.n, cols)
	list := b.list[b.first:][:b.n]
	for r, i := range list {
		if r+ahead < len(list) {
			kernel.Prefetch(data[int(list[r+ahead])*cols:][:cols])
		}
		copy(b.x.Row(r), data[int(i)*cols:])
	}
}

// transposeRows stores the block's rows of data in dst, as the columns of a matrix.
func (b *block) transposeRows(dst, data []float64, cols int) {
	if b.list == nil {
		kernel.Transpose(kernel.Shape(dst, cols, b.n), kernel.Shape(data[b.first*cols:], b.n, cols))
	} else {
		kernel.TransposeRows(kernel.Shape(dst, cols, b.n), kernel.Shape(data, b.rows.N, cols), b.list[b.first:][:b.n])
	}
}

// targets returns what the outputs should be, one output after another. It must not be written to.
func (b *block) targets() []float64 {
	outputs, signed := b.rows.Outputs, b.signed(b.rows)
	if outputs == 1 && b.list == nil && !signed {
		return b.rows.Y[b.first:][:b.n]
	}
	y := b.grow(&b.buffers.y, outputs*b.n)
	b.transposeRows(y, b.rows.Y, outputs)
	if signed {
		kernel.Scale(y, 2, y)
		kernel.Shift(y, -1, y)
	}
	return y
}

// byRows tells whether the first layer reads the inputs where they lie. Sparse
// ones must be, and for a single unit a transpose costs more than the product.
func (b *block) byRows() bool { return b.rows.Sparse != nil || b.layers[0].units == 1 }

// needInputs makes sure of a[0], which a first layer that reads by rows leaves out.
func (b *block) needInputs() {
	if b.from == 0 && b.a[0].Data == nil {
		b.a[0] = b.matrix(&b.buffers.levels[0].a, b.levels[0].values, b.n)
		b.fillLevel(0)
	}
}

func (b *block) transposeInputs() {
	if b.rows.Sparse == nil {
		b.transposeRows(b.a[0].Data, b.rows.X, b.rows.Inputs)
		return
	}
	a := kernel.Shape(b.a[0].Data, b.rows.Inputs, b.n)
	clear(a.Data)
	for r := range b.n {
		columns, values := b.rows.Sparse.Row(b.row(r))
		for k, i := range columns {
			a.Set(int(i), r, values[k])
		}
	}
}

// weightedSumsByRows is weightedSums for a first layer that reads by rows.
func (b *block) weightedSumsByRows(z, w kernel.Matrix) {
	inputs := b.rows.Inputs
	switch {
	case b.rows.Sparse == nil:
		kernel.MatVec(z.Data, kernel.Assign, b.x, w.Data[:inputs])
	case z.Rows == 1:
		for r := range b.n {
			columns, values := b.rows.Sparse.Row(b.row(r))
			z.Data[r] = sparseDot(columns, values, w.Data)
		}
	default:
		b.bindTransposed(z.Rows)
		for r := range b.n {
			columns, values := b.rows.Sparse.Row(b.row(r))
			kernel.SparseVecMat(b.transposed.Row(r), columns, values, w)
		}
		kernel.Transpose(z, b.transposed)
	}
	if b.layers[0].bias {
		for j, bias := range w.Row(inputs) {
			kernel.Shift(z.Row(j), bias, z.Row(j))
		}
	}
}

// accumulateRows is accumulate for a first layer that reads by rows.
func (b *block) accumulateRows(g, d kernel.Matrix) {
	if b.update == kernel.Assign {
		g.Zero()
	}
	inputs := b.rows.Inputs
	switch {
	case b.rows.Sparse == nil:
		kernel.VecMat(g.Data[:inputs], kernel.Plus, d.Data, b.x)
	case d.Rows == 1:
		for r, slope := range d.Data {
			columns, values := b.rows.Sparse.Row(b.row(r))
			sparseAxpy(g.Data, slope, columns, values)
		}
	default:
		b.transpose(d)
		for r := range b.n {
			columns, values := b.rows.Sparse.Row(b.row(r))
			kernel.SparseRankOne(g, columns, values, b.transposed.Row(r))
		}
	}
	if b.layers[0].bias {
		for j := range d.Rows {
			g.Row(inputs)[j] += kernel.Sum(d.Row(j))
		}
	}
}

func sparseDot(columns []int32, values, w []float64) float64 {
	sum := 0.0
	for k, i := range columns {
		sum += float64(values[k] * w[i])
	}
	return sum
}

func sparseAxpy(y []float64, a float64, columns []int32, values []float64) {
	for k, i := range columns {
		y[i] += float64(a * values[k])
	}
}
