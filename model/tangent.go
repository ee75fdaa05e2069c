package model

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/problem"
)

// CurvatureProduct stores the curvature matrix at x times v in hv. It
// differentiates back-propagation along v (Pearlmutter 1994); the Gauss-Newton
// product leaves out the terms in δ (Schraudolph 2002).
func (p *Problem) CurvatureProduct(kind problem.Curvature, hv, v, x []float64) {
	j := p.begin((*block).addCurvatureProduct, x, hv)
	j.v, j.exact = v, kind == problem.Exact
	p.cache.hadProduct = true
	keep := j.exact && p.keepsDeltas()
	if keep {
		p.cache.expire(&p.architecture, j.w)
		j.deltas, j.deltasKnown = p.cache.grow(&p.cache.deltas, p.data.N*p.width), p.cache.deltasFrom == p.from
	}
	p.evaluate(4*p.rowWork(), false)
	if keep {
		p.cache.deltasFrom = p.from
	}
	p.variables.AddPenalty(hv, v)
}

// keepsDeltas tells whether the products at one point share their backward pass. With one
// hidden layer that costs less than reading it back, and an activation that does not work in
// place leaves more behind than delta.
func (p *Problem) keepsDeltas() bool {
	for l := p.from; l < len(p.layers); l++ {
		if !p.layers[l].f.InPlace() {
			return false
		}
	}
	return len(p.layers)-p.from > 2 && p.data.N*p.width <= cacheLimit
}

// recallDeltas is backward, through the job's store if it has one.
func (b *block) recallDeltas() {
	if !b.deltasKnown {
		b.backward()
	}
	if b.deltas == nil {
		return
	}
	store := b.deltas[b.first*b.width:]
	for l := b.from; l < len(b.layers)-1; l++ {
		kept := kernel.Shape(store, b.layers[l].units, b.n)
		if !b.deltasKnown {
			copy(kept.Data, b.delta[l].Data)
		}
		b.delta[l], store = kept, store[len(kept.Data):]
	}
}

func (b *block) addCurvatureProduct() float64 {
	loss := b.evaluateLoss(secondOrder)
	if b.exact {
		b.recallDeltas()
	}
	b.propagateTangents()
	top := len(b.layers) - 1
	// From here on, tangent[l] turns from the change in z into the change in δ.
	b.mulLossCurvature(b.tangent[top])
	for l := top; l >= b.from; l-- {
		if l < b.to {
			b.accumulate(b.part(b.sum, l), l, b.tangent[l])
		}
		if l > b.from {
			b.backPropagateTangent(l)
		}
	}
	return loss
}

// propagateTangents computes ż = Vᵀa + Wᵀȧ for each layer, where ȧ = f′ż of the one below.
func (b *block) propagateTangents() {
	for l := b.from; l < len(b.layers); l++ {
		b.bindUnits(&b.tangent[l], &b.buffers.levels[l].tangent, l)
		update := kernel.Assign
		if l < b.to {
			b.weightedSums(b.tangent[l], l, b.part(b.v, l))
			update = kernel.Plus
		}
		if l > b.from {
			moved := b.units(&b.buffers.levels[l].moved, l-1)
			if below := &b.layers[l-1]; below.hasRiccati {
				below.riccati.Scale(moved.Data, b.tangent[l-1].Data, b.tables[l-1].F)
			} else {
				copy(moved.Data, b.tangent[l-1].Data)
				b.mulFirst(moved.Data, l-1, 0)
			}
			kernel.MulAtB(b.tangent[l], update, b.layers[l].weights(b.w), moved)
		}
	}
}

// backPropagateTangent carries the change in δ from layer l to the one below, where it is
// f′·(W·change + Vδ) + f″·(∂ℓ/∂f)·ż. The Hessian also gains ȧδᵀ at layer l.
func (b *block) backPropagateTangent(l int) {
	below, tangent := &b.layers[l-1], b.tangent[l-1]
	if !b.exact {
		b.backPropagate(tangent, l, b.tangent[l])
		return
	}
	spare := b.units(&b.buffers.levels[l].moved, l-1) // holds ȧ at first
	update := kernel.Assign
	if l < b.to {
		b.addProduct(b.part(b.sum, l).View(0, 0, below.units, b.layers[l].units), spare, b.delta[l])
		kernel.MulAB(spare, kernel.Assign, b.part(b.v, l).View(0, 0, below.units, b.layers[l].units), b.delta[l])
		update = kernel.Plus
	}
	kernel.MulAB(spare, update, b.layers[l].weights(b.w), b.tangent[l])
	if below.hasRiccati {
		below.riccati.Tangent(tangent.Data, spare.Data, b.delta[l-1].Data, b.tables[l-1].F)
		return
	}
	b.mulFirst(spare.Data, l-1, 0)
	b.mulSecond(tangent.Data, l-1, 0)
	kernel.Add(tangent.Data, tangent.Data, spare.Data)
}
