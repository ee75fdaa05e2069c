package model

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/model/activation"
	"github.com/gradus/gradus/model/dataset"
	"github.com/gradus/gradus/solvers/problem"
)

// A singleRow is back-propagation for a batch of one row. A block would spend several times
// the arithmetic on setting up its matrices.
type singleRow struct {
	layers  []layer
	targets []float64
	loss    problem.RowLoss

	tables []activation.Table // the sums and outputs of each layer; the loss applies the last one's function
	deltas [][]float64        // ∂ℓ/∂z of each layer
}

func newSingleRow(p *Problem) *singleRow {
	s := &singleRow{layers: p.layers, targets: p.rowTargets(), loss: p.rowLoss(problem.GradientRule)}
	for l := range p.layers {
		layer := &p.layers[l]
		v := kernel.NewMatrix(6, layer.units)
		table := activation.Table{Z: v.Row(0), F: v.Row(1), D1: v.Row(2), D2: v.Row(3), D3: v.Row(4)}
		s.tables, s.deltas = append(s.tables, table), append(s.deltas, v.Row(5))
	}
	return s
}

// evaluate returns the loss of one of the rows at the weights w. Unless g is nil, it stores the gradient there.
func (s *singleRow) evaluate(g, w []float64, rows *dataset.Rows, row int) float64 {
	top := len(s.layers) - 1
	var columns []int32
	var inputs []float64
	if rows.Sparse != nil {
		columns, inputs = rows.Sparse.Row(row)
	} else {
		inputs = rows.X[row*rows.Inputs:][:rows.Inputs]
	}
	s.layers[0].sumRow(s.tables[0].Z, w, columns, inputs)
	for l := range top {
		s.layers[l].f.Forward(&s.tables[l])
		s.layers[l+1].sumRow(s.tables[l+1].Z, w, nil, s.tables[l].F)
	}
	z := s.tables[top].Z
	y := s.targets[row*len(z):][:len(z)]
	if g == nil {
		return s.loss.Value(z, y)
	}
	s.loss.Derivative(s.deltas[top], z, y)
	for l := top; l > 0; l-- {
		s.layers[l].backPropagateRow(s.deltas[l-1], w, s.deltas[l])
		s.layers[l-1].f.MulFirst(s.deltas[l-1], &s.tables[l-1], 0)
		s.layers[l].storeRowGradient(g, nil, s.tables[l-1].F, s.deltas[l])
	}
	s.layers[0].storeRowGradient(g, columns, inputs, s.deltas[0])
	return s.loss.Value(z, y)
}

// sumRow sets z = Wᵀa + b. A row a with fewer entries than inputs is sparse, and has
// them in those columns. A sparse row that is full is a dense one, since its columns ascend.
func (l *layer) sumRow(z, w []float64, columns []int32, a []float64) {
	switch weights, sparse := w[l.offset:], len(a) < l.inputs; {
	case sparse && l.units == 1:
		z[0] = sparseDot(columns, a, weights)
	case sparse:
		kernel.SparseVecMat(z, columns, a, l.weights(w))
	case l.units == 1:
		z[0] = kernel.Dot(a, weights)
	default:
		kernel.SetVecMat(z, a, weights)
	}
	switch {
	case l.bias && l.units == 1:
		z[0] += w[l.offset+l.inputs]
	case l.bias:
		kernel.Add(z, z, l.biasesIn(w))
	}
}

// backPropagateRow sets below = W·delta.
func (l *layer) backPropagateRow(below, w, delta []float64) {
	if l.units == 1 {
		kernel.Scale(below, delta[0], w[l.offset:])
	} else {
		kernel.SetMatVec(below, w[l.offset:], delta)
	}
}

// storeRowGradient sets the layer's part of g to a·deltaᵀ and delta, for a row as in sumRow.
func (l *layer) storeRowGradient(g []float64, columns []int32, a, delta []float64) {
	switch weights := g[l.offset:][:l.inputs*l.units]; {
	case len(a) < l.inputs:
		clear(weights)
		kernel.SparseRankOne(l.weights(g), columns, a, delta)
	case l.units == 1:
		kernel.Scale(weights, delta[0], a)
	default:
		kernel.SetOuter(weights, a, delta)
	}
	if l.bias {
		copy(l.biasesIn(g), delta)
	}
}
