package driver

import (
	"cmp"

	"github.com/gradus/gradus/solvers/problem"
)

// Sum describes a [problem.FiniteSum].
func (r *Run) Sum() problem.Sum { return offering[problem.FiniteSum](r, problem.NeedRows).Sum() }

// differentiableSum is offering for such a sum. It asks once, since a single row's
// gradient takes little longer than the question.
func (r *Run) differentiableSum() problem.FiniteSum {
	if r.sum == nil {
		r.sum = offering[problem.FiniteSum](r, problem.NeedRows|problem.NeedGradient)
	}
	return r.sum
}

// BatchValue is [problem.FiniteSum.BatchValue]. It counts as the batch's share of
// one objective.
func (r *Run) BatchValue(x []float64, batch []int32) float64 {
	sum := r.sum
	if sum == nil {
		sum = offering[problem.FiniteSum](r, problem.NeedRows)
	}
	r.charge(x, batch, Counts{F: 1})
	return sum.BatchValue(x, batch)
}

// BatchGradient is [problem.FiniteSum.BatchGradient]. It counts as the batch's
// share of one objective and one gradient.
func (r *Run) BatchGradient(g, x []float64, batch []int32) float64 {
	sum := r.differentiableSum()
	r.charge(x, batch, Counts{F: 1, J: 1})
	return sum.BatchGradient(g, x, batch)
}

// DrawnGradient is BatchGradient for rows that were just drawn. They count as a
// visit even where neither they nor x differ from the last, or a run at a fixed
// point would never spend its budget of passes.
func (r *Run) DrawnGradient(g, x []float64, batch []int32) float64 {
	r.last.x = r.last.x[:0]
	r.spend(visits(len(batch)))
	return r.differentiableSum().BatchGradient(g, x, batch)
}

// RowCurvature is [problem.SmoothSum.RowCurvature]. It evaluates nothing.
func (r *Run) RowCurvature() (largest, mean float64) {
	return offering[problem.SmoothSum](r, problem.NeedRowCurvature).RowCurvature()
}

// Stiffening is [problem.StiffeningSum.Stiffening]. It evaluates nothing.
func (r *Run) Stiffening() (at func(x []float64) float64, most float64) {
	return offering[problem.StiffeningSum](r, problem.NeedStiffening).Stiffening()
}

// Shapes is [problem.Shaped.Shapes].
func (r *Run) Shapes() []problem.Shape {
	return offering[problem.Shaped](r, problem.NeedShapes).Shapes()
}

// Expect returns [problem.ExpectingSum.Expect], for a loop to call at little cost.
func (r *Run) Expect() func(row int32) {
	return offering[problem.ExpectingSum](r, problem.NeedExpect).Expect
}

func (r *Run) linearModel(rule problem.LearningRule) problem.LinearModel {
	needs := problem.NeedLinear
	if rule == problem.GradientRule {
		needs |= problem.NeedGradient
	}
	return offering[problem.LinearSum](r, needs).LinearModel(rule)
}

// JudgeByRule is [Run.JudgeBy] for the objective that a linear model's learning rule minimises.
func (r *Run) JudgeByRule(rule problem.LearningRule) {
	r.JudgeBy(problem.LinearObjective{Model: r.linearModel(rule), Sum: r.Sum()})
}

// A LinearBatch evaluates and counts the losses of some rows of a linear model. The
// solver, which holds the weights in a form of its own, fills in Sums and Targets.
type LinearBatch struct {
	Model                      problem.LinearModel // without its Loss
	Link                       problem.Link        // of that loss
	Sums, Targets, Derivatives []float64           // row after row

	run   *Run
	loss  problem.RowLoss
	rows  int
	trial []float64
}

// LinearBatch returns one with room for so many rows of a [problem.LinearSum].
func (r *Run) LinearBatch(rule problem.LearningRule, rows int) *LinearBatch {
	model := r.linearModel(rule)
	size := min(rows, r.Sum().Rows) * model.Outputs
	b := &LinearBatch{Model: model, Link: problem.LinkOf(model.Loss), run: r, loss: model.Loss, trial: make([]float64, model.Outputs)}
	b.Sums, b.Targets, b.Derivatives = make([]float64, size), make([]float64, size), make([]float64, size)
	b.Model.Loss = nil
	return b
}

// Differentiate sets the Derivatives of the first rows, and returns the last one's
// bound on the curvature; see [problem.RowLoss]. It counts as BatchGradient does.
func (b *LinearBatch) Differentiate(rows int) (curvature float64) {
	b.run.spend(visits(rows))
	b.rows = rows
	k := b.Model.Outputs
	if len(b.Sums) == k {
		return b.loss.Derivative(b.Derivatives, b.Sums, b.Targets)
	}
	for at := 0; at < rows*k; at += k {
		curvature = b.loss.Derivative(b.Derivatives[at:at+k], b.Sums[at:at+k], b.Targets[at:at+k])
	}
	return curvature
}

// CountRows counts as Differentiate does for so many single rows in turn, whose derivatives
// the solver finds by the Link.
func (b *LinearBatch) CountRows(rows int) {
	d := b.run.driver
	affordable := int(min(int64(rows), d.maxF-d.total.F, d.maxPasses-d.total.Passes))
	b.run.spend(visits(affordable))
	if affordable < rows {
		b.run.spend(visits(1)) // which halts the solver
	}
}

// Loss returns the mean loss of those rows at the sums Sums − step·along. Unless the
// step is 0, it counts as their share of an objective, and as no further visit.
func (b *LinearBatch) Loss(step float64, along []float64) float64 {
	if step != 0 {
		b.run.spend(&Counts{F: int64(b.rows)})
	}
	loss, k := 0.0, b.Model.Outputs
	for at := 0; at < b.rows*k; at += k {
		for j := range b.trial {
			b.trial[j] = b.Sums[at+j] - float64(step*along[at+j])
		}
		loss += b.loss.Value(b.trial, b.Targets[at:at+k])
	}
	return loss / float64(b.rows)
}

// A Stepper is a [problem.RowStepper] whose steps are counted.
type Stepper struct {
	stepper problem.RowStepper
	run     *Run
	work    []problem.RowWork
}

// Stepper is [problem.SteppingSum.RowStepper].
func (r *Run) Stepper(x []float64, inTurn bool) *Stepper {
	stepper := offering[problem.SteppingSum](r, problem.NeedStepper|problem.NeedGradient).RowStepper(x, inTurn)
	return &Stepper{stepper, r, stepper.Work()}
}

// Step is [problem.RowStepper.Step]. It counts as the stepper's Work says.
func (s *Stepper) Step(rows []int32, steps []float64) {
	d, n, objectives := s.run.driver, int64(len(rows)), int64(0)
	for _, w := range s.work {
		objectives += n * w.Values
	}
	// The budget must cover all the layers before any is counted.
	if s.run.ended {
		panic(halt{})
	} else if objectives > d.maxF-d.total.F {
		panic(halt{budget: "max_evals"})
	}
	for _, w := range s.work {
		d.spend(cmp.Or(w.Layer, s.run.layer), &Counts{F: n * w.Values, J: n * w.Gradients, Passes: n * w.Visits})
	}
	s.stepper.Step(rows, steps)
}

// Weights is [problem.RowStepper.Weights].
func (s *Stepper) Weights(x []float64) { s.stepper.Weights(x) }

// visits returns the counts of a visit, an objective and a gradient for each of so many rows.
func visits(rows int) *Counts { return &Counts{F: int64(rows), J: int64(rows), Passes: int64(rows)} }
