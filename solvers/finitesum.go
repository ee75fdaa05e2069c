package solvers

import "github.com/gradus/gradus/internal/kernel"

// The interfaces in this file are optional. A [FiniteSum] that implements them
// is solved by the same iterations, with less time and memory.

// SmoothSum is a finite sum that knows the scale of its rows, from which the
// methods that sample rows take their default steps.
type SmoothSum interface {
	FiniteSum
	// RowCurvature returns the largest and the mean of bounds on the second
	// derivatives of the ℓᵢ, or of estimates of them. They rest on the data alone:
	// no loss is evaluated.
	RowCurvature() (largest, mean float64)
}

// FetchingSum is a finite sum whose rows lie in memory.
type FetchingSum interface {
	FiniteSum
	// Fetch asks the memory for a row that a batch will soon need.
	Fetch(row int32)
}

// LinearSum is a finite sum that may be a [LinearModel].
type LinearSum interface {
	FiniteSum
	// LinearOutputs returns the number of the model's outputs, or 0 if this
	// instance is no linear model.
	LinearOutputs() int
	// LinearModel describes the model, with the slopes of the given rule.
	LinearModel(rule LearningRule) LinearModel
}

// A LinearModel has losses that depend on x only through the sums z = Wᵀa + b of
// a row a. x holds W, Inputs × Outputs by rows, and then b if there is one. The
// penalty is the same for all of W, and the same for all of b. The slices are
// read-only.
type LinearModel struct {
	Inputs, Outputs int
	Bias            bool

	// Dense holds the rows one after another. If it is nil, row i has Values[k] in
	// column Columns[k] for Start[i] ≤ k < Start[i+1], and no column twice.
	Dense   []float64
	Start   []int
	Columns []int32
	Values  []float64

	Targets []float64 // Rows × Outputs
	Loss    RowLoss
}

// A RowLoss prices the sums z of one row against its targets y.
type RowLoss interface {
	Value(z, y []float64) float64
	// Slope stores ∂ℓ/∂z in slope. It returns a bound on the loss's curvature along
	// the ray from z towards −slope, which spares most trials of a line search, or
	// +Inf if it knows none.
	Slope(slope, z, y []float64) (curvature float64)
}

// A LearningRule says what stands for the slope of a [RowLoss]. The classic
// rules need no derivative of the output's activation.
type LearningRule int

// The learning rules.
const (
	GradientRule LearningRule = iota // the derivative itself
	HebbRule                         // the output less its target
	DeltaRule                        // the derivative or, behind a threshold, z less a target of ±1
)

// NetworkSum is a finite sum that may be a network, which can step by itself.
type NetworkSum interface {
	FiniteSum
	// RowStepper returns a stepper that starts at x, or nil if this instance has
	// none. With inTurn, the layers move one after another from the last, and each
	// passes the error down through its new weights and its new outputs.
	RowStepper(x []float64, inTurn bool) RowStepper
}

// A RowStepper holds a network's weights, and moves them one row at a time.
type RowStepper interface {
	// Step moves by −steps[k]·(∇ℓᵢ + Penalty·x/Weight) for each i = rows[k] in turn.
	Step(rows []int32, steps []float64)
	// Weights stores the current weights in x.
	Weights(x []float64)
	// Repeats tells, for each layer from the first, whether a step in turn
	// evaluates that layer's outputs a second time.
	Repeats() []bool
}

// drawGradient is BatchGradient for rows that were just drawn. They count as a
// visit even where neither they nor x differ from the last, or a run at a fixed
// point would never spend its budget of passes.
func (r *Run) drawGradient(g, x []float64, batch []int32) float64 {
	r.last.x = r.last.x[:0]
	r.spendOnSlopes(len(batch))
	return offering[FiniteSum](r, NeedRows|NeedGradient).BatchGradient(g, x, batch)
}

// spendOnSlopes counts what BatchGradient would for so many rows.
func (r *Run) spendOnSlopes(rows int) {
	r.spend(&Counts{F: int64(rows), J: int64(rows), Passes: int64(rows)})
}

// spendOnTrial counts the losses of rows of a linear model at a trial point.
// They follow from the sums at hand, so the rows are not visited again.
func (r *Run) spendOnTrial(rows int) { r.spend(&Counts{F: int64(rows)}) }

// spendInTurn counts steps of a RowStepper whose layers move in turn. A row is
// one visit. The last layer's gradient follows an objective, and so does that of
// any layer for which the one above is evaluated again.
func (r *Run) spendInTurn(repeats []bool, rows int) {
	n, d := int64(rows), r.driver
	objectives := n
	for _, again := range repeats[1:] {
		if again {
			objectives += n
		}
	}
	// The budget must cover all the layers before any is counted.
	if objectives > d.maxF-d.total.F {
		panic(halt{budget: "max_evals"})
	}
	d.spend(len(repeats), &Counts{F: n, J: n, Passes: n})
	for below, again := range repeats[1:] {
		work := Counts{J: n}
		if again {
			work.F = n
		}
		d.spend(below+1, &work)
	}
}

// linearOutputs returns the number of outputs if p is a linear model, or else 0.
func linearOutputs(p Problem) int {
	if linear, ok := p.(LinearSum); ok {
		return linear.LinearOutputs()
	}
	return 0
}

// A rowScale holds the curvatures from which default steps follow.
type rowScale struct{ largest, mean, penalty float64 }

// rowScale returns the problem's own, or curvatures that suit inputs of size 1.
func (r *Run) rowScale() rowScale {
	sum := r.Sum()
	scale := rowScale{largest: 10, mean: 10, penalty: kernel.MaxAbs(sum.Penalty) / sum.Weight}
	if bounded, ok := r.problem.(SmoothSum); ok {
		if largest, mean := bounded.RowCurvature(); largest > 0 {
			scale.largest, scale.mean = largest, mean
		}
	}
	return scale
}

// step returns share/L for the curvature L to expect of a batch (Gower and others
// 2019), with the share kept to 1, from which on a step can overshoot.
func (s rowScale) step(share float64, batch int) float64 {
	return min(share, 1) / (s.mean + (s.largest-s.mean)/float64(batch) + s.penalty)
}

// rowStepper returns the problem's stepper at x, or nil.
func (r *Run) rowStepper(x []float64, inTurn bool) RowStepper {
	if network, ok := offering[FiniteSum](r, NeedRows|NeedGradient).(NetworkSum); ok {
		return network.RowStepper(x, inTurn)
	}
	return nil
}
