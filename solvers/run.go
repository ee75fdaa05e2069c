package solvers

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
)

// A Run is a solver's view of its problem. It counts each evaluation, and
// hears of each accepted point.
//
// An evaluation that the budget does not cover does not return: it unwinds
// Solve, running its deferred calls, and the run ends at the last accepted
// point. So call a Run only from the goroutine that runs Solve.
type Run struct {
	driver  *driver
	problem Problem
	monitor Problem // the same function, for evaluations that are not the solver's
	layer   int
	box     box
	accept  func(x []float64) bool
	ended   bool

	last    visit
	scratch []float64
}

// A visit remembers the last point evaluated, to count passes and to spare the
// driver evaluations of its own.
type visit struct {
	x, gradient           []float64
	batch                 []int32 // empty for all rows
	value                 float64
	hasValue, hasGradient bool
}

func (v *visit) isAt(x []float64, batch []int32) bool {
	return slices.Equal(v.batch, batch) && slices.Equal(v.x, x)
}

// Accept reports x as the new iterate, and returns whether to go on. For a
// method that samples rows, call it once a pass.
func (r *Run) Accept(x []float64) bool {
	r.ended = r.ended || !r.accept(x)
	return !r.ended
}

// Dim returns the number of variables.
func (r *Run) Dim() int { return r.problem.Dim() }

// Layer returns the layer being solved, from 1, or 0 for all variables at once.
func (r *Run) Layer() int { return r.layer }

// Rand returns the run's random stream, which its seed alone determines.
func (r *Run) Rand() *rand.Rand { return r.driver.sampling() }

// Bounds returns the solver's [Demands] for each variable, or nil and nil.
func (r *Run) Bounds() (lower, upper []float64) { return r.box.lower, r.box.upper }

// Lacks returns the reason why the problem cannot meet one of the needs, or nil.
func (r *Run) Lacks(needs Need) error { return Lacks(r.problem, needs) }

// Value returns f(x). It counts as one objective.
func (r *Run) Value(x []float64) float64 {
	r.charge(x, nil, Counts{F: 1})
	return r.noteValue(r.problem.Value(x))
}

// Gradient stores ∇f(x) in g. It counts as one gradient.
func (r *Run) Gradient(g, x []float64) { r.differentiate(g, x, Counts{J: 1}) }

// ValueGradient stores ∇f(x) in g and returns f(x). It counts as one of each.
func (r *Run) ValueGradient(g, x []float64) float64 {
	return r.differentiate(g, x, Counts{F: 1, J: 1})
}

func (r *Run) differentiate(g, x []float64, work Counts) float64 {
	problem := offering[Problem](r, NeedGradient)
	r.charge(x, nil, work)
	value := problem.Gradient(g, x)
	r.noteGradient(g)
	return r.noteValue(value)
}

// acceptThenGradient is Accept and, if the run goes on, Gradient. Where the
// budgets allow, it takes the gradient first, since that yields the value which
// the driver needs. The trace still counts it towards the next iteration.
func (r *Run) acceptThenGradient(g, x []float64) bool {
	d := r.driver
	if d.budgetSpentBy(d.point.Iteration+1) != "" || d.rows > d.maxPasses-d.total.Passes || !kernel.Finite(x) {
		if !r.Accept(x) {
			return false
		}
		r.Gradient(g, x)
		return true
	}
	before := d.total
	r.Gradient(g, x)
	defer func(after Counts) { d.total = after }(d.total)
	d.total = before
	return r.Accept(x)
}

// Squares describes a [LeastSquares] problem.
func (r *Run) Squares() Squares { return offering[LeastSquares](r, NeedResiduals).Squares() }

// Residuals is [LeastSquares.Residuals]. It counts as one objective.
func (r *Run) Residuals(residuals, x []float64) float64 {
	problem := offering[LeastSquares](r, NeedResiduals)
	r.charge(x, nil, Counts{F: 1})
	return r.noteValue(problem.Residuals(residuals, x))
}

// Jacobian is [LeastSquares.Jacobian]. It counts as one Jacobian.
func (r *Run) Jacobian(x []float64, visit func(jt *mat.Dense, residuals []float64)) {
	problem := offering[LeastSquares](r, NeedResiduals|NeedGradient)
	r.charge(x, nil, Counts{J: 1})
	problem.Jacobian(x, visit)
}

