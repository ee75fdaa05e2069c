package sampling

import (
	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/iterate"
	"github.com/gradus/gradus/solvers/problem"
)

// An Estimate is a way to form a gradient from sampled rows.
type Estimate interface {
	// Pass forms the gradient of each step of one pass, and calls update after each.
	Pass(update func())
	// Vectors returns the point to report, and the second vector of an [iterate.State].
	Vectors() (x, y []float64)
}

// Descend makes passes, and reports each, until the run ends.
func Descend(run *driver.Run, estimate Estimate, update func()) (driver.Exit, error) {
	for {
		estimate.Pass(update)
		x, _ := estimate.Vectors()
		if !run.Accept(x) {
			return driver.Stopped, nil
		}
	}
}

// Minibatches estimates the gradient by that of a batch of rows.
type Minibatches struct {
	iterate.State
	Size  int   // of the next batch, unless the pass has fewer rows left
	Drawn int64 // rows, before the current batch

	sampler *Sampler
}

// NewMinibatches returns an estimate that leaves its gradients in state.
func NewMinibatches(run *driver.Run, state iterate.State, s Settings) *Minibatches {
	rows := run.Sum().Rows
	return &Minibatches{State: state, Size: min(int(s.Batch), rows), sampler: NewSampler(run, s.order(), rows)}
}

// Pass implements [Estimate].
func (m *Minibatches) Pass(update func()) {
	for rows := m.sampler.Pass(); len(rows) > 0; {
		size := min(m.Size, len(rows))
		m.Sample(rows, size)
		update()
		rows, m.Drawn = rows[size:], m.Drawn+int64(size)
	}
}

// Passes returns how many passes lie before the current batch.
func (m *Minibatches) Passes() float64 { return float64(m.Drawn) / float64(len(m.sampler.rows)) }

// Row returns the first row of the current batch.
func (m *Minibatches) Row() int32 { return m.sampler.rows[m.Drawn%int64(len(m.sampler.rows))] }

// Demands implements [driver.Demanding] for a method that embeds the settings, and
// holds no more vectors than its [iterate.State] does.
func (Settings) Demands(p problem.Problem) (driver.Demands, error) {
	const vectors = 5
	demands := driver.Demands{Needs: problem.NeedRows | problem.NeedGradient, Bytes: float64(8 * vectors * p.Dim())}
	if problem.Lacks(p, problem.NeedRows) != nil {
		return demands, nil
	}
	perRow := 2 // the order of a pass and, for a linear model, a record of the row
	if problem.Lacks(p, problem.NeedLinear) == nil {
		perRow += 2 * p.(problem.LinearSum).LinearOutputs()
	}
	demands.Bytes += float64(8 * perRow * p.(problem.FiniteSum).Sum().Rows)
	return demands, nil
}

// Anchored is the estimate of SVRG. y is the full gradient at an anchor, which moves
// to x every few passes, and g is a batch's gradient less the same batch's there.
type Anchored struct {
	*Minibatches
	Search *LipschitzSearch // nil unless it was asked for

	every, passes int
}

// NewAnchored returns an estimate that takes over x.
func NewAnchored(run *driver.Run, x []float64, s Settings, every int, search bool) *Anchored {
	state := iterate.New(run, x, iterate.Use{Batch: int(s.Batch), Y: true, Memory: true, Looks: true})
	a := &Anchored{Minibatches: NewMinibatches(run, state, s), every: every}
	if search {
		batches := (run.Sum().Rows + a.Size - 1) / a.Size
		a.Search = newLipschitzSearch(RowCurvature(run, x), batches, false)
	}
	return a
}

// Pass implements [Estimate].
func (a *Anchored) Pass(update func()) {
	if a.passes%a.every == 0 {
		a.Anchor()
	}
	a.passes++
	a.Minibatches.Pass(func() {
		if a.Search != nil {
			a.Search.refine(a.State, 0)
		}
		a.SubtractAnchored()
		update()
	})
}
