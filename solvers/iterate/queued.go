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
	q.model = kernel.SparseModel{Start: s.Model.Start, Columns: s.Model.Columns, Values: s.Model.Values, Pairs: s.weights.table.Data,
		Bias: s.bias, Records: s.records[1:], RecordSize: s.recordSize, Logistic: s.Link == problem.LogitLink}
	if s.bias == nil {
		q.model.Bias = make([]float64, 2)
	}
	return q
}

func (q *queued) Sample(upcoming []int32, _ int) { q.upcoming, q.exchanges = upcoming, false }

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
	if q.upcoming == nil || !q.enqueue(m) {
		q.evaluate()
		q.scalar.Move(m)
	}
}

// enqueue refuses a move that ends an era, for which the table must be up to date.
func (q *queued) enqueue(m *Move) bool {
	if len(q.steps) == cap(q.steps) || q.model.Exchange != q.exchanges {
		q.flush()
		q.model.Exchange = q.exchanges
	}
	p, longer := &q.weights, q.steps[:len(q.steps)+1]
	step, row := &longer[len(q.steps)], q.upcoming[0]
	step.Row, step.Read[0], step.Read[1] = int(row), p.basis.xx, p.basis.xy
	if p.hasY && !q.planPair(step, m) || !p.hasY && !q.planAlone(step, &m.X) {
		return false
	}
	q.CountRow()
	if len(p.since) > 0 {
		q.prefetch(q.upcoming)
		p.catchUpColumns(row)
	}
	q.steps, q.upcoming = longer, nil
	return true
}

// planPair changes the basis and fills in the step's factors, unless the era would end.
func (q *queued) planPair(step *kernel.SparseStep, m *Move) bool {
	basis := m.matrix(q.penalty).after(q.weights.basis)
	if !wellScaled(basis.determinant()) {
		return false
	}
	q.weights.basis = basis
	intoX, intoY := m.gains()
	step.Into[0], step.Into[1] = basis.solve(intoX, intoY)
	if q.bias != nil {
		bias := m.matrix(q.biasPenalty)
		step.OfFirst[0], step.OfFirst[1] = bias.xx, bias.yx
		step.OfSecond[0], step.OfSecond[1] = bias.xy, bias.yy
		step.IntoBias[0], step.IntoBias[1] = intoX, intoY
	}
	return true
}

// planAlone is planPair where there is no y, so that the basis is a single factor.
func (q *queued) planAlone(step *kernel.SparseStep, c *Combination) bool {
	factor := (c.X + float64(c.Penalty*q.penalty)) * q.weights.basis.xx
	if !wellScaled(factor) {
		return false
	}
	q.weights.basis.xx, step.Into[0] = factor, 1/factor*c.G
	if q.bias != nil {
		step.OfFirst[0], step.IntoBias[0] = c.X+float64(c.Penalty*q.biasPenalty), c.G
	}
	return true
}

func (q *queued) ClipAndDecay(clip, decay float64) {
	q.evaluate()
	q.scalar.ClipAndDecay(clip, decay)
}

func (q *queued) Vectors() (x, y []float64) {
	q.flush()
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
