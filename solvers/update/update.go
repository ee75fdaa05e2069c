// Package update runs an update rule on minibatches. A [Rule] says only how the
// weights move for a gradient and a step. [Descend] does the rest, once for all
// rules: it draws the rows, follows the schedule, clips, decays and reports each pass.
package update

import (
	"github.com/gradus/gradus/internal/settings"
	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/iterate"
	"github.com/gradus/gradus/solvers/problem"
	"github.com/gradus/gradus/solvers/sampling"
)

// A Rule moves the weights. Any can be written as a [Func]. [Plain], [Linear] and
// [Adaptive] are special forms, which have faster paths.
type Rule interface {
	// start returns the state that suits the rule, and what to do at each step.
	start(run *driver.Run, x []float64, use iterate.Use) (iterate.State, func(step float64))
}

// A Func updates x, given the gradient g of a batch with the penalty's. It may
// overwrite g. [driver.Run.Shapes] tells where each layer lies in both.
type Func func(x, g []float64, step float64)

func (f Func) start(run *driver.Run, x []float64, _ iterate.Use) (iterate.State, func(float64)) {
	state := iterate.NewWhole(run, x)
	return state, func(step float64) {
		x, g := state.Gradient()
		f(x, g, step)
	}
}

// Plain is the rule x ← x − step·g.
type Plain struct {
	Rule   problem.LearningRule // what stands for a linear model's gradient
	InTurn bool                 // see [problem.SteppingSum]
}

func (p Plain) start(run *driver.Run, x []float64, use iterate.Use) (iterate.State, func(float64)) {
	state, move := iterate.New(run, x, use), &iterate.Move{Y: iterate.KeepY()}
	return state, func(step float64) {
		move.X = iterate.Downhill(step)
		state.Move(move)
	}
}

// Linear is a rule that is linear in x, g and one more vector. It sets the move for a step.
type Linear func(move *iterate.Move, step float64)

func (l Linear) start(run *driver.Run, x []float64, use iterate.Use) (iterate.State, func(float64)) {
	use.Y = true
	state, move := iterate.New(run, x, use), &iterate.Move{}
	return state, func(step float64) {
		l(move, step)
		state.Move(move)
	}
}

// Options are the settings that every update rule takes, beside its [StepSchedule].
// The zero value changes nothing.
type Options struct {
	Warmup      float64  `key:"warmup" default:"0" range:"[0,inf)" help:"Passes over which the step rises in a line to its full size."`
	Schedule    string   `key:"schedule" default:"constant" choices:"constant|cosine|linear|exponential" pytorch:"lr_scheduler scheduler CosineAnnealingLR=cosine LinearLR=linear ExponentialLR=exponential" matlab:"LearnRateSchedule; There is no piecewise schedule." help:"How the step falls from the end of the warm-up to the end of the budget."`
	Final       *float64 `key:"final" range:"[0,1]" pytorch:"eta_min end_factor; It is a share of step." help:"Share of step at which the schedule ends: by default 0, or 0.01 for exponential."`
	WeightDecay *float64 `key:"weight_decay" default:"0" range:"[0,inf)" pytorch:"weight_decay; It is always decoupled, as in AdamW, and spares the biases. For a term in the gradient, use l2 under objective." help:"Each step first multiplies the weights, but not the biases, by 1 − step·weight_decay. It is no part of the objective."`
	Clip        float64  `key:"clip,off" range:"(0,inf)" pytorch:"max_norm clip_grad_norm" matlab:"GradientThreshold; It limits the norm of the whole gradient, as global-l2norm does." help:"A gradient with a larger norm is scaled down to this one."`
}

// Validate refuses an exponential fall to zero.
func (o Options) Validate() error {
	if o.Schedule == "exponential" && o.Final != nil && *o.Final == 0 {
		return settings.Errorf("final", "an exponential schedule never reaches 0; give a share such as 0.01")
	}
	return nil
}

// Descend applies the rule to minibatches until the run ends. Each step takes the
// gradient, clips it, decays the weights, and then calls the rule.
func Descend(run *driver.Run, x []float64, rule Rule, schedule StepSchedule, o Options, rows sampling.Settings) (driver.Exit, error) {
	decay := 0.0
	if o.WeightDecay != nil {
		decay = *o.WeightDecay
	}
	use := iterate.Use{Batch: int(rows.Batch), Clips: o.Clip > 0, Decays: decay > 0}
	plan := newPlan(run, schedule, o, use.Batch)
	if plain, ok := rule.(Plain); ok {
		use.Rule = plain.Rule
		if stepper := iterate.NewStepper(run, x, use, plain.InTurn); stepper != nil {
			return stepByRows(run, x, stepper, plan, rows.Order)
		}
	}
	state, update := rule.start(run, x, use)
	restrained := use.Clips || use.Decays
	batches := sampling.NewMinibatches(run, state, rows)
	if plan.constant() && !restrained {
		return sampling.Descend(run, batches, func() { update(schedule.Step) })
	}
	k := int64(0)
	return sampling.Descend(run, batches, func() {
		step := plan.step(k, batches.Drawn)
		if restrained {
			state.ClipAndDecay(o.Clip, float64(step*decay))
		}
		update(step)
		k++
	})
}

// stepByRows lets the stepper make the steps, a stretch of rows at a time.
func stepByRows(run *driver.Run, x []float64, stepper iterate.Stepper, plan *plan, order sampling.Order) (driver.Exit, error) {
	// A stretch is short enough for a large problem to notice an interrupt soon.
	stretch := 256
	if plan.curvature != nil {
		stretch = 8 // the steps depend on x, which changes little in so few
	}
	n := run.Sum().Rows
	sampler, steps := sampling.NewSampler(run, order, n), make([]float64, min(stretch, n))
	for drawn := int64(0); ; {
		for rows := sampler.Pass(); len(rows) > 0; {
			size := min(len(steps), len(rows))
			if drawn == 0 || !plan.constant() {
				for k := range size {
					steps[k] = plan.step(drawn+int64(k), drawn+int64(k))
				}
			}
			stepper.Step(rows[:size], steps[:size])
			if plan.curvature != nil {
				stepper.Weights(x)
			}
			rows, drawn = rows[size:], drawn+int64(size)
		}
		stepper.Weights(x)
		if !run.Accept(x) {
			return driver.Stopped, nil
		}
	}
}
