package equation

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/formula"
)

// A piece is the points of a region that go through the network together: n from
// first on, or if rows is not nil those rows of the point set.
type piece struct {
	*region
	first, n int
	rows     []int32
}

// A span is the layers from, …, to−1, whose weights are those from low to high−1.
type span struct{ from, to, low, high int }

// A block carries a piece through the network. Each thread has one.
type block struct {
	layers []model.Layer
	piece
	w []float64 // the weights of every layer

	passes  [2]pass     // one for each side
	results [][]float64 // of the operator's program
	frame   formula.Frame
	inputs  [][]float64

	delta, below                   jet // derivatives by the sums of a layer, and of the one below
	gathered, transposed, partial  []float64
	multipliers, tangent, products []float64
}

// A pass holds what a block has computed at the points of one side.
type pass struct {
	levels     []jet // level l is what layer l reads, and the last is the outputs
	activators []activator
}

func newBlock(layers []model.Layer) *block {
	b := &block{layers: layers}
	for side := range b.passes {
		p := &b.passes[side]
		p.levels = make([]jet, len(layers)+1)
		for _, layer := range layers {
			p.activators = append(p.activators, newActivator(layer.F))
		}
	}
	return b
}

// evaluate computes the results at a piece's points.
func (b *block) evaluate(p piece, w []float64) {
	b.piece, b.w = p, w
	known := b.knownValues()
	for side := range b.sides {
		features := &b.passes[side].levels[0]
		features.resize(len(b.all), b.features, b.n)
		for c := range b.all {
			kernel.Copy(features.channel(c), known.View((side*len(b.all)+c)*b.features, 0, b.features, b.n))
		}
		b.forward(&b.passes[side])
	}
	b.inputs = b.inputs[:0]
	for _, s := range b.sources {
		if s.known != none {
			b.inputs = append(b.inputs, known.Row(s.known))
		} else {
			b.inputs = append(b.inputs, b.passes[s.side].levels[len(b.layers)].row(s.channel, s.output))
		}
	}
	b.results = b.program.Run(&b.frame, b.n, b.inputs)
}

// knownValues returns the piece's columns of the region's, which are copied only if scattered.
func (b *block) knownValues() kernel.Matrix {
	if b.rows == nil {
		return b.known.View(0, b.first, b.known.Rows, b.n)
	}
	b.gathered = sized(b.gathered, b.known.Rows*b.n)
	for k := range b.known.Rows {
		all := b.known.Row(k)
		for i, row := range b.rows {
			b.gathered[k*b.n+i] = all[int(row)-b.firstRow]
		}
	}
	return kernel.Shape(b.gathered, b.known.Rows, b.n)
}

// operand returns what layer l reads of a channel. The biases' ones have no derivatives.
func (b *block) operand(p *pass, l, c int) kernel.Matrix {
	level := &p.levels[l]
	if c == 0 && b.layers[l].Biases > 0 {
		return kernel.Shape(level.data, level.units+1, b.n)
	}
	return level.channel(c)
}

// matrix views the first rows of layer l's part of v, which starts at weight low.
func (b *block) matrix(v []float64, low, l, rows int) kernel.Matrix {
	return kernel.Shape(v[b.layers[l].Offset-low:], rows, b.layers[l].Cols)
}

func (b *block) forward(p *pass) {
	for l := range b.layers {
		in, out := &p.levels[l], &p.levels[l+1]
		kernel.Fill(in.row(0, in.units), 1)
		out.resize(len(b.all), b.layers[l].Cols, b.n)
		sums := p.activators[l].sumsFor(out, &b.channels)
		for c := range b.all {
			a := b.operand(p, l, c)
			kernel.MulAtB(sums.channel(c), kernel.Assign, b.matrix(b.w, 0, l, a.Rows), a)
		}
		p.activators[l].forward(out, &b.channels)
	}
}

