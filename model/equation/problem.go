package equation

import (
	"errors"

	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/model/internal/variables"
	"github.com/gradus/gradus/solvers/problem"
)

// An objective is the sum of an equation's terms as a function of the network's
// weights, or of one layer's.
type objective struct {
	*training
	variables.Set
	span                    // of that set
	rowCurvature [2]float64 // the largest and the mean, once known
}

// training is what an objective shares with those of its layers.
type training struct {
	sweeper
	points  *pointSet
	byLayer []objective

	jacobian []float64
	gram     gram
}

var (
	_ problem.LeastSquares = (*objective)(nil)
	_ problem.Curved       = (*objective)(nil)
	_ problem.Layered      = (*objective)(nil)
	_ problem.SmoothSum    = (*objective)(nil)
	_ problem.Affine       = (*objective)(nil)
	_ problem.Shaped       = (*objective)(nil)
)

func newObjective(layout *model.Layout, points *pointSet, l2 model.Penalty) *objective {
	t := &training{sweeper: sweeper{Layout: layout}, points: points}
	return new(t.objectiveOf(variables.All(layout.Shapes(), l2.On(points.rows))))
}

func (t *training) objectiveOf(set variables.Set) objective {
	o := objective{training: t, Set: set}
	o.from, o.to, o.low, o.high = set.Span()
	return o
}

// Lacks implements [problem.Partial].
func (o *objective) Lacks(needs problem.Need) error {
	if needs&problem.NeedHessian != 0 {
		return errors.New("it needs the exact Hessian, and an equation gives only the Gauss-Newton matrix: set curvature: gauss-newton if the method has it, or use marquardt")
	}
	return nil
}

func (o *objective) Layer(k int, x []float64) problem.Problem {
	o.Hold(x)
	for l := len(o.byLayer); l < len(o.Layout.Layers); l++ {
		o.byLayer = append(o.byLayer, o.objectiveOf(o.OfLayer(l)))
	}
	return &o.byLayer[o.from+k-1]
}

func (o *objective) Value(x []float64) float64 {
	w := o.Weights(x)
	return o.sweep(o.points, nil, w, nil, nil) + o.Penalty(w)
}

func (o *objective) Gradient(g, x []float64) float64 {
	w := o.Weights(x)
	f := o.sweep(o.points, nil, w, g, func(b *block, sum []float64) { b.addGradient(sum, o.span, 1) })
	o.AddPenalty(g, x)
	return f + o.Penalty(w)
}

// Sum makes each point a row. Its loss is its part of the objective times the number of rows.
func (o *objective) Sum() problem.Sum {
	return problem.Sum{Rows: o.points.rows, Weight: 1, Penalty: o.Penalties()}
}

func (o *objective) batchScale(batch []int32) float64 {
	return float64(o.points.rows) / float64(len(batch))
}

func (o *objective) BatchValue(x []float64, batch []int32) float64 {
	return float64(o.batchScale(batch) * o.sweep(o.points, batch, o.Weights(x), nil, nil))
}

func (o *objective) BatchGradient(g, x []float64, batch []int32) float64 {
	scale := o.batchScale(batch)
	return float64(scale * o.sweep(o.points, batch, o.Weights(x), g, func(b *block, sum []float64) { b.addGradient(sum, o.span, scale) }))
}
