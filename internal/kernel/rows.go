package kernel

import "unsafe"

// The kernels in this file serve the methods that step after every few rows,
// where the cost of a call matters as much as the arithmetic.

// Prefetch asks the memory for the start of x, which is about to be read. The
// processor fetches the rest of a long slice by itself.
func Prefetch[T float64 | int32 | int](x []T) {
	const most = 2048
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(x))), min(len(x)*int(unsafe.Sizeof(x[0])), most))
}

// Moments describes a step that is scaled by running moments of the gradient.
type Moments struct {
	MeanKeep, MeanGain     float64
	SquareKeep, SquareGain float64
	Step, Epsilon, Decay   float64
}

// Descend sets mean = MeanKeep·mean + MeanGain·g, square likewise from g², and
// x = (1 − Decay)·x − Step·mean/(√square + Epsilon). mean may be g itself.
func (m *Moments) Descend(x, mean, square, g []float64) {
	n := len(x)
	descend(x, mean[:n:len(mean)], square[:n:len(square)], g[:n:len(g)],
		m.MeanKeep, m.MeanGain, m.SquareKeep, m.SquareGain, 1-m.Decay, m.Step, m.Epsilon)
}

// Recombine sets y = yy·y + yg·g + yx·x and then, with the new y, x = xx·x + xg·g + xy·y.
func Recombine(x, y, g []float64, yy, yg, yx, xx, xg, xy float64) {
	recombine(x, y[:len(x):len(y)], g[:len(x):len(g)], yy, yg, yx, xx, xg, xy)
}

// A Panel is a matrix with one more row, of offsets. Its rows are padded with
// zeros to a width that needs no partial vectors.
type Panel struct {
	rows, width int
	data        []float64
}

// PanelWidth returns the width of a Panel with so many columns.
func PanelWidth(cols int) int { return (cols + 3) &^ 3 }

// NewPanel returns a panel of zeros.
func NewPanel(rows, cols int) Panel {
	width := PanelWidth(cols)
	return Panel{rows, width, make([]float64, (rows+1)*width)}
}

// Matrix views the panel at its full width, without the offsets.
func (p *Panel) Matrix() Matrix { return Shape(p.data, p.rows, p.width) }

// Row returns row i at its full width. The offsets come after the last.
func (p *Panel) Row(i int) []float64 { return p.data[i*p.width:][:p.width] }

// VecMat sets y = offsets + Σ xᵢ·rowᵢ, as one chain of fused multiply-adds.
func (p *Panel) VecMat(y, x []float64) {
	panelVecMat(p, y[:p.width:len(y)], x[:p.rows:len(x)])
}

// RankOneUpdate sets rowᵢ = keep·rowᵢ + xᵢ·(gain·y), and adds offsetGain·y to the offsets.
func (p *Panel) RankOneUpdate(keep float64, x []float64, gain float64, y []float64, offsetGain float64) {
	panelRankOne(p, y[:p.width:len(y)], x[:p.rows:len(x)], keep, gain, offsetGain)
}

// RankOneUpdateThenVecMat is RankOneUpdate and then VecMat(sums, next), in one sweep.
func (p *Panel) RankOneUpdateThenVecMat(keep float64, x []float64, gain float64, y []float64, offsetGain float64, sums, next []float64) {
	panelRankOneVecMat(p, y[:p.width:len(y)], x[:p.rows:len(x)], sums[:p.width:len(sums)], next[:p.rows:len(next)], keep, gain, offsetGain)
}

// SparsePairDot returns Σ values[k]·(pair index[k]) for the pairs of numbers that
// lie side by side in pairs. Even and odd k are summed apart.
func SparsePairDot(index []int32, values, pairs []float64) (first, second float64) {
	first, second, left := pairDot(index, values[:len(index):len(values)], pairs)
	if left != 0 {
		panic(errPairIndex)
	}
	return first, second
}

// SparsePairAdd adds values[k]·(first, second) to pair index[k], with one rounding.
func SparsePairAdd(pairs []float64, index []int32, values []float64, first, second float64) {
	if pairAdd(index, values[:len(index):len(values)], pairs, first, second) != 0 {
		panic(errPairIndex)
	}
}

// The kernels stop at an index that is out of range, and tell that some are left.
const errPairIndex = "kernel: an index lies outside the pairs"

// DotBoth returns Dot(x, y) and Dot(x, z).
func DotBoth(x, y, z []float64) (first, second float64) {
	return dotBoth(x, y[:len(x):len(y)], z[:len(x):len(z)])
}

// AxpyBoth is Axpy(y, a, x) and Axpy(z, b, x), over the length of x.
func AxpyBoth(y []float64, a float64, z []float64, b float64, x []float64) {
	axpyBoth(x, y[:len(x):len(y)], z[:len(x):len(z)], a, b)
}
