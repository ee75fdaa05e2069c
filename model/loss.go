package model

import "github.com/gradus/gradus/internal/kernel"

// An order says how many derivatives of the loss are wanted.
type order int

const (
	valueOnly   order = iota
	firstOrder        // also the top layer's delta
	secondOrder       // also lossCurvature
)

// evaluateLoss returns the sum of the block's losses, the same bits for every order.
// The derivatives carry the job's scale.
func (b *block) evaluateLoss(wanted order) float64 {
	top := len(b.layers) - 1
	b.bindDelta(top)
	b.bindUnits(&b.lossCurvature, &b.buffers.curvature, top)
	out, y := b.a[top+1].Data, b.targets()
	var loss float64
	if b.likelihood != nil {
		loss = b.likelihood.ofBlock(b, wanted, out, y)
	} else {
		loss = b.residualLoss(wanted, out, y)
	}
	if delta := b.delta[top].Data; wanted >= firstOrder && b.scale != 1 {
		kernel.Scale(delta, b.scale, delta)
	}
	return loss
}

// value is the visit of a job that wants the loss alone.
func (b *block) value() float64 { return b.evaluateLoss(valueOnly) }

// residualLoss returns Σ ρ(r) for r = f(z) − y. ∂ℓ/∂z = ρ′f′, and ∂²ℓ/∂z² = ρ″f′² + ρ′f″,
// of which Gauss-Newton keeps the first term. With valueOnly, delta holds r.
func (b *block) residualLoss(wanted order, out, y []float64) float64 {
	top := len(b.layers) - 1
	delta, curvature := b.delta[top].Data, b.lossCurvature.Data
	kernel.Sub(delta, out, y)
	loss := b.loss.Sum(delta)
	if wanted == valueOnly {
		return loss
	}
	if b.loss.Robust() {
		for i, r := range delta {
			_, delta[i], curvature[i] = b.loss.At(r)
		}
	} else if wanted == secondOrder {
		kernel.Fill(curvature, 1)
	}
	b.finishDelta(top)
	if wanted == secondOrder {
		b.mulFirst(curvature, top, 0)
		b.mulFirst(curvature, top, 0)
		if b.exact {
			b.addSecond(curvature, top, 0)
		}
	}
	return loss
}

// mulLossCurvature multiplies each column of v by its row's ∂²ℓ/∂z², and by the job's
// scale. For softmax that matrix is diag(p) − ppᵀ.
func (b *block) mulLossCurvature(v kernel.Matrix) {
	c := b.lossCurvature
	if b.likelihood == &categorical {
		mean := b.grow(&b.buffers.line, b.n)
		clear(mean)
		for k := range c.Rows {
			kernel.MulAdd(mean, c.Row(k), v.Row(k))
		}
		for k := range c.Rows {
			kernel.Sub(v.Row(k), v.Row(k), mean)
		}
	}
	kernel.MulQuadratic(v.Data, v.Data, c.Data, 0, b.scale, 0)
}
