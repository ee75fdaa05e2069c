package solvers

import "math"

// DualAveraging steps by the mean ḡ of all the k gradients so far, each with the
// same weight. Nesterov's form goes there from the start, x = x₀ − α√k·ḡ. The
// survey's equation 13 goes on from the last point, x ← x − α·ḡ.
type DualAveraging struct {
	Step float64 `key:"step" range:"(0,inf)" help:"α below. By default it follows from the size of the rows."`
	From string  `key:"from" default:"start" choices:"start|last" help:"With the mean g of all k gradients so far, start gives Nesterov's x = x₀ − α√k·g, and last gives x ← x − α·g."`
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
	share := 1.0
	if a.From == "last" {
		// Old gradients act as an undamped momentum, which only a short step bears.
		share = float64(a.Batch) / float64(run.Sum().Rows)
	}
	step := stepOrDefault(run, a.Step, share)
	d := newRowDescent(run, x, a.Order, rowUse{batch: a.Batch, second: true})
	move, k := &rowMove{}, 0.0
	return d.descend(func() {
		k++
		switch {
		case a.From == "last": // y is ḡ
			move.y, move.x = blend{y: 1 - 1/k, g: 1 / k, penalty: 1 / k}, blend{x: 1, y: -step}
		case k == 1: // y is x₀
			move.y, move.x = blend{x: 1}, downhill(step)
		default:
			// √k·(x − x₀) is −α times the sum of the gradients, so it grows by −α·g.
			move.y, move.x = unchangedY, downhill(step/math.Sqrt(k))
			move.x.x = math.Sqrt(1 - 1/k)
			move.x.y = 1 - move.x.x
		}
		d.move(move)
	})
}