// NormalEquations stores the Gauss-Newton matrix in h and the gradient in g.
// They are how a least-squares method uses one Jacobian, and count as that.
func (r *Run) NormalEquations(h *mat.Dense, g, x []float64) {
	r.curve(GaussNewtonMatrix, h, g, x, Counts{J: 1})
}

// Curvature stores a matrix of second derivatives in h. It counts as one.
func (r *Run) Curvature(kind Curvature, h *mat.Dense, x []float64) {
	r.curve(kind, h, r.spare(), x, Counts{H: 1})
}

func (r *Run) curve(kind Curvature, h *mat.Dense, g, x []float64, work Counts) {
	problem := offering[Curved](r, kind.Need())
	r.charge(x, nil, work)
	problem.Curvature(kind, h, g, x)
	r.noteGradient(g)
}

// CurvatureProduct is [Curved.CurvatureProduct]. It counts as one product and
// one pass.
func (r *Run) CurvatureProduct(kind Curvature, hv, v, x []float64) {
	problem := offering[Curved](r, kind.Need())
	r.spend(&Counts{HV: r.driver.rows, Passes: r.driver.rows})
	problem.CurvatureProduct(kind, hv, v, x)
}

// Sum describes a [FiniteSum] problem.
func (r *Run) Sum() Sum { return offering[FiniteSum](r, NeedRows).Sum() }

// BatchValue is [FiniteSum.BatchValue]. It counts as the batch's share of one
// objective.
func (r *Run) BatchValue(x []float64, batch []int32) float64 {
	problem := offering[FiniteSum](r, NeedRows)
	r.charge(x, batch, Counts{F: 1})
	return problem.BatchValue(x, batch)
}

// BatchGradient is [FiniteSum.BatchGradient]. It counts as the batch's share
// of one objective and one gradient.
func (r *Run) BatchGradient(g, x []float64, batch []int32) float64 {
	problem := offering[FiniteSum](r, NeedRows|NeedGradient)
	r.charge(x, batch, Counts{F: 1, J: 1})
	return problem.BatchGradient(g, x, batch)
}

// offering returns the problem as a T, or ends the run with the reason.
func offering[T Problem](r *Run, needs Need) T {
	if err := r.Lacks(needs); err != nil {
		panic(halt{err: err})
	}
	return r.problem.(T)
}

// charge counts work, given per row, at x on a batch or, for nil, on all rows.
func (r *Run) charge(x []float64, batch []int32, perRow Counts) {
	rows := r.driver.rows
	if batch != nil {
		rows = int64(len(batch))
	}
	work := Counts{F: perRow.F * rows, J: perRow.J * rows, H: perRow.H * rows}
	if r.last.isAt(x, batch) {
		r.spend(&work)
		return
	}
	work.Passes = rows
	r.spend(&work)
	r.last.x, r.last.batch = append(r.last.x[:0], x...), append(r.last.batch[:0], batch...)
	r.last.hasValue, r.last.hasGradient = false, false
}

// spend counts work, given in rows, before it is done.
func (r *Run) spend(work *Counts) {
	if r.ended {
		panic(halt{})
	}
	r.driver.spend(r.layer, work)
}

func (r *Run) noteValue(value float64) float64 {
	r.last.value, r.last.hasValue = value, true
	return value
}

func (r *Run) noteGradient(g []float64) {
	r.last.gradient, r.last.hasGradient = append(r.last.gradient[:0], g...), true
}

func (r *Run) spare() []float64 {
	if r.scratch == nil {
		r.scratch = make([]float64, r.Dim())
	}
	return r.scratch
}

// observeValue returns f(x) for the driver, uncounted.
func (r *Run) observeValue(x []float64) float64 {
	if r.last.hasValue && r.last.isAt(x, nil) {
		return r.last.value
	}
	return r.monitor.Value(x)
}

// observeGradient returns the projected gradient for the driver, uncounted. It
// serves until the next call.
func (r *Run) observeGradient(x []float64) []float64 {
	g := r.spare()
	if r.last.hasGradient && r.last.isAt(x, nil) {
		copy(g, r.last.gradient)
	} else {
		r.monitor.Gradient(g, x)
	}
	r.box.project(g, x)
	return g
}