// backward differentiates Σ mᵣ·r over the residuals from first on, each with a row of the
// multipliers m. For each side, channel and layer of the span, it gives visit the
// layer's inputs a and the derivatives δ by its sums. The derivative by the weight from
// input i to unit j is the sum of aᵢδⱼ over these calls.
func (b *block) backward(s span, first int, m kernel.Matrix, visit func(l int, a, delta kernel.Matrix)) {
	for side := range b.sides {
		p, top := &b.passes[side], len(b.layers)-1
		b.delta.resize(len(b.all), b.layers[top].Cols, b.n)
		clear(b.delta.data)
		for r := range m.Rows {
			for _, slope := range b.slopes[first+r] {
				if slope.side == side {
					kernel.MulAdd(b.delta.row(slope.channel, slope.output), m.Row(r), b.results[slope.result])
				}
			}
		}
		for l := top; l >= s.from; l-- {
			p.activators[l].backward(&b.delta, &p.levels[l+1], &b.channels)
			b.below.resize(len(b.all), b.layers[l].Rows, b.n)
			for c := range b.all {
				if l < s.to {
					visit(l, b.operand(p, l, c), b.delta.channel(c))
				}
				if l > s.from {
					kernel.MulAB(b.below.channel(c), kernel.Assign, b.matrix(b.w, 0, l, b.below.units), b.delta.channel(c))
				}
			}
			b.delta, b.below = b.below, b.delta
		}
	}
}

// newMultipliers returns a matrix with the given rows and a column for each point.
func (b *block) newMultipliers(rows int) kernel.Matrix {
	b.multipliers = sized(b.multipliers, rows*b.n)
	return kernel.Shape(b.multipliers, rows, b.n)
}

// addGradient adds to g that of the piece's terms, times scale.
func (b *block) addGradient(g []float64, s span, scale float64) {
	m := b.newMultipliers(b.residuals())
	for r := range m.Rows {
		kernel.Scale(m.Row(r), scale*b.weight, b.results[r])
	}
	b.addTransposed(g, s, m)
}

// addTransposed adds Jᵀm to g, for the Jacobian J of the piece's residuals.
func (b *block) addTransposed(g []float64, s span, m kernel.Matrix) {
	b.backward(s, 0, m, func(l int, a, delta kernel.Matrix) {
		sum := b.matrix(g, s.low, l, a.Rows)
		if min(sum.Rows, sum.Cols) < 8 { // too narrow for the faster kernel to repay a transpose
			kernel.MulABt(sum, kernel.Plus, a, delta)
			return
		}
		stride := linalg.PaddedStride(delta.Rows)
		b.transposed = sized(b.transposed, b.n*stride)
		transposed := kernel.Matrix{Rows: b.n, Cols: delta.Rows, Stride: stride, Data: b.transposed}
		kernel.Transpose(transposed, delta)
		kernel.MulAB(sum, kernel.Plus, a, transposed)
	})
}

// addGaussNewtonProduct adds JᵀJv, times the terms' weight, to hv. A residual moves along
// v by the sum of δᵀ(Vᵀa), where V is a layer's part of v.
func (b *block) addGaussNewtonProduct(hv, v []float64, s span) {
	weight := b.newMultipliers(1)
	kernel.Fill(weight.Data, b.weight)
	b.products = sized(b.products, b.residuals()*b.n)
	clear(b.products)
	jv := kernel.Shape(b.products, b.residuals(), b.n)
	for r := range jv.Rows {
		b.backward(s, r, weight, func(l int, a, delta kernel.Matrix) {
			b.tangent = sized(b.tangent, len(delta.Data))
			tangent := kernel.Shape(b.tangent, delta.Rows, b.n)
			kernel.MulAtB(tangent, kernel.Assign, b.matrix(v, s.low, l, a.Rows), a)
			for j := range delta.Rows {
				kernel.MulAdd(jv.Row(r), delta.Row(j), tangent.Row(j))
			}
		})
	}
	b.addTransposed(hv, s, jv)
}

// addJacobian adds the transposed Jacobian of residual r, times scale, to jt.
func (b *block) addJacobian(jt kernel.Matrix, s span, r int, scale float64) {
	m := b.newMultipliers(1)
	kernel.Fill(m.Data, scale)
	b.backward(s, r, m, func(l int, a, delta kernel.Matrix) {
		weight := b.layers[l].Offset - s.low
		for i := range a.Rows {
			for j := range delta.Rows {
				kernel.MulAdd(jt.Row(weight), a.Row(i), delta.Row(j))
				weight++
			}
		}
	})
}
