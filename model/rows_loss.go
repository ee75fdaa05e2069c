package model

import (
	"math"

	"github.com/gradus/gradus/solvers/problem"
)

// The losses of loss.go for a single row, where a call of a vector kernel would
// cost more than its arithmetic.

func (p *Problem) rowLoss(rule problem.LearningRule) problem.RowLoss {
	top := p.top()
	if p.likelihood != nil {
		return p.likelihood.ofRow(top.units)
	}
	residuals := &residualLoss{at: top.f.Scalar(), linear: top.f.IsLinear(), loss: p.loss}
	switch {
	case rule == problem.HebbRule:
		return hebbLoss{residuals}
	case rule == problem.DeltaRule && top.f.Vanishes(1):
		return deltaLoss{residuals}
	}
	return residuals
}

// A residualLoss is Σ ρ(f(z) − y).
type residualLoss struct {
	at     func(z float64) (f, first float64)
	linear bool // f(z) = z
	loss   problem.Loss
}

func (r *residualLoss) Value(z, y []float64) float64 {
	sum := 0.0
	for k, u := range z {
		out, _ := r.at(u)
		value, _, _ := r.loss.At(out - y[k])
		sum += value
	}
	return sum
}

func (r *residualLoss) Derivative(d, z, y []float64) float64 {
	for k, u := range z {
		out, derivative := r.at(u)
		d[k] = r.lossDerivative(out-y[k]) * derivative
	}
	if r.linear {
		return 1 // no ρ″ exceeds it
	}
	return math.Inf(1)
}

// Link holds under the classic rules too, which differ only where f is not linear.
func (r *residualLoss) Link() problem.Link {
	if r.linear && !r.loss.Robust() {
		return problem.IdentityLink
	}
	return problem.NoLink
}

// lossDerivative returns ρ′ of a residual.
func (r *residualLoss) lossDerivative(residual float64) float64 {
	if r.loss.Robust() {
		_, residual, _ = r.loss.At(residual)
	}
	return residual
}

// hebbLoss has as its derivatives the errors of the outputs.
type hebbLoss struct{ *residualLoss }

func (h hebbLoss) Derivative(d, z, y []float64) float64 {
	for k, u := range z {
		out, _ := h.at(u)
		d[k] = h.lossDerivative(out - y[k])
	}
	return math.Inf(1)
}

// deltaLoss is that of the sums behind a threshold at zero, which should
// be 1 where the output should be, and −1 elsewhere.
type deltaLoss struct{ *residualLoss }

func (l deltaLoss) Value(z, y []float64) float64 {
	sum := 0.0
	for k, u := range z {
		value, _, _ := l.loss.At(u - math.Copysign(1, y[k]-0.5))
		sum += value
	}
	return sum
}

func (l deltaLoss) Derivative(d, z, y []float64) float64 {
	for k, u := range z {
		d[k] = l.lossDerivative(u - math.Copysign(1, y[k]-0.5))
	}
	return math.Inf(1)
}
