package solvers

// DualAveraging steps by all the k gradients so far, each with the same weight.
// Nesterov's form goes from the start, x = x₀ − αₖ·Σg. Samolyuk's (2017, equation
// 13) goes on from the last point, x ← x − αₖ·Σg/k. In both, αₖ falls as 1/√k.
type DualAveraging struct {
	Step  float64 `key:"step" range:"(0,inf)" help:"The first step. By default it follows from the size of the rows."`
	Decay float64 `key:"decay" default:"1" range:"(0,inf)" help:"After t passes the step is step/√(1 + decay·t)."`
	From  string  `key:"from" default:"start" choices:"start|last" help:"start steps from the starting weights along the sum of all gradients so far; last steps from the last point along their mean."`
	RowSampling
}

func init() {
	Register(Method{Name: "dual-averaging", Family: StochasticFamily, New: func() Solver { return &DualAveraging{} },
		Summary: "Steps by the mean of every gradient so far, so that late rows weigh as much as early ones.",
		Source:  "Nesterov 2009; Xiao 2010"})
}

// Demands implements [Demanding].
func (*DualAveraging) Demands(p Problem) (Demands, error) { return rowDemands(p, 4), nil }

// Solve implements [Solver].
func (a *DualAveraging) Solve(run *Run, x []float64) (Exit, error) {
	share := 2 * quietShare(a.Batch)
	if a.From == "last" {
		share = 1 // a mean of many gradients has little noise
	}
	schedule := StepSchedule{Step: stepOrDefault(run, a.Step, share, a.Batch), Decay: a.Decay, Power: 0.5}
	d := newRowDescent(run, x, a.Order, rowUse{batch: a.Batch, second: true})
	move, k, last := &rowMove{}, 0.0, 0.0
	return d.descend(func() {
		step := schedule.at(d.passes())
		switch k++; {
		case a.From == "last": // y is Σg/k
			move.y, move.x = blend{y: 1 - 1/k, g: 1 / k, penalty: 1 / k}, blend{x: 1, y: -step}
		case k == 1: // y is x₀
			move.y, move.x = blend{x: 1}, downhill(step)
		default: // x − x₀ shrinks as the step does
			move.y, move.x = unchangedY, blend{x: step / last, y: 1 - step/last, g: -step, penalty: -step}
		}
		d.move(move)
		last = step
	})
}
