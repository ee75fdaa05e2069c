package iterate

import (
	"github.com/gradus/gradus/internal/kernel"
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

func newQueued(s scalar) *queued {
	const length = 128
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

func (q *queued) Move(m *Move) {
	p := &q.weights
	basis := p.basis
	if p.hasY {
		basis = m.matrix(q.penalty).after(basis)
	} else {
		basis.xx *= m.X.factor(q.penalty)
	}
	// At the end of an era, the table must be up to date.
	if q.upcoming == nil || !wellScaled(basis.determinant()) {
		q.evaluate()
		q.scalar.Move(m)
		return
	}
	step := q.newStep()
	step.Basis[0], step.Basis[1] = p.basis.xx, p.basis.xy
	p.basis = basis
	if p.hasY {
		q.planPair(step, m)
	} else {
		q.planAlone(step, &m.X)
	}
}

// newStep adds one for the sampled row to the queue.
func (q *queued) newStep() *kernel.SparseStep {
	if len(q.steps) == cap(q.steps) || q.model.Exchange != q.exchanges {
		q.flush()
		q.model.Exchange = q.exchanges
	}
	q.CountRow()
	row := q.upcoming[0]
	if len(q.weights.since) > 0 {
		q.prefetch(q.upcoming)
		q.weights.catchUpColumns(row)
	}
	q.steps, q.upcoming = q.steps[:len(q.steps)+1], nil
	step := &q.steps[len(q.steps)-1]
	step.Row = int(row)
	return step
}

// planPair fills in the factors of [scalar.Move].
func (q *queued) planPair(step *kernel.SparseStep, m *Move) {
	intoX, intoY := m.gains()
	step.Gain[0], step.Gain[1] = q.weights.basis.solve(intoX, intoY)
	if q.bias != nil {
		bias := m.matrix(q.biasPenalty)
		step.BiasMap[0], step.BiasMap[1], step.BiasMap[2], step.BiasMap[3] = bias.xx, bias.yx, bias.xy, bias.yy
		step.BiasGain[0], step.BiasGain[1] = intoX, intoY
	}
}

// planAlone is planPair for a method whose [Use] has no Y. Its maps have one entry that
// matters, and working with all four would take a fifth of the step's time.
func (q *queued) planAlone(step *kernel.SparseStep, c *Combination) {
	step.Gain[0] = 1 / q.weights.basis.xx * c.G
	if q.bias != nil {
		step.BiasMap[0], step.BiasGain[0] = c.factor(q.biasPenalty), c.G
	}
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
