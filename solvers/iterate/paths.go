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
	case canQueue(batch, use):
		return newQueued(run, x, batch, use)
	case use.Batch == 1 && batch.Model.Outputs == 1:
		return &scalar{linear: *newLinear(run, x, batch, use)}
	case batch.Model.Dense == nil || use.Batch < productBatch || use.Memory || use.Rule != problem.GradientRule:
		return newLinear(run, x, batch, use)
	}
	return newDense(run, x)
}

func canQueue(batch *driver.LinearBatch, use Use) bool {
	return use.Batch == 1 && !use.Looks && batch.Model.Outputs == 1 && batch.Model.Dense == nil && batch.Link != problem.NoLink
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

// A Stepper steps downhill on a stretch of single rows at a time, as a [problem.RowStepper] does.
type Stepper interface {
	Step(rows []int32, steps []float64)
	Weights(x []float64)
}

// NewStepper returns one if the problem has a fast way to take such steps and they are
// all that the method does, or else nil.
func NewStepper(run *driver.Run, x []float64, use Use, inTurn bool) Stepper {
	switch {
	case use != (Use{Batch: 1}):
		return nil
	case run.Lacks(problem.NeedStepper) == nil:
		return run.Stepper(x, inTurn)
	case run.Lacks(problem.NeedLinear) != nil:
		return nil
	}
	if batch := run.LinearBatch(use.Rule, use.Batch); canQueue(batch, use) {
		return newQueued(run, x, batch, use)
	}
	return nil
}
