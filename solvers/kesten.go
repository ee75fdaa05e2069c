package solvers

// Kesten is [SGD] with a step that shrinks only when the loss gradients of two
// successive batches disagree, that is, have a negative product. Far from a
// minimum they mostly agree, and the step stays long.
type Kesten struct {
	Step  float64 `key:"step" range:"(0,inf)" help:"The first step. By default it follows from the size of the rows."`
	Decay float64 `key:"decay" range:"(0,inf)" help:"After k disagreements the step is step/(1 + decay·k). Kesten's own is 1; by default it is one over the batches in a pass."`
	RowSampling
}

func init() {
	Register(Method{Name: "kesten", Family: StochasticFamily, New: func() Solver { return &Kesten{} },
		Summary: "Keeps sgd's step while successive gradients agree, and shrinks it each time they do not.",
		Source:  "Kesten 1958; for vectors, Delyon and Juditsky 1993"})
}

// Demands implements [Demanding].
func (*Kesten) Demands(p Problem) (Demands, error) { return rowDemands(p, 5), nil }

// Solve implements [Solver].
func (k *Kesten) Solve(run *Run, x []float64) (Exit, error) {
	d := newRowDescent(run, x, k.Order, rowUse{batch: k.Batch})
	schedule := StepSchedule{Step: stepOrDefault(run, k.Step, 2*quietShare(k.Batch), k.Batch), Decay: k.Decay, Power: 1}
	if k.Decay == 0 {
		schedule.Decay = float64(d.batch) / float64(run.Sum().Rows)
	}
	move, disagreements := &rowMove{y: unchangedY}, 0.0
	return d.descend(func() {
		if d.agreement() < 0 {
			disagreements++
		}
		move.x = downhill(schedule.at(disagreements))
		d.move(move)
	})
}
