package solvers

// SAGA keeps the same gradients as [SAG], and steps along the drawn row's new
// gradient, less its kept one, plus the mean of all that are kept. That is an
// unbiased estimate of the full gradient, whose variance vanishes at the minimum.
type SAGA struct {
	TableSampling `defaults:"sampling=auto"`
}

func init() {
	Register(Method{Name: "saga", Family: VarianceReducedFamily, New: func() Solver { return &SAGA{} },
		Summary: "Corrects each sampled gradient by the kept gradients of all rows; like sag, but unbiased, so that it also bears shuffled rows.",
		Source:  "Defazio, Bach and Lacoste-Julien 2014"})
}

// Demands implements [Demanding].
func (s *SAGA) Demands(p Problem) (Demands, error) { return tableDemands(p, s.Batch), nil }

// unbiasedShare is the share of 1/L that SAGA and SVRG step by.
const unbiasedShare = 0.5

// Solve implements [Solver].
func (s *SAGA) Solve(run *Run, x []float64) (Exit, error) {
	t := newGradientTable(run, x, s.TableSampling)
	move, step, rows := &rowMove{y: unchangedY, x: blend{x: 1}}, s.Step, float64(run.Sum().Rows)
	return t.descend(func(group int, size float64) {
		if s.Step == 0 {
			step = unbiasedShare * t.search.step()
		}
		// The change in a group's gradient is weighted to be unbiased, and the new y
		// holds a part of it already.
		weight := size / float64(t.batch)
		if t.odds != nil {
			weight /= t.odds[group]
		}
		move.y.g, move.x.y, move.x.g, move.x.penalty = size, -step/rows, -step*(weight-size/rows), -step
		t.move(move)
	})
}
