package problem

import (
	"iter"
	"math"

	"github.com/gradus/gradus/internal/kernel"
)

// FiniteSum is a problem of the form that [Sum] describes. A batch lists rows
// from 0, and may repeat them.
type FiniteSum interface {
	Problem
	Sum() Sum
	// BatchValue returns the mean of the batch's losses ℓᵢ, without the penalty.
	BatchValue(x []float64, batch []int32) float64
	// BatchGradient stores the gradient of that mean in g, and returns the mean.
	BatchGradient(g, x []float64, batch []int32) float64
}

// Sum describes f(x) = Weight·meanᵢ ℓᵢ(x) + ½ Σⱼ Penalty[j]·xⱼ².
type Sum struct {
	Rows    int
	Weight  float64   // 1 for a mean, Rows for a sum
	Penalty []float64 // nil for none; read-only
}

// The interfaces below are optional. A [FiniteSum] that implements them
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

// StiffeningSum is a [SmoothSum] whose curvature grows with its variables.
type StiffeningSum interface {
	SmoothSum
	// Stiffening returns the factor, at least 1, by which the curvature at x exceeds
	// RowCurvature, and the most that it can be. No loss is evaluated.
	Stiffening() (at func(x []float64) float64, most float64)
}

// ExpectingSum is a finite sum that evaluates a row sooner for knowing of it early.
type ExpectingSum interface {
	FiniteSum
	// Expect announces a row of the next batch.
	Expect(row int32)
}

// Shaped is a problem whose variables form matrices.
type Shaped interface {
	Problem
	// Shapes returns one for each layer, from the first. Together they cover x.
	Shapes() []Shape
}

// A Shape places a layer in x. From Offset come its weights, a matrix stored by rows
// with a row for each input and a column for each unit, and then its Biases.
type Shape struct{ Offset, Rows, Cols, Biases int }

// WeightsIn returns the layer's matrix within v, which is laid out like x.
func (s Shape) WeightsIn(v []float64) []float64 { return v[s.Offset:][:s.Rows*s.Cols] }

// BiasesIn returns the layer's biases within v.
func (s Shape) BiasesIn(v []float64) []float64 { return v[s.Offset+s.Rows*s.Cols:][:s.Biases] }

// LinearSum is a finite sum that is a [LinearModel].
type LinearSum interface {
	FiniteSum
	// LinearOutputs returns the number of the model's outputs.
	LinearOutputs() int
	// LinearModel describes the model, with the derivatives of the given rule.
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

// A Link says that the derivative of a [RowLoss] by each sum z is μ(z) − y, for the mean
// function μ of a generalised linear model (Nelder and Wedderburn 1972).
type Link int

// A LinkedLoss is a [RowLoss] that tells its link, which makes steps on sparse rows faster.
type LinkedLoss interface {
	RowLoss
	Link() Link
}

// LinkOf returns that of a loss, or NoLink if it does not tell.
func LinkOf(loss RowLoss) Link {
	if linked, ok := loss.(LinkedLoss); ok {
		return linked.Link()
	}
	return NoLink
}

// The links.
const (
	NoLink       Link = iota // the derivative has another form
	IdentityLink             // μ(z) = z: least squares
	LogitLink                // μ is the logistic function: cross-entropy for two classes
)

// A RowLoss is the loss of the sums z of one row against its targets y.
type RowLoss interface {
	Value(z, y []float64) float64
	// Derivative stores ∂ℓ/∂z in d. It returns a bound on the loss's curvature along
	// the ray from z towards −d, which spares most trials of a line search, or +Inf if
	// it knows none.
	Derivative(d, z, y []float64) (curvature float64)
}

// A LearningRule says what stands for the derivative of a [RowLoss]. The classic
// rules need no derivative of the output's activation.
type LearningRule int

// The learning rules.
const (
	GradientRule LearningRule = iota // the derivative itself
	HebbRule                         // the output less its target
	DeltaRule                        // the derivative or, behind a threshold, z less a target of ±1
)

// SteppingSum is a finite sum that can step on single rows without forming their gradients.
type SteppingSum interface {
	FiniteSum
	// RowStepper returns a stepper that starts at x. With inTurn, the layers move one
	// after another from the last, each by a gradient that sees the moves before it.
	RowStepper(x []float64, inTurn bool) RowStepper
}

// A RowStepper holds the variables, and moves them one row at a time.
type RowStepper interface {
	// Step moves by −steps[k]·(∇ℓᵢ + Penalty·x/Weight) for each i = rows[k] in turn.
	Step(rows []int32, steps []float64)
	// Weights stores the current variables in x.
	Weights(x []float64)
	// Work returns what a step on one row evaluates. The visit comes first.
	Work() []RowWork
}

// RowWork counts the evaluations of one row for a layer, from 1, or with Layer 0 for all at once.
type RowWork struct {
	Layer                     int
	Values, Gradients, Visits int64
}

// LinearObjective is the problem that a [LinearModel] poses under its rule. It
// is plain and slow, and serves to judge where a classic rule has ended.
type LinearObjective struct {
	Model LinearModel
	Sum   Sum
}

// Dim implements [Problem].
func (o LinearObjective) Dim() int {
	if o.Model.Bias {
		return (o.Model.Inputs + 1) * o.Model.Outputs
	}
	return o.Model.Inputs * o.Model.Outputs
}

// Value implements [Problem].
func (o LinearObjective) Value(x []float64) float64 { return o.Gradient(make([]float64, len(x)), x) }

// Gradient implements [Problem].
func (o LinearObjective) Gradient(g, x []float64) float64 {
	m, k, total := &o.Model, o.Model.Outputs, 0.0
	z, derivative := make([]float64, k), make([]float64, k)
	clear(g)
	for i := range o.Sum.Rows {
		clear(z)
		for j, a := range m.entries(i) {
			kernel.Axpy(z, a, x[j*k:][:k])
		}
		targets := m.Targets[i*k:][:k]
		total += m.Loss.Value(z, targets)
		m.Loss.Derivative(derivative, z, targets)
		for j, a := range m.entries(i) {
			kernel.Axpy(g[j*k:][:k], a, derivative)
		}
	}
	weight := o.Sum.Weight / float64(o.Sum.Rows)
	kernel.Scale(g, weight, g)
	value := float64(weight * total)
	for j, penalty := range o.Sum.Penalty {
		g[j] = math.FMA(penalty, x[j], g[j])
		value = math.FMA(0.5*penalty*x[j], x[j], value)
	}
	return value
}

// entries yields the columns and values of row i, and then a 1 for the bias.
func (m *LinearModel) entries(i int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		columns, values := m.Row(int32(i))
		for k, value := range values {
			j := k
			if m.Dense == nil {
				j = int(columns[k])
			}
			if !yield(j, value) {
				return
			}
		}
		if m.Bias {
			yield(m.Inputs, 1)
		}
	}
}

// Row returns the values of row i, and their columns if it is sparse.
func (m *LinearModel) Row(i int32) (columns []int32, values []float64) {
	if m.Dense != nil {
		return nil, m.Dense[int(i)*m.Inputs:][:m.Inputs]
	}
	from, to := m.Start[i], m.Start[i+1]
	return m.Columns[from:to], m.Values[from:to]
}
