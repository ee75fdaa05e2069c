package driver

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/problem"
)

// A Run is a solver's view of its problem. It counts each evaluation, and
// hears of each accepted point.
//
// An evaluation that the budget does not cover does not return: it unwinds
// Solve, running its deferred calls, and the run ends at the last accepted
// point. So call a Run only from the goroutine that runs Solve.
type Run struct {
	driver  *driver
	problem problem.Problem
	monitor problem.Problem   // the same function, for evaluations that are not the solver's
	sum     problem.FiniteSum // the problem again, once it is known to be one with gradients
	layer   int
	box     problem.Box
	accept  func(x []float64) bool
	ended   bool
	// stepsLeft is what remains to the solve of a layer.
	stepsLeft int
	// sampling, if set, hears that each further report is a pass over the rows.
	sampling func()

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

func (v *visit) moveTo(x []float64, batch []int32) {
	v.x, v.batch = append(v.x[:0], x...), append(v.batch[:0], batch...)
	v.hasValue, v.hasGradient = false, false
}

// Accept reports x as the new iterate, and returns whether to go on. For a
// method that samples rows, call it once a pass.
func (r *Run) Accept(x []float64) bool {
	r.ended = r.ended || !r.accept(x)
	return !r.ended
}

// AcceptFinal reports x as the last iterate of a solver that is about to return
// an exit of its own. It counts as an iteration even if x has not moved, and no
// rule is applied to it.
func (r *Run) AcceptFinal(x []float64) {
	if r.ended || r.layer != 0 {
		r.Accept(x)
		return
	}
	r.Untimed(func() { r.driver.advance(x) })
	r.ended = true
}

// AcceptThenGradient is Accept and, if the run goes on, Gradient. It is faster
// than the two, because the value that the rules need comes from the gradient's
// sweep. That gradient belongs to the next iteration, and is counted even if a
// rule then ends the run.
func (r *Run) AcceptThenGradient(g, x []float64) bool {
	d := r.driver
	if r.ended || !d.affordsAnotherPass() || !kernel.Finite(x) {
		goOn := r.Accept(x)
		if goOn {
			r.Gradient(g, x)
		}
		return goOn
	}
	p := offering[problem.Problem](r, problem.NeedGradient)
	work := Counts{J: d.rows}
	if !r.last.isAt(x, nil) {
		work.Passes = d.rows
	}
	r.last.moveTo(x, nil)
	r.noteValue(p.Gradient(g, x))
	r.noteGradient(g)
	defer d.count(r.layer, &work)
	return r.Accept(x)
}

// JudgeBy tells that the method minimises an objective of its own, in the same
// variables, so that the check of its end looks at that one. With nil, for an
// objective that changes as the run goes, there is no check: the run has converged
// if it has made progress and settled. The rules, the trace and the result keep to
// the problem's objective.
func (r *Run) JudgeBy(own problem.Problem) {
	if r.Dim() < len(r.driver.x) { // an objective for one layer says nothing of the whole
		return
	}
	r.driver.judged = own
}

// Report puts a figure of the method's own into the result, in place of an
// earlier one of that name.
func (r *Run) Report(name string, value float64) {
	d := r.driver
	d.quantities = slices.DeleteFunc(d.quantities, func(q Quantity) bool { return q.Name == name })
	d.quantities = append(d.quantities, Quantity{name, value})
}

// Dim returns the number of variables.
func (r *Run) Dim() int { return r.problem.Dim() }

// Layer returns the layer being solved, from 1, or 0 for all variables at once.
func (r *Run) Layer() int { return r.layer }

// Rand returns the run's random stream, which its seed alone determines.
func (r *Run) Rand() *rand.Rand { return r.driver.sampling() }

// Bounds returns the solver's [Demands] for each variable, or nil and nil.
func (r *Run) Bounds() (lower, upper []float64) { return r.box.Lower, r.box.Upper }

// Box returns the same bounds as a box.
func (r *Run) Box() problem.Box { return r.box }

// Lacks returns the reason why the problem cannot meet one of the needs, or nil.
func (r *Run) Lacks(needs problem.Need) error { return problem.Lacks(r.problem, needs) }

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
	p := offering[problem.Problem](r, problem.NeedGradient)
	r.charge(x, nil, work)
	value := p.Gradient(g, x)
	r.noteGradient(g)
	return r.noteValue(value)
}

