package iterate

import (
	"math"
	"slices"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/solvers/driver"
	"github.com/gradus/gradus/solvers/problem"
)

// dense is the [State] of any finite sum, as whole vectors.
type dense struct {
	run     *driver.Run
	x, y, g []float64
	penalty []float64 // that goes with the mean loss, or nil
	missing []float64 // penalty while g lacks its gradient, and then nil
	shapes  []problem.Shape
	decay   float64 // of the weights in the next update

	batch, next []int32
	value       float64         // the batch's mean loss
	expect      func(row int32) // nil if the problem has no use for the hint

	kept                        [][]float64 // by group
	anchored, previous, squares []float64
	spare                       []float64
}

func newDense(run *driver.Run, x []float64) *dense {
	n, sum := len(x), run.Sum()
	d := &dense{run: run, x: x, y: make([]float64, n), g: make([]float64, n), penalty: sum.Penalty}
	d.spare = make([]float64, n)
	d.shapes = []problem.Shape{{Rows: n, Cols: 1}}
	if run.Lacks(problem.NeedShapes) == nil {
		d.shapes = run.Shapes()
	}
	if run.Lacks(problem.NeedExpect) == nil {
		d.expect = run.Expect()
	}
	if sum.Penalty != nil && sum.Weight != 1 {
		kernel.Fill(d.spare, sum.Weight)
		d.penalty = make([]float64, n)
		kernel.Div(d.penalty, sum.Penalty, d.spare)
	}
	return d
}

func (d *dense) Sample(upcoming []int32, size int) {
	d.batch, d.next = upcoming[:size], upcoming[size:min(2*size, len(upcoming))]
	if size == 1 && len(d.next) == 1 {
		d.prefetch(d.next[0])
	}
	d.value = d.run.DrawnGradient(d.g, d.x, d.batch)
	d.missing = d.penalty
}

// prefetch starts to load a row, and the gradient that is kept for it as a group of its own.
func (d *dense) prefetch(row int32) {
	if d.expect != nil {
		d.expect(row)
	}
	if int(row) < len(d.kept) {
		kernel.Prefetch(d.kept[row])
	}
}

func (d *dense) Exchange(group int) {
	for len(d.kept) <= group {
		d.kept = append(d.kept, nil)
	}
	old := d.kept[group]
	if old == nil {
		d.kept[group] = slices.Clone(d.g)
		return
	}
	kernel.Sub(old, d.g, old)
	d.kept[group], d.g = d.g, old
}

func (d *dense) Anchor() {
	d.anchored = append(d.anchored[:0], d.x...)
	d.run.DrawnGradient(d.y, d.x, AllRows(d.run.Sum().Rows))
}

func (d *dense) SubtractAnchored() {
	d.run.BatchGradient(d.spare, d.anchored, d.batch)
	kernel.Sub(d.g, d.g, d.spare)
}

func (d *dense) Descends(lipschitz float64) bool {
	return fallsEnough(d.value, kernel.Dot(d.g, d.g), lipschitz, func() float64 {
		kernel.AddScaled(d.spare, d.x, -1/lipschitz, d.g)
		return d.run.BatchValue(d.spare, d.batch)
	})
}

// fallsEnough is the test of Descends, given ℓ(x), ‖g‖² and a way to get ℓ(x − g/L).
// A fall that is not finite is not tried, nor is one that rounding would hide:
// failing those would raise L for nothing.
func fallsEnough(value, squares, lipschitz float64, trial func() float64) bool {
	// On a parabola the two sides can be equal, which rounding must not decide.
	const slack = 0.999
	// A loss near zero, such as that of a saturated softmax, may be a difference of
	// numbers near 1, and then has their rounding error.
	size := math.Abs(value)
	hidden := max(1e-12*size, min(1e-3*size, 1e-12))
	fall := squares / (lipschitz + lipschitz)
	if size == 0 || !(fall > hidden) || squares > math.MaxFloat64 {
		return true
	}
	return trial() <= value-float64(slack*fall)
}

func (d *dense) Agreement() float64 {
	product := kernel.Dot(d.previous, d.g)
	d.previous = append(d.previous[:0], d.g...)
	return product
}

func (d *dense) Zero() bool { return kernel.MaxAbs(d.g) == 0 }

func (d *dense) Vectors() (x, y []float64) { return d.x, d.y }

func (d *dense) ClipAndDecay(clip, decay float64) {
	d.addPenalty()
	d.decay = decay
	if clip == 0 {
		return
	}
	// The 1e-6 is that of PyTorch's clip_grad_norm_, so that the two take the same steps.
	if scale := clip / (kernel.Norm(d.g) + 1e-6); scale < 1 {
		kernel.Scale(d.g, scale, d.g)
	}
}

func (d *dense) addPenalty() {
	if d.missing != nil {
		kernel.MulAdd(d.g, d.missing, d.x)
		d.missing = nil
	}
}

func (d *dense) decayWeights() {
	if d.decay == 0 {
		return
	}
	for _, shape := range d.shapes {
		weights := shape.WeightsIn(d.x)
		kernel.Scale(weights, 1-d.decay, weights)
	}
}

func (d *dense) Move(m *Move) {
	if d.missing != nil {
		kernel.Mul(d.spare, d.missing, d.x)
	}
	d.decayWeights()
	if m.Y == KeepY() && m.X.Y == 0 {
		kernel.Combine(d.x, m.X.G, d.g, m.X.X, d.x)
	} else {
		kernel.Recombine(d.x, d.y, d.g, m.Y.Y, m.Y.G, m.Y.X, m.X.X, m.X.G, m.X.Y)
	}
	if d.missing == nil {
		return
	}
	if m.Y.Penalty != 0 {
		kernel.Axpy(d.y, m.Y.Penalty, d.spare)
	}
	kernel.Axpy(d.x, m.X.Penalty+float64(m.X.Y*m.Y.Penalty), d.spare)
}

func (d *dense) Gradient() (x, g []float64) {
	d.addPenalty()
	d.decayWeights()
	return d.x, d.g
}

// Adapt's roots and divisions are slow enough to hide the loading of the next batch,
// so it works in pieces and announces a row before each.
func (d *dense) Adapt(m *kernel.Moments) {
	const shortestPiece = 64
	d.addPenalty()
	if d.squares == nil {
		d.squares = make([]float64, len(d.x))
	}
	from, piece := 0, len(d.x)/(len(d.next)+1)&^7
	if d.expect != nil && piece >= shortestPiece {
		for _, row := range d.next {
			d.expect(row)
			d.adaptPiece(m, from, from+piece)
			from += piece
		}
	}
	d.adaptPiece(m, from, len(d.x))
}

// adaptPiece updates x[from:to]. The weights decay in the same sweep.
func (d *dense) adaptPiece(m *kernel.Moments, from, to int) {
	mean := d.y
	if m.MeanKeep == 0 {
		mean = d.g
	}
	sweepUpTo := func(end int, decay float64) {
		if end > from {
			m.Decay = decay
			m.Descend(d.x[from:end], mean[from:], d.squares[from:], d.g[from:])
			from = end
		}
	}
	if d.decay == 0 {
		sweepUpTo(to, 0)
		return
	}
	for _, shape := range d.shapes {
		firstBias := shape.Offset + shape.Rows*shape.Cols
		sweepUpTo(min(firstBias, to), d.decay)
		sweepUpTo(min(firstBias+shape.Biases, to), 0)
	}
}
