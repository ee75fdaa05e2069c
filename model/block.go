package model

import (
	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/model/activation"
	"github.com/gradus/gradus/model/dataset"
)

// A block carries some rows through the network. Each thread has one. Its matrices
// have a column for each row and no gaps, so that a kernel can run over all of Data.
type block struct {
	*architecture
	*job
	arena

	first, n int           // the rows are first, …, first+n−1 of the job's
	x        kernel.Matrix // their dense inputs, n × inputs, if the first layer reads by rows
	// a[l] holds level l. a[0] has no Data until the inputs are transposed into it.
	a      []kernel.Matrix
	tables []activation.Table // tables[l] holds the sums and outputs of layer l
	delta  []kernel.Matrix    // delta[l] is ∂ℓ/∂z for the sums z of layer l
	// lossCurvature is the diagonal of ∂²ℓ/∂z² at the outputs, or for softmax the
	// probabilities, which determine the whole matrix.
	lossCurvature kernel.Matrix
	tangent       []kernel.Matrix // tangent[l] is the derivative of layer l's sums along the job's v
	transposed    kernel.Matrix   // see transpose

	sum []float64 // where the block adds its share of the job's total
	// update is Assign where sum has not been cleared; see job.overwrites.
	update kernel.Update
	jt     mat.Dense // a block of the Jacobian, as it is handed out

	buffers struct {
		levels                          []levelBuffers
		x, y, transposed                []float64
		curvature, spare, line, third   []float64
		partial, pairs, patch, jacobian []float64
	}
}

type levelBuffers struct{ a, delta, second, tangent, moved, columns, coupling []float64 }

func newBlock(a *architecture, j *job) *block {
	levels := len(a.layers) + 1
	matrices := make([]kernel.Matrix, 3*levels)
	b := &block{architecture: a, job: j, a: matrices[:levels], delta: matrices[levels : 2*levels], tangent: matrices[2*levels:]}
	b.tables = make([]activation.Table, len(a.layers))
	b.buffers.levels = make([]levelBuffers, levels)
	return b
}

// A job is one sweep over some rows.
type job struct {
	visit func(*block) float64 // is given each block after the forward pass, and returns its loss
	rows  *dataset.Rows
	list  []int32   // the rows to visit; nil for all
	w     []float64 // the weights of every layer
	span            // the layers that derivatives are taken for
	scale float64   // multiplies every derivative
	total []float64 // receives the sum of the blocks' shares
	// overwrites tells that visit updates each entry of its sum exactly once. A chunk's
	// first block then assigns the sum rather than clearing it, which for a small
	// batch saves up to a tenth of the time.
	overwrites bool

	out         []float64                        // receives results that belong to single rows
	receive     func(jt *mat.Dense, r []float64) // is given the Jacobian
	v           []float64                        // the direction of a curvature product
	exact       bool                             // the Hessian rather than the Gauss-Newton matrix
	deltas      []float64                        // unless nil, holds the hidden layers' delta for a curvature product
	deltasKnown bool                             // it does so already
	terms       []term                           // the layout of the curvature matrix within total
}

// A span is the layers from, …, to−1, whose weights are those from low to high−1.
type span struct{ from, to, low, high int }

// part views layer l's share of v, which has an entry for each weight of the span.
func (b *block) part(v []float64, l int) kernel.Matrix {
	layer := &b.layers[l]
	return kernel.Shape(v[layer.offset-b.low:], layer.fan(), layer.units)
}

// units returns a matrix with a row for each unit of layer l.
func (b *block) units(buffer *[]float64, l int) kernel.Matrix {
	return b.matrix(buffer, b.layers[l].units, b.n)
}

// bindUnits makes m such a matrix.
func (b *block) bindUnits(m *kernel.Matrix, buffer *[]float64, l int) {
	m.Reshape(b.grow(buffer, b.layers[l].units*b.n), b.layers[l].units, b.n)
}

// bindDelta gives delta[l] its memory.
func (b *block) bindDelta(l int) { b.bindUnits(&b.delta[l], &b.buffers.levels[l].delta, l) }

// outputs returns the outputs of layer l: level l+1 without its row of ones.
func (b *block) outputs(l int) kernel.Matrix {
	return kernel.Shape(b.a[l+1].Data, b.layers[l].units, b.n)
}

// bindLevel gives level l its memory, of levels[l].stored numbers for each row.
func (b *block) bindLevel(l int, memory []float64) {
	b.a[l].Reshape(memory, b.levels[l].values, b.n)
	if l == 0 {
		return
	}
	below, t := &b.layers[l-1], &b.tables[l-1]
	size := below.units * b.n
	t.Z, t.F = memory[:size], memory[:size]
	if !below.f.InPlace() {
		kept := memory[len(b.a[l].Data):]
		t.Z, t.D1 = kept[:size], kept[size:2*size]
		t.D2, t.D3 = b.grow(&b.buffers.levels[l-1].second, size), b.grow(&b.buffers.third, size)
	}
}

