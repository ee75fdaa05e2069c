package model

import (
	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/internal/parallel"
	"github.com/gradus/gradus/solvers/problem"
)

// Curvature stores the Hessian or the Gauss-Newton matrix at x in h, and the
// gradient in g.
//
// For the weight from input i to unit j of layer l, and that from input p to
// unit k of layer m ≥ l, the entry is the sum over the rows of aᵢ·aₚ·Sⱼₖ, where
// S = ∂²ℓ/∂zⱼ∂zₖ comes from back-propagating the curvature of the loss (Bishop
// 1992). So no Jacobian is formed, and the outputs are summed over before the
// large product, whose cost does not grow with their number.
func (p *Problem) Curvature(kind problem.Curvature, h *mat.Dense, g, x []float64) {
	if p.terms == nil {
		p.terms = p.layOutTerms()
	}
	packed := p.cache.grow(&p.packed, p.terms[len(p.terms)-1].end())
	j := p.begin((*block).addCurvature, x, packed)
	j.terms, j.exact = p.terms, kind == problem.Exact
	p.evaluate(len(packed)+p.rowWork(), true)
	copy(g, packed[:p.Dim()])
	p.variables.AddPenalty(g, x)

	matrix := linalg.FromDense(h)
	p.unpackTerms(matrix, packed)
	for i, penalty := range p.variables.Penalties() {
		matrix.Row(i)[i] += penalty
	}
}

// unpackTerms fills the whole of h. A large one takes long enough to share between threads.
func (p *Problem) unpackTerms(h kernel.Matrix, packed []float64) {
	const shared = 512 // weights
	if h.Rows >= shared {
		p.shareUnpacking(h, packed, p.availableThreads())
		return
	}
	for k := range p.terms {
		for i := range p.terms[k].lower.fan() {
			p.terms[k].unpack(&h, packed, p.low, i)
		}
	}
	kernel.Mirror(h)
}

func (p *Problem) shareUnpacking(h kernel.Matrix, packed []float64, threads int) {
	for k := range p.terms {
		t := &p.terms[k]
		parallel.For(t.lower.fan(), threads, func(i int) { t.unpack(&h, packed, p.low, i) })
	}
	kernel.ParallelMirror(h, threads)
}

func (b *block) addCurvature() float64 {
	loss := b.evaluateLoss(secondOrder)
	b.addWeightGradients()
	if b.rows.Sparse == nil {
		b.needInputs()
	}
	if b.rankOne() {
		b.backPropagateSensitivity()
	}
	for m := len(b.layers) - 1; m >= b.from; m-- {
		b.addLayerCurvature(m)
		if b.exact && m < b.to {
			b.addCrossTerms(m)
		}
	}
	return loss
}

// rankOne tells that Sⱼₖ = c·uⱼ·uₖ, where c is the loss's curvature and u the
// derivative of the output's sum by a unit's. That holds for the Gauss-Newton
// matrix of a single output.
func (b *block) rankOne() bool { return !b.exact && b.top().units == 1 }

// backPropagateSensitivity leaves u in delta, whose gradient has been added.
func (b *block) backPropagateSensitivity() {
	kernel.Fill(b.delta[len(b.layers)-1].Data, 1)
	b.backward()
}

// rankOneColumn is backPropagateColumn where rankOne holds.
func (b *block) rankOneColumn(m, k, first int) {
	scaled := b.grow(&b.buffers.line, b.n)
	kernel.MulQuadratic(scaled, b.delta[m].Row(k), b.lossCurvature.Data, 0, b.scale, 0)
	for l := b.from; l <= m; l++ {
		t := b.term(l, m)
		rows := t.row(0, k+1) - t.row(0, k)
		column := kernel.Shape(b.buffers.levels[l].columns[(t.row(0, k)-t.row(0, first))*b.n:], rows, b.n)
		mulRows(column, b.delta[l].View(0, 0, rows, b.n), scaled)
	}
}

// pendingRows is about how many rows of S are gathered for one product.
const pendingRows = 512

