package equation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/model"
	"github.com/gradus/gradus/solvers/problem"
)

// jacobianRows is how many rows of the Jacobian are held at a time.
const jacobianRows = 120

// Squares makes the objective the mean of ½r². The residuals therefore carry the terms' weights.
func (o *objective) Squares() problem.Squares {
	return problem.Squares{Count: o.points.residuals, Weight: 1 / float64(o.points.residuals), Penalty: o.Penalties()}
}

// factor turns left − right into a residual of [objective.Squares].
func (o *objective) factor(r *region) float64 {
	return math.Sqrt(r.weight * float64(o.points.residuals))
}

func (o *objective) Residuals(r, x []float64) float64 {
	w := o.Weights(x)
	return o.residuals(r, o.points, w, o.factor) + o.Penalty(w)
}

func (o *objective) Jacobian(x []float64, visit func(jt *mat.Dense, r []float64)) {
	var dense mat.Dense
	o.eachJacobian(o.Weights(x), func(jt kernel.Matrix, r []float64) {
		linalg.PointDense(&dense, jt)
		visit(&dense, r)
	})
}

// eachJacobian is Jacobian for the weights of all layers. A block of rows may span terms.
func (o *objective) eachJacobian(w []float64, visit func(jt kernel.Matrix, r []float64)) {
	o.jacobian = sized(o.jacobian, (o.Dim()+1)*jacobianRows)
	b, filled, left := o.block(0), 0, o.points.residuals
	var jt kernel.Matrix
	var residuals []float64
	for _, region := range o.points.regions {
		for r := range region.residuals() {
			for first := 0; first < region.size(); first += b.n {
				if filled == 0 {
					jt = kernel.Shape(o.jacobian, o.Dim(), min(jacobianRows, left))
					jt.Zero()
					residuals = o.jacobian[len(jt.Data):][:jt.Cols]
				}
				b.evaluate(piece{region: region, first: first, n: min(jt.Cols-filled, region.size()-first)}, w)
				kernel.Scale(residuals[filled:][:b.n], o.factor(region), b.results[r])
				b.addJacobian(jt.View(0, filled, jt.Rows, b.n), o.span, r, o.factor(region))
				filled, left = (filled+b.n)%jt.Cols, left-b.n
				if filled == 0 {
					visit(jt, residuals)
				}
			}
		}
	}
}

// AffineResiduals holds for linear equations and one layer, with only linear activations from it up.
func (o *objective) AffineResiduals() bool {
	return o.to-o.from == 1 &&
		!slices.ContainsFunc(o.Layout.Layers[o.from:], func(l model.Layer) bool { return !l.F.IsLinear() }) &&
		!slices.ContainsFunc(o.points.regions, func(r *region) bool { return !r.linear })
}

// Curvature gives the Gauss-Newton matrix, whatever the kind; see [objective.Lacks].
func (o *objective) Curvature(_ problem.Curvature, h *mat.Dense, g, x []float64) {
	matrix := linalg.FromDense(h)
	o.gram.reset(o.Dim())
	clear(g)
	o.eachJacobian(o.Weights(x), func(jt kernel.Matrix, r []float64) {
		kernel.MatVec(g, kernel.Plus, jt, r)
		o.gram.add(jt, o.availableThreads())
	})
	weight := o.Squares().Weight
	kernel.Scale(g, weight, g)
	o.AddPenalty(g, x)
	o.gram.store(matrix, weight)
	for i, penalty := range o.Penalties() {
		matrix.Row(i)[i] += penalty
	}
}

func (o *objective) CurvatureProduct(_ problem.Curvature, hv, v, x []float64) {
	o.sweep(o.points, nil, o.Weights(x), hv, func(b *block, sum []float64) { b.addGaussNewtonProduct(sum, v, o.span) })
	o.AddPenalty(hv, v)
}

// RowCurvature returns the traces of the rows' Gauss-Newton matrices at the starting weights
// of seed 1, so that they are the same for every run.
func (o *objective) RowCurvature() (largest, mean float64) {
	if o.rowCurvature[0] > 0 {
		return o.rowCurvature[0], o.rowCurvature[1]
	}
	var norms []float64 // squared, of each row of the Jacobian
	o.eachJacobian(o.Start(1), func(jt kernel.Matrix, r []float64) {
		clear(r)
		for i := range jt.Rows {
			kernel.MulAdd(r, jt.Row(i), jt.Row(i))
		}
		norms = append(norms, r...)
	})
	mean = o.Squares().Weight * kernel.Sum(norms)
	for _, region := range o.points.regions {
		terms := kernel.Shape(norms[region.firstResidual:], region.residuals(), region.size())
		for r := 1; r < terms.Rows; r++ {
			kernel.Add(terms.Row(0), terms.Row(0), terms.Row(r))
		}
		largest = max(largest, o.Squares().Weight*float64(o.points.rows)*slices.Max(terms.Row(0)))
	}
	o.rowCurvature = [2]float64{largest, mean}
	return largest, mean
}
