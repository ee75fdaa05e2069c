package solvers

// ASG is averaged stochastic gradient descent. It steps as [SGD] does, and
// reports the mean of the points that it has stepped to, in which the noise of a
// long step cancels.
type ASG struct {
	StepSchedule
	AverageFrom float64 `key:"average_from" default:"0" range:"[0,inf)" help:"Passes after which averaging starts; until then the last point is reported."`
	RowSampling
}

func init() {
	Register(Method{Name: "asg", Family: StochasticFamily, New: func() Solver { return &ASG{} },
		Summary: "Reports the average of sgd's iterates, which bears a longer step than the last iterate does.",
		Source:  "Polyak and Juditsky 1992; Ruppert 1988"})
}

// Demands implements [Demanding].
func (*ASG) Demands(p Problem) (Demands, error) { return rowDemands(p, 4), nil }

// Solve implements [Solver].
func (a *ASG) Solve(run *Run, x []float64) (Exit, error) {
	schedule := a.StepSchedule
	// 1/4L is the step of Bach and Moulines (2013) for least squares.
	schedule.Step = stepOrDefault(run, a.Step, 0.25*float64(a.Batch), a.Batch)
	d := newRowDescent(run, x, a.Order, rowUse{batch: a.Batch, second: true})
	move, averaged := &rowMove{y: unchangedY}, 0.0
	for {
		d.pass(func() {
			step := schedule.at(d.passes())
			if move.x = downhill(step); d.passes() >= a.AverageFrom {
				averaged++
				share := 1 / averaged
				move.y = blend{y: 1 - share, x: share, g: -share * step, penalty: -share * step}
			}
			d.move(move)
		})
		reported, average := d.vectors()
		if averaged > 0 {
			reported = average
		}
		if !run.Accept(reported) {
			return Stopped, nil
		}
	}
}