// addLayerCurvature adds the terms that pair layer m with itself and with those
// below. It works through the columns of S, some units k of layer m at a time.
func (b *block) addLayerCurvature(m int) {
	units, widest := b.layers[m].units, 0
	for l := b.from; l <= m; l++ {
		widest = max(widest, b.layers[l].units)
	}
	group := min(max(pendingRows/widest, 1), units)
	for first := 0; first < units; first += group {
		end := min(first+group, units)
		for l := b.from; l <= m; l++ {
			b.grow(&b.buffers.levels[l].columns, group*b.layers[l].units*b.n)
		}
		for k := first; k < end; k++ {
			if !b.rankOne() {
				b.backPropagateColumn(m, k, first)
			} else if m < b.to {
				b.rankOneColumn(m, k, first)
			}
		}
		for l := b.from; l <= m && m < b.to; l++ {
			t := b.term(l, m)
			top := t.row(0, first)
			b.addTerm(t, top, kernel.Shape(b.buffers.levels[l].columns, t.row(0, end)-top, b.n))
		}
	}
}

// backPropagateColumn computes column k of S for layer m against itself and the layers
// below. It is stored after the columns first, …, k−1.
func (b *block) backPropagateColumn(m, k, first int) {
	// S is symmetric within layer m, so only rows 0 to k are kept. The others are computed
	// only if a layer below needs them, and the next column overwrites them.
	rows := b.layers[m].units
	if m == b.from && m < len(b.layers)-1 {
		rows = k + 1
	}
	column := kernel.Shape(b.buffers.levels[m].columns[(triangle(k)-triangle(first))*b.n:], rows, b.n)
	b.ownColumn(column, m, k)
	for l := m - 1; l >= b.from && (l == m-1 || m < b.to); l-- {
		units := b.layers[l].units
		below := kernel.Shape(b.buffers.levels[l].columns[(k-first)*units*b.n:], units, b.n)
		b.backPropagate(below, l+1, column)
		if l == m-1 {
			kernel.Copy(b.coupling(l).View(0, k*b.n, units, b.n), below)
		}
		column = below
	}
}

// coupling holds S for layer l against the next: row j is a units × n matrix.
func (b *block) coupling(l int) kernel.Matrix {
	return b.matrix(&b.buffers.levels[l].coupling, b.layers[l].units, b.layers[l+1].units*b.n)
}

// ownColumn computes column k of S for layer m against itself: f′·W·(row k of the
// coupling with the next layer), and for the Hessian f″·∂ℓ/∂f on the diagonal.
func (b *block) ownColumn(column kernel.Matrix, m, k int) {
	if m == len(b.layers)-1 {
		clear(column.Data)
		kernel.Fill(column.Row(k), 1)
		b.mulLossCurvature(column)
		return
	}
	coupling := b.coupling(m)
	b.backPropagate(column, m+1, kernel.Shape(coupling.Row(k), b.layers[m+1].units, b.n))
	if b.exact {
		b.addSecond(column.Row(k), m, k)
	}
}

// addCrossTerms adds what the Hessian has beyond aᵢ·aₚ·Sⱼₖ: the input aₚ of layer m
// itself moves with the weights below, which gives aᵢ·(∂aₚ/∂zⱼ)·δₖ.
func (b *block) addCrossTerms(m int) {
	for p := 0; m > b.from && p < b.layers[m].inputs; p++ {
		slope := b.matrix(&b.buffers.levels[m-1].tangent, 1, b.n)
		kernel.Fill(slope.Data, 1)
		b.mulFirst(slope.Data, m-1, p)
		b.addCrossTerm(m-1, m, p, p, slope.Data)
		for l := m - 2; l >= b.from; l-- {
			below := b.units(&b.buffers.levels[l].tangent, l)
			weights := b.layers[l+1].weights(b.w)
			if l == m-2 {
				weights = weights.View(0, p, weights.Rows, 1)
			}
			kernel.MulAB(below, kernel.Assign, weights, slope)
			b.mulFirst(below.Data, l, 0)
			for j := range below.Rows {
				b.addCrossTerm(l, m, j, p, below.Row(j))
			}
			slope = below
		}
	}
}

// addCrossTerm adds aᵢ·slope·δₖ for every input i of layer l and unit k of layer m.
func (b *block) addCrossTerm(l, m, j, p int, slope []float64) {
	t, scaled := b.term(l, m), b.units(&b.buffers.pairs, m)
	mulRows(scaled, b.delta[m], slope)
	patch := b.matrix(&b.buffers.patch, b.layers[l].fan(), scaled.Rows)
	clear(patch.Data)
	b.accumulate(patch, l, scaled)
	sums := t.matrix(b.sum)
	for i := range patch.Rows {
		for k, v := range patch.Row(i) {
			sums.Row(t.row(j, k))[t.column(i, p)] += v
		}
	}
}
