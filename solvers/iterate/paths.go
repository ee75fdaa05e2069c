package iterate

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/problem"
)

// This file alone chooses among the fast paths. Each takes the same steps as
// whole vectors do, to rounding.

// Use says what a method asks of its state.
type Use struct {
	Batch  int  // the most rows in a step
	Y      bool // y is used
	Memory bool // gradients are kept, by Exchange or Anchor
	Looks  bool // every move depends on a look at g, as in a line search
	Rule   problem.LearningRule

	Clips, Decays bool // see ClipAndDecay
}

// New returns the fastest state for a method that updates by [Move]. It takes over x.
func New(run *driver.Run, x []float64, use Use) State {
	// From this size on, dense batches go faster as matrix products.
	const productBatch = 16
	// A lazy state never writes out the penalty's gradient, so it can neither take the
	// norm of the whole nor keep that gradient while the weights decay.
	if run.Lacks(problem.NeedLinear) != nil || use.Clips || use.Decays && run.Sum().Penalty != nil {
		return newDense(run, x)
	}
	batch := run.LinearBatch(use.Rule, use.Batch)
	switch {
	case use.Batch == 1 && batch.Model.Outputs == 1:
		state := scalar{linear: *newLinear(run, x, batch, use)}
		if batch.Model.Dense == nil && batch.Link != problem.NoLink && !use.Looks {
			return newQueued(state)
		}
		return &state
	case batch.Model.Dense == nil || use.Batch < productBatch || use.Memory || use.Rule != problem.GradientRule:
		return newLinear(run, x, batch, use)
	}
	return newDense(run, x)
}

// A Whole state shows its vectors to a rule of any form.
type Whole interface {
	State
	// Gradient adds the penalty's gradient to g, and returns x and g for the rule to
	// update. Call it once a step, in place of Move.
	Gradient() (x, g []float64)
}

// NewWhole returns such a state, for which there is no fast path.
func NewWhole(run *driver.Run, x []float64) Whole { return newDense(run, x) }

// An Adaptive state scales each weight's step by running moments of its gradient.
type Adaptive interface {
	State
	Adapt(m *kernel.Moments)
}

// NewAdaptive returns the fastest state for such steps. summed tells that they are
// Adagrad's, which leave a weight and its moments alone where its gradient is zero.
func NewAdaptive(run *driver.Run, x []float64, use Use, summed bool) Adaptive {
	if summed && !use.Clips && !use.Decays && run.Sum().Penalty == nil && run.Lacks(problem.NeedLinear) == nil {
		batch := run.LinearBatch(use.Rule, use.Batch)
		if batch.Model.Dense == nil {
			use.Y = true
			return sparseAdagrad{newLinear(run, x, batch, use)}
		}
	}
	return newDense(run, x)
}

// A Stepper steps downhill on a stretch of single rows at a time, as a [problem.RowStepper]
// does. A [State] may be one too, for a method that does nothing else.
type Stepper interface {
	Step(rows []int32, steps []float64)
	Weights(x []float64)
}

// NewStepper returns the problem's own way to step downhill on single rows, if it
// has one and that is all that the method does, or else nil.
func NewStepper(run *driver.Run, x []float64, use Use, inTurn bool) *driver.Stepper {
	if use != (Use{Batch: 1}) || run.Lacks(problem.NeedStepper) != nil {
		return nil
	}
	return run.Stepper(x, inTurn)
}
