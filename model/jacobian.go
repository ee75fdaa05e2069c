package model

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/problem"
)

// Squares describes the objective as a sum over residuals.
func (p *Problem) Squares() problem.Squares {
	return problem.Squares{Count: p.data.N * p.data.Outputs, Loss: p.loss, Weight: p.weight, Penalty: p.variables.Penalties()}
}

// Residuals stores output minus target in r, and returns the objective. With
// several outputs, each block of rows gives its residuals output by output.
func (p *Problem) Residuals(r, x []float64) float64 {
	p.begin((*block).storeResiduals, x, nil).out = r
	return p.evaluate(p.rowWork(), false)
}

func (b *block) storeResiduals() float64 {
	loss, r := b.value(), b.delta[len(b.layers)-1]
	copy(b.out[b.first*r.Rows:][:len(r.Data)], r.Data)
	return loss
}

// Jacobian calls visit with the transposed Jacobian and the residuals of each
// output over each block of rows, in the order of Residuals.
func (p *Problem) Jacobian(x []float64, visit func(jt *mat.Dense, r []float64)) {
	p.begin((*block).visitJacobian, x, nil).receive = visit
	p.evaluate(0, true)
}

// visitJacobian back-propagates one output at a time. The derivative by the
// weight from input i to unit j is aᵢδⱼ.
func (b *block) visitJacobian() float64 {
	b.needInputs()
	top := len(b.layers) - 1
	out, y := b.outputs(top), b.targets()
	jt, r := b.matrix(&b.buffers.jacobian, b.high-b.low, b.n), b.grow(&b.buffers.line, b.n)
	b.bindDelta(top)
	for o := range out.Rows {
		clear(b.delta[top].Data)
		kernel.Fill(b.delta[top].Row(o), 1)
		b.mulFirst(b.delta[top].Row(o), top, o)
		b.backward()
		row := 0
		for l := b.from; l < b.to; l++ {
			for i := range b.a[l].Rows {
				mulRows(jt.View(row, 0, b.delta[l].Rows, b.n), b.delta[l], b.a[l].Row(i))
				row += b.delta[l].Rows
			}
		}
		kernel.Sub(r, out.Row(o), y[o*b.n:])
		b.jt.SetRawMatrix(blas64.General{Rows: jt.Rows, Cols: jt.Cols, Stride: jt.Stride, Data: jt.Data})
		b.receive(&b.jt, r)
	}
	return 0
}

// AffineResiduals tells whether the residuals are linear in the problem's
// weights: those of a single layer, with nothing but linear activations from it up.
func (p *Problem) AffineResiduals() bool {
	for _, l := range p.layers[p.from:] {
		if !l.f.IsLinear() {
			return false
		}
	}
	return p.to-p.from == 1 && p.likelihood == nil
}
