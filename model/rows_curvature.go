package model

import (
	"math"
	"slices"

	"github.com/gradus/gradus/internal/kernel"
)

// RowCurvature bounds the curvature of a row's loss for a linear model. For a
// deeper network it is an estimate that holds near the usual starting weights.
func (p *Problem) RowCurvature() (largest, mean float64) {
	largest, mean, targets := p.rowSizes()
	return p.curvatureOfRow(largest, targets), p.curvatureOfRow(mean, targets)
}

// rowSizes returns the largest and the mean squared norm of a row, and the root mean
// square of its targets' norm.
func (p *Problem) rowSizes() (largest, mean, targets float64) {
	rows := p.trainingRows()
	for i := range rows.N {
		var values []float64
		if rows.Sparse != nil {
			_, values = rows.Sparse.Row(i)
		} else {
			values = rows.X[i*rows.Inputs:][:rows.Inputs]
		}
		squares := kernel.Dot(values, values)
		largest, mean = max(largest, squares), mean+squares
	}
	return largest, mean / float64(rows.N), kernel.Norm(rows.Y) / math.Sqrt(float64(rows.N))
}

// curvatureOfRow takes the squared norm of a row. Each layer adds that of what it
// reads, times the gain of the layers above, which starts near 1. Units that do
// not saturate let the weights on both sides grow until a row x gives targets y,
// which adds 2‖x‖‖y‖.
func (p *Problem) curvatureOfRow(squares, targets float64) float64 {
	total := 0.0
	for l := range p.to {
		layer := &p.layers[l]
		if l >= p.from {
			total += float64(layer.f.SquaredGain() * (squares + float64(layer.fan()-layer.inputs)))
		}
		if layer.f.Bounded() {
			squares = float64(layer.units)
		} else if l < len(p.layers)-1 {
			total += float64(2 * targets * math.Sqrt(squares+float64(layer.fan()-layer.inputs)))
		}
	}
	if p.likelihood != nil {
		return float64(total * p.likelihood.curvature)
	}
	return total
}

// Stiffening follows the curvature as the weights grow to reach large targets y from
// rows a. Let m layers be joined by units that do not saturate, and each have grown to
// a gain s, up to sᵐ = ‖y‖/‖a‖. The term 2‖a‖‖y‖ of curvatureOfRow is then sᵐ⁻² times
// as large. A layer that is trained alone has ‖a‖² times the others' squared gains.
func (p *Problem) Stiffening() (at func(x []float64) float64, most float64) {
	var joined []*layer
	for l := range p.layers {
		if l < len(p.layers)-1 && !p.layers[l].f.Bounded() || l > 0 && !p.layers[l-1].f.Bounded() {
			joined = append(joined, &p.layers[l])
		}
	}
	most = 1
	at = func([]float64) float64 { return most }
	if len(joined) == 0 || p.likelihood != nil {
		return at, most
	}
	_, squares, targets := p.rowSizes()
	needed := targets / math.Sqrt(squares+1)
	if needed <= 1 {
		return at, most
	}
	if p.to-p.from < len(p.layers) {
		others := slices.DeleteFunc(joined, func(l *layer) bool { return l == &p.layers[p.from] })
		gain := gainOf(others, p.variables.Held())
		const margin = 4 // for the gains that gainOf takes as 1
		most = max(margin*(squares+1)*gain*gain/p.curvatureOfRow(squares, targets), 1)
		return at, most
	}
	power := 1 - 2/float64(len(joined))
	return func(x []float64) float64 { return kernel.Pow(min(gainOf(joined, x), needed), power) }, kernel.Pow(needed, power)
}

// gainOf estimates the product of the layers' gains. Random starting weights have a
// gain near 1 and a squared norm of up to 2 for each unit. What training adds lies
// mostly along one direction, where its norm is the gain.
func gainOf(layers []*layer, w []float64) float64 {
	gain := 1.0
	for _, l := range layers {
		weights := l.matrix(w).Data[:l.size()]
		gain *= math.Sqrt(max(kernel.Dot(weights, weights)-float64(2*l.units), 1))
	}
	return gain
}
