package model

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/problem"
)

// A likelihood is a cross-entropy together with the function that turns the last layer's
// sums z into probabilities. The two are differentiated as one, which cannot overflow.
type likelihood struct {
	output        ActivationName
	probabilities func(z kernel.Matrix, line []float64) // in place, with line for scratch
	ofBlock       func(b *block, wanted order, z, y []float64) float64
	ofRow         func(outputs int) problem.RowLoss
	curvature     float64 // bounds the eigenvalues of ∂²ℓ/∂z² (Böhning 1992)
}

const softmaxCurvature = 0.5

// likelihoodOf returns that of a loss on so many outputs, or nil for a loss of residuals.
func likelihoodOf(loss LossName, outputs int) *likelihood {
	switch {
	case loss != CrossEntropy:
		return nil
	case outputs == 1:
		return &bernoulli
	}
	return &categorical
}

var bernoulli = likelihood{
	output:        Logistic,
	probabilities: func(z kernel.Matrix, _ []float64) { kernel.LogisticEach(z.Data, z.Data) },
	ofBlock:       (*block).binaryCrossEntropy,
	ofRow:         func(int) problem.RowLoss { return &twoClassLoss{} },
	curvature:     0.25,
}

// binaryCrossEntropy uses ℓ = max(z, 0) − yz + log(1 + e^−|z|), which cannot overflow.
// With p = logistic(z), ∂ℓ/∂z = p − y and ∂²ℓ/∂z² = p(1 − p).
func (b *block) binaryCrossEntropy(wanted order, z, y []float64) float64 {
	delta, p := b.delta[len(b.layers)-1].Data, b.lossCurvature.Data
	straight, soft := delta, b.grow(&b.buffers.spare, b.n)
	kernel.Clamp(straight, z, 0, math.Inf(1))
	kernel.AddScaled(soft, z, -2, straight)
	kernel.ExpEach(soft, soft)
	kernel.Log1pEach(soft, soft)
	kernel.Mul(p, y, z)
	kernel.Sub(straight, straight, p)
	loss := kernel.Sum(straight) + kernel.Sum(soft)
	if wanted >= firstOrder {
		kernel.LogisticEach(p, z)
		kernel.Sub(delta, p, y)
	}
	if wanted == secondOrder {
		kernel.MulQuadratic(p, p, p, 1, -1, 0)
	}
	return loss
}

type twoClassLoss struct{}

func (*twoClassLoss) Link() problem.Link { return problem.LogitLink }

func (*twoClassLoss) Value(z, y []float64) float64 {
	return max(z[0], 0) - float64(y[0]*z[0]) + kernel.Log1p(kernel.Exp(-math.Abs(z[0])))
}

// Derivative bounds the curvature p(1 − p) by its present value once the row is right,
// since descent makes it ever more so.
func (*twoClassLoss) Derivative(d, z, y []float64) float64 {
	d[0] = kernel.Logistic(z[0]) - y[0]
	wrong := min(math.Abs(d[0]), 0.5)
	return wrong * (1 - wrong)
}

var categorical = likelihood{
	output: "softmax",
	probabilities: func(z kernel.Matrix, line []float64) {
		subtractMax(z, z, line)
		normalise(z, line, true)
	},
	ofBlock:   (*block).softmaxCrossEntropy,
	ofRow:     func(outputs int) problem.RowLoss { return &softmaxLoss{spare: make([]float64, outputs)} },
	curvature: softmaxCurvature,
}

// softmaxCrossEntropy uses ℓ = log Σ eᵘ − y·u with u = z − max z, which cannot overflow.
// With p = softmax(z), ∂ℓ/∂z = p − y.
func (b *block) softmaxCrossEntropy(wanted order, z, y []float64) float64 {
	p, line := b.lossCurvature, b.grow(&b.buffers.line, b.n)
	subtractMax(p, kernel.Shape(z, p.Rows, p.Cols), line)
	loss := -kernel.Dot(y, p.Data)
	normalise(p, line, wanted >= firstOrder)
	if wanted >= firstOrder {
		kernel.Sub(b.delta[len(b.layers)-1].Data, p.Data, y)
	}
	kernel.Shift(line, -1, line)
	kernel.Log1pEach(line, line)
	return loss + kernel.Sum(line)
}

// subtractMax sets u to z less the largest entry of each column.
func subtractMax(u, z kernel.Matrix, line []float64) {
	copy(line, z.Row(0))
	for k := 1; k < z.Rows; k++ {
		kernel.Max(line, line, z.Row(k))
	}
	for k := range z.Rows {
		kernel.Sub(u.Row(k), z.Row(k), line)
	}
}

// normalise replaces u by eᵘ, leaves the sums of its columns in line, and divides
// by them if asked.
func normalise(u kernel.Matrix, line []float64, divide bool) {
	kernel.ExpEach(u.Data, u.Data)
	copy(line, u.Row(0))
	for k := 1; k < u.Rows; k++ {
		kernel.Add(line, line, u.Row(k))
	}
	for k := 0; divide && k < u.Rows; k++ {
		kernel.Div(u.Row(k), u.Row(k), line)
	}
}

type softmaxLoss struct{ spare []float64 }

// exponentials stores e^(z − top) in dst, for the largest entry top of z.
func exponentials(dst, z []float64) (top float64) {
	top = z[0]
	for _, u := range z {
		if u > top {
			top = u
		}
	}
	kernel.Shift(dst, -top, z)
	kernel.ExpEach(dst, dst)
	return top
}

func (s *softmaxLoss) Value(z, y []float64) float64 {
	top := exponentials(s.spare, z)
	return top - kernel.Dot(y, z) + kernel.Log(kernel.Sum(s.spare))
}

// Derivative bounds the curvature by the trace 1 − Σp² ≤ 1 − p² for the probability p of
// the right class, which descent only raises.
func (*softmaxLoss) Derivative(d, z, y []float64) float64 {
	exponentials(d, z)
	kernel.Scale(d, 1/kernel.Sum(d), d)
	right := kernel.Dot(d, y)
	kernel.Sub(d, d, y)
	return min(1-float64(right*right), softmaxCurvature)
}