// Squares describes a [problem.LeastSquares] problem.
func (r *Run) Squares() problem.Squares {
	return offering[problem.LeastSquares](r, problem.NeedResiduals).Squares()
}

// Residuals is [problem.LeastSquares.Residuals]. It counts as one objective.
func (r *Run) Residuals(residuals, x []float64) float64 {
	p := offering[problem.LeastSquares](r, problem.NeedResiduals)
	r.charge(x, nil, Counts{F: 1})
	return r.noteValue(p.Residuals(residuals, x))
}

// Jacobian is [problem.LeastSquares.Jacobian]. It counts as one Jacobian.
func (r *Run) Jacobian(x []float64, visit func(jt *mat.Dense, residuals []float64)) {
	p := offering[problem.LeastSquares](r, problem.NeedResiduals|problem.NeedGradient)
	r.charge(x, nil, Counts{J: 1})
	p.Jacobian(x, visit)
}

// FactorShape describes a problem that meets [problem.NeedFactors].
func (r *Run) FactorShape() problem.FactorShape {
	return problem.AsFactored(offering[problem.Problem](r, problem.NeedFactors)).FactorShape()
}

// JacobianFactors is [problem.Factored.JacobianFactors]. It counts as one Jacobian.
func (r *Run) JacobianFactors(inputs, sensitivities []*mat.Dense, residuals, x []float64) {
	p := problem.AsFactored(offering[problem.Problem](r, problem.NeedFactors|problem.NeedGradient))
	r.charge(x, nil, Counts{J: 1})
	p.JacobianFactors(inputs, sensitivities, residuals, x)
}

// NormalEquations stores the Gauss-Newton matrix in h and the gradient in g.
// They are how a least-squares method uses one Jacobian, and count as that.
func (r *Run) NormalEquations(h *mat.Dense, g, x []float64) {
	r.curve(problem.GaussNewtonMatrix, h, g, x, Counts{J: 1})
}

// Curvature stores a matrix of second derivatives in h. It counts as one.
func (r *Run) Curvature(kind problem.Curvature, h *mat.Dense, x []float64) {
	r.curve(kind, h, r.spare(), x, Counts{H: 1})
}

func (r *Run) curve(kind problem.Curvature, h *mat.Dense, g, x []float64, work Counts) {
	p := offering[problem.Curved](r, kind.Need())
	r.charge(x, nil, work)
	p.Curvature(kind, h, g, x)
	r.noteGradient(g)
}

// CurvatureProduct is [problem.Curved.CurvatureProduct]. It counts as one product and
// one pass.
func (r *Run) CurvatureProduct(kind problem.Curvature, hv, v, x []float64) {
	p := offering[problem.Curved](r, kind.Need())
	r.spend(&Counts{HV: r.driver.rows, Passes: r.driver.rows})
	p.CurvatureProduct(kind, hv, v, x)
}

// offering returns the problem as a T, or ends the run with the reason.
func offering[T problem.Problem](r *Run, needs problem.Need) T {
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
	r.last.moveTo(x, batch)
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

// noteGradient keeps g if a rule looks at the gradient after each step. The driver's
// other looks are so rare that a new gradient costs less than all the copies would.
func (r *Run) noteGradient(g []float64) {
	if r.layer != 0 || r.driver.watchesGradient {
		r.last.gradient, r.last.hasGradient = append(r.last.gradient[:0], g...), true
	}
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
	r.box.Project(g, x)
	return g
}