// fillLevel computes a[l], which has its memory, from the level below.
func (b *block) fillLevel(l int) {
	if l == 0 {
		b.transposeInputs()
	} else {
		below, t := &b.layers[l-1], &b.tables[l-1]
		b.weightedSums(kernel.Shape(t.Z, below.units, b.n), l-1, below.matrix(b.w))
		if !below.f.IsLinear() {
			below.f.Forward(t)
		}
	}
	if l < len(b.layers) && b.layers[l].bias {
		kernel.Fill(b.a[l].Row(b.layers[l].inputs), 1)
	}
}

// weightedSums sets z = wᵀ·a[l].
func (b *block) weightedSums(z kernel.Matrix, l int, w kernel.Matrix) {
	switch {
	case l == 0 && b.byRows():
		b.weightedSumsByRows(z, w)
	case b.n == 1: // the same bits as MulAtB, vectorised across the units
		kernel.VecMat(z.Data, kernel.Assign, b.a[l].Data, w)
	default:
		kernel.MulAtB(z, kernel.Assign, w, b.a[l])
	}
}

// mulFirst multiplies d by f′ of layer l, for its units from the given one on.
func (b *block) mulFirst(d []float64, l, unit int) {
	if f := &b.layers[l].f; !f.IsLinear() {
		f.MulFirst(d, &b.tables[l], unit*b.n)
	}
}

// mulSecond multiplies d by f″·∂ℓ/∂f in the same way. It needs the Hessian's delta[l].
func (b *block) mulSecond(d []float64, l, unit int) {
	b.layers[l].f.MulSecond(d, &b.tables[l], b.delta[l].Data, unit*b.n)
}

// addSecond adds f″·∂ℓ/∂f to d in the same way.
func (b *block) addSecond(d []float64, l, unit int) {
	term := b.grow(&b.buffers.spare, len(d))
	kernel.Fill(term, 1)
	b.mulSecond(term, l, unit)
	kernel.Add(d, d, term)
}

// finishDelta turns delta[l] from ∂ℓ/∂f into ∂ℓ/∂z.
func (b *block) finishDelta(l int) {
	if b.exact {
		b.layers[l].f.PrepareSecond(&b.tables[l], b.delta[l].Data)
	}
	b.mulFirst(b.delta[l].Data, l, 0)
}

// backPropagate turns derivatives by the sums of layer l into those by the sums of
// the first dst.Rows units of the layer below.
func (b *block) backPropagate(dst kernel.Matrix, l int, d kernel.Matrix) {
	weights := kernel.Shape(b.w[b.layers[l].offset:], dst.Rows, d.Rows)
	kernel.MulAB(dst, kernel.Assign, weights, d)
	b.mulFirst(dst.Data, l-1, 0)
}

// backward fills delta from the top layer's down to that of the span's first.
func (b *block) backward() {
	for l := len(b.layers) - 1; l > b.from; l-- {
		b.bindDelta(l - 1)
		kernel.MulAB(b.delta[l-1], kernel.Assign, b.layers[l].weights(b.w), b.delta[l])
		b.finishDelta(l - 1)
	}
}

// addGradient adds the block's gradient to its sum, and returns its loss.
func (b *block) addGradient() float64 {
	loss := b.evaluateLoss(firstOrder)
	b.addWeightGradients()
	return loss
}

// addWeightGradients is back-propagation, from the top layer's delta.
func (b *block) addWeightGradients() {
	b.backward()
	for l := b.from; l < b.to; l++ {
		b.accumulate(b.part(b.sum, l), l, b.delta[l])
	}
}

// accumulate adds a[l]·dᵀ to g.
func (b *block) accumulate(g kernel.Matrix, l int, d kernel.Matrix) {
	if l == 0 && (b.rows.Sparse != nil || b.a[0].Data == nil) {
		b.accumulateRows(g, d)
		return
	}
	b.addProduct(g, b.a[l], d)
}

// addProduct adds a·dᵀ to g. Unless g is narrow, it pays to transpose d for the
// faster kernel.
func (b *block) addProduct(g, a, d kernel.Matrix) {
	if min(g.Rows, g.Cols) < 8 && b.n >= 16 {
		kernel.MulABt(g, b.update, a, d)
		return
	}
	b.transpose(d)
	kernel.MulAB(g, b.update, a, b.transposed)
}

// transpose sets transposed to dᵀ.
func (b *block) transpose(d kernel.Matrix) {
	if b.n == 1 && d.Stride == 1 {
		b.transposed.Reshape(d.Data, 1, d.Rows)
		return
	}
	b.bindTransposed(d.Rows)
	kernel.Transpose(b.transposed, d)
}

// bindTransposed makes transposed a padded n × cols matrix.
func (b *block) bindTransposed(cols int) {
	stride := linalg.PaddedStride(cols)
	b.transposed.Reshape(b.grow(&b.buffers.transposed, b.n*stride), b.n, stride)
	b.transposed.Cols = cols
}

// mulRows multiplies each row of a by x, entry by entry, into dst.
func mulRows(dst, a kernel.Matrix, x []float64) {
	for i := range a.Rows {
		kernel.Mul(dst.Row(i), a.Row(i), x)
	}
}
