package kernel

import "math"

// The kernels in this file take whole steps on single rows. Such a step is one long chain
// of dependent operations, and each number that passes through memory between two calls
// lengthens it.

// A SparseModel is a linear model with one output, on sparse rows. Each feature, and the
// bias, has a pair of numbers: see [SparsePairDot].
type SparseModel struct {
	Start       []int // row i has the Columns and Values from Start[i] up to Start[i+1]
	Columns     []int32
	Values      []float64
	Pairs, Bias []float64
	// Records holds so many numbers for each row: first its target, and then the
	// derivative that Exchange keeps.
	Records    []float64
	RecordSize int

	Logistic bool // the derivative by the row's sum z is Logistic(z) − target, and otherwise z − target
	Exchange bool // the derivative is kept, and its change since the last is used in its place
}

// A SparseStep finds the sum z of one row, and from that the derivative d.
type SparseStep struct {
	Row              int
	from, to, record int // its place in the model's slices

	Basis [2]float64 // z is this times the row's product with the pairs, plus Bias[0]
	Gain  [2]float64 // the pairs gain this times d times the row
	// The bias becomes BiasMap·Bias + d·BiasGain. The matrix is stored by columns.
	BiasMap  [4]float64
	BiasGain [2]float64
}

// Take takes the steps in turn.
func (m *SparseModel) Take(steps []SparseStep) {
	entries, recorded := min(len(m.Columns), len(m.Values)), asWord(m.Exchange)
	for i := range steps {
		s := &steps[i]
		s.from, s.to, s.record = m.Start[s.Row], m.Start[s.Row+1], s.Row*m.RecordSize
		if s.from < 0 || s.to < s.from || s.to > entries || s.record < 0 || s.record+recorded >= len(m.Records) {
			panic("kernel: a row lies outside the model")
		}
	}
	_ = m.Bias[1]
	if sparseSteps(m, steps, len(m.Pairs)/2, asWord(m.Logistic), asWord(m.Exchange)) != 0 {
		panic(errPairIndex)
	}
}

// asWord makes a word of a bool, for the assembly.
func asWord(set bool) int {
	if set {
		return 1
	}
	return 0
}

func sparseStepsPortable(m *SparseModel, steps []SparseStep, _, logistic, exchange int) (left int) {
	for i := range steps {
		s := &steps[i]
		columns, values, record := m.Columns[s.from:s.to], m.Values[s.from:s.to], m.Records[s.record:]
		u, v, _ := pairDotPortable(columns, values, m.Pairs)
		d := float64(s.Basis[0]*u) + float64(s.Basis[1]*v) + m.Bias[0]
		if logistic != 0 {
			d = Logistic(d)
		}
		d -= record[0]
		if exchange != 0 {
			d, record[1] = d-record[1], d
		}
		pairAddPortable(columns, values, m.Pairs, s.Gain[0]*d, s.Gain[1]*d)
		x, y := m.Bias[0], m.Bias[1]
		for k := range 2 {
			m.Bias[k] = float64(s.BiasMap[k]*x) + float64(s.BiasMap[2+k]*y) + float64(s.BiasGain[k]*d)
		}
	}
	return 0
}

// An OutputLayer is the last layer of a network whose outputs are linear or logistic, each
// with a loss of its own.
type OutputLayer struct {
	Weights Panel // a row for each output; the offsets are not used
	Biases  []float64
	Biased  float64 // 1 if the biases are trained, and 0 if not

	Inputs []float64 // at the width of the panel
	// Delta is set to the loss's derivative by each input a, times Factor[0] + Factor[1]·a + Factor[2]·a².
	Delta  []float64
	Factor Riccati

	Form OutputForm
}

// An OutputForm describes an [OutputLayer]. With none of these bits, the outputs are the
// sums z, and the derivative by z is the output less its target.
type OutputForm int

// The bits of an OutputForm.
const (
	LogisticOutputs OutputForm = 1 << iota // the outputs are p = Logistic(z)
	TimesSlope                             // the derivative has the factor p(1 − p), as that of a squared error does
	InTurn                                 // Delta comes from the new weights, and from p(1 − p) at the new sums
)

// Step multiplies the weights by keep, and moves them and the biases by −step times the
// gradient for one row.
func (l *OutputLayer) Step(targets []float64, step, keep float64) {
	width, outputs := l.Weights.width, l.Weights.rows
	_, _, _ = l.Inputs[width-1], l.Delta[width-1], l.Biases[outputs-1]
	stepOutputs(l, targets[:outputs:len(targets)], step, keep)
}

func stepOutputsPortable(l *OutputLayer, targets []float64, step, keep float64) {
	inputs := l.Inputs[:l.Weights.width]
	slope := func(p float64) float64 { return float64(p * (1 - p)) }
	for k, target := range targets {
		weights, bias := l.Weights.Row(k), l.Biases[k]
		weighted := shortDot(inputs, weights)
		p := weighted + bias
		if l.Form&LogisticOutputs != 0 {
			p = Logistic(p)
		}
		residual := p - target
		gain, back := float64(-step*residual), residual
		if l.Form&TimesSlope != 0 {
			gain, back = float64(gain*slope(p)), float64(residual*slope(p))
			if l.Form&InTurn != 0 { // the update is of rank one, so the new sum follows from the old
				p = Logistic(math.FMA(gain, shortDot(inputs, inputs)+l.Biased, math.FMA(keep, weighted, bias)))
				back = float64(residual * slope(p))
			}
		}
		l.Biases[k] = math.FMA(gain, l.Biased, bias)
		for j, a := range inputs {
			through := weights[j]
			weights[j] = math.FMA(gain, a, keep*through)
			if l.Form&InTurn != 0 {
				through = weights[j]
			}
			through = float64(through * polynomial(a, l.Factor[:]))
			if k == 0 {
				l.Delta[j] = back * through
			} else {
				l.Delta[j] = math.FMA(back, through, l.Delta[j])
			}
		}
	}
}
