package iterate

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/problem"
)

// queued is [scalar] for sparse rows and a loss with a [problem.Link]. Most methods choose
// their move without looking at the gradient. So a row is not evaluated when it is sampled:
// its step waits in a queue, which one kernel takes in half the time and with the same
// bits. A method that does look at the gradient gets the step of [scalar].
type queued struct {
	scalar
	model kernel.SparseModel
	steps []kernel.SparseStep

	upcoming  []int32 // starts with the sampled row until that is evaluated, and is then nil
	exchanges bool    // Exchange was called for it
}

func newQueued(run *driver.Run, x []float64, batch *driver.LinearBatch, use Use) *queued {
	const length = 128
	s := scalar{linear: *newLinear(run, x, batch, use)}
	q := &queued{scalar: s, steps: make([]kernel.SparseStep, 0, length)}
	// A record starts with the squared norm, which the kernel has no use for.
	q.model = kernel.SparseModel{Start: s.Model.Start, Columns: s.Model.Columns, Values: s.Model.Values, Pairs: s.weights.table.Data,
		Bias: s.bias, Records: s.records[1:], RecordSize: s.recordSize, Logistic: s.Link == problem.LogitLink}
	if s.bias == nil {
		q.model.Bias = make([]float64, 2)
	}
	return q
}

func (q *queued) Sample(upcoming []int32, _ int) {
	if q.upcoming != nil { // the last row was sampled, and no move followed
		q.evaluate()
	}
	q.upcoming, q.exchanges = upcoming, false
}

func (q *queued) Exchange(group int) {
	if q.upcoming != nil && !q.exchanges {
		q.exchanges = true
		return
	}
	q.evaluate()
	q.scalar.Exchange(group)
}

// evaluate takes the steps that wait, and then finds the sampled row's gradient.
func (q *queued) evaluate() {
	if len(q.steps) > 0 {
		q.flush()
	}
	if q.upcoming != nil {
		q.scalar.Sample(q.upcoming, 1)
		if q.exchanges {
			q.scalar.Exchange(0)
		}
		q.upcoming = nil
	}
}

func (q *queued) flush() {
	q.model.Take(q.steps)
	q.steps = q.steps[:0]
}

// Move queues the step that [scalar.Move] would take.
func (q *queued) Move(m *Move) {
	p := &q.weights
	basis := m.matrix(q.penalty).after(p.basis)
	// At the end of an era, the table must be up to date.
	if q.upcoming == nil || !wellScaled(basis.determinant()) {
		q.evaluate()
		q.scalar.Move(m)
		return
	}
	q.CountRows(1)
	row := q.upcoming[0]
	if len(p.since) > 0 {
		q.prefetch(q.upcoming)
		p.catchUpColumns(row)
	}
	step := q.newStep(row, q.exchanges)
	p.basis, q.upcoming = basis, nil
	intoX, intoY := m.gains()
	step.Gain[0], step.Gain[1] = basis.solve(intoX, intoY)
	if q.bias != nil {
		bias := m.matrix(q.biasPenalty)
		step.BiasMap[0], step.BiasMap[1], step.BiasMap[2], step.BiasMap[3] = bias.xx, bias.yx, bias.xy, bias.yy
		step.BiasGain[0], step.BiasGain[1] = intoX, intoY
	}
}

// newStep adds one to the queue, for a row that is to be read in the present basis.
func (q *queued) newStep(row int32, exchanges bool) *kernel.SparseStep {
	if len(q.steps) == cap(q.steps) || q.model.Exchange != exchanges {
		q.flush()
		q.model.Exchange = exchanges
	}
	q.steps = q.steps[:len(q.steps)+1]
	step := &q.steps[len(q.steps)-1]
	step.Row, step.Basis[0], step.Basis[1] = int(row), q.weights.basis.xx, q.weights.basis.xy
	return step
}

// Step implements [Stepper], for a state without y. It is Sample and a Move downhill for each
// row, at a third of their cost: the basis is then a single factor.
func (q *queued) Step(rows []int32, steps []float64) {
	p, uncounted := &q.weights, 0
	for k, row := range rows {
		downhill := Downhill(steps[k])
		factor := downhill.factor(q.penalty) * p.basis.xx
		if !wellScaled(factor) || len(p.since) > 0 {
			q.Sample(rows[k:], 1)
			q.Move(&Move{Y: KeepY(), X: downhill})
			continue
		}
		step := q.newStep(row, false)
		p.basis.xx, step.Gain[0] = factor, 1/factor*downhill.G
		if q.bias != nil {
			step.BiasMap[0], step.BiasGain[0] = downhill.factor(q.biasPenalty), downhill.G
		}
		uncounted++
	}
	q.CountRows(uncounted)
}

// Weights implements [Stepper].
func (q *queued) Weights(x []float64) {
	weights, _ := q.Vectors()
	copy(x, weights)
}

func (q *queued) ClipAndDecay(clip, decay float64) {
	q.evaluate()
	q.scalar.ClipAndDecay(clip, decay)
}

func (q *queued) Vectors() (x, y []float64) {
	q.evaluate()
	return q.scalar.Vectors()
}

func (q *queued) Anchor() {
	q.evaluate()
	q.scalar.Anchor()
}

func (q *queued) SubtractAnchored() {
	q.evaluate()
	q.scalar.SubtractAnchored()
}

func (q *queued) Descends(lipschitz float64) bool {
	q.evaluate()
	return q.scalar.Descends(lipschitz)
}

func (q *queued) Agreement() float64 {
	q.evaluate()
	return q.scalar.Agreement()
}

func (q *queued) Zero() bool {
	q.evaluate()
	return q.scalar.Zero()
}
