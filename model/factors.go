package model

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/solvers/problem"
)

// FactorShape implements [problem.Factored].
func (p *Problem) FactorShape() problem.FactorShape {
	shape := problem.FactorShape{Rows: p.data.N, Outputs: p.top().units, Penalty: p.variables.Penalties()}
	for _, l := range p.layers[p.from:p.to] {
		shape.Layers = append(shape.Layers, [2]int{l.fan(), l.units})
	}
	return shape
}

// JacobianFactors implements [problem.Factored], for every loss.
//
// With the loss's curvature at the outputs written as BBᵀ, each column of B is
// back-propagated, and the residuals solve B·r = ∂ℓ/∂z. B is the diagonal of roots, but
// for softmax, whose diag(p) − ppᵀ has the columns √pₒ·(eₒ − p).
func (p *Problem) JacobianFactors(inputs, sensitivities []*mat.Dense, r, x []float64) {
	p.begin(func(b *block) float64 {
		b.storeFactors(inputs, sensitivities, r)
		return 0
	}, x, nil)
	p.evaluate((1+p.top().units)*p.rowWork(), true)
}

// leastCurvature stands in for that of a straight or saturated loss, whose slope must still count.
const leastCurvature = 0x1p-200

func (b *block) storeFactors(inputs, sensitivities []*mat.Dense, r []float64) {
	b.needInputs()
	for k, dense := range inputs {
		a := b.a[b.from+k]
		kernel.Copy(linalg.FromDense(dense).View(0, b.first, a.Rows, b.n), a)
	}
	b.evaluateLoss(secondOrder)
	top := len(b.layers) - 1
	delta, roots := b.delta[top], b.units(&b.buffers.pairs, top)
	kernel.Clamp(roots.Data, b.lossCurvature.Data, leastCurvature, math.Inf(1))
	kernel.Scale(roots.Data, b.scale, roots.Data)
	kernel.SqrtEach(roots.Data, roots.Data)
	for o := range delta.Rows {
		kernel.Div(r[o*b.rows.N+b.first:][:b.n], delta.Row(o), roots.Row(o))
	}
	for o := range delta.Rows {
		clear(delta.Data)
		if b.likelihood == &categorical {
			mulRows(delta, b.lossCurvature, roots.Row(o))
		}
		kernel.Scale(delta.Data, -1, delta.Data)
		kernel.Add(delta.Row(o), delta.Row(o), roots.Row(o))
		b.backward()
		for k, dense := range sensitivities {
			d := b.delta[b.from+k]
			kernel.Copy(linalg.FromDense(dense).View(0, o*b.rows.N+b.first, d.Rows, b.n), d)
		}
	}
}
