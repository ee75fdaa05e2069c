package kernel

import (
	"github.com/gradus/gradus/internal/machine"
	"github.com/gradus/gradus/internal/parallel"
)

// A Symmetric is a matrix that changes by rank two between its products with
// vectors. A large one is limited by the speed of memory, so it holds one triangle,
// and a single sweep over that both applies the change and multiplies.
type Symmetric struct {
	// U, V, A and B hold the change UAᵀ + VBᵀ that the next product first adds. It must
	// be symmetric, and only its lower triangle is computed.
	U, V, A, B []float64

	diagonal, entries, x, y []float64
	panels                  []panel
	sweep                   func(k int)
	swept                   bool // until then the entries are zero, and their memory is left for the threads to touch
}

// A panel is some columns of the triangle, below the diagonal. Its rows, columns and
// vectors are numbered from its first entry of the diagonal.
//
// The entries lie in the order of the sweep, in tiles of two rows by eight columns.
// Those that a tile has on or above the diagonal stay zero.
type panel struct {
	entries       []float64
	rows, width   int
	u, v, a, b, x []float64
	y             []float64                // gains each column's product with x
	sums          []float64                // is set to each row's product with x
	masks         [2 * productLanes]uint64 // for the assembly: all ones in the first half
}

const (
	// panelWidth keeps a panel's parts of a, b, x and y in the first cache.
	panelWidth = 256
	// sharedEntries is the size from which a sweep repays the start of a thread.
	sharedEntries = 1 << 19
)

// NewSymmetric returns an n × n matrix of zeros.
func NewSymmetric(n int) *Symmetric {
	padded := (n + productLanes - 1) / productLanes * productLanes
	vectors := NewMatrix(7, padded)
	u, v, a, b := vectors.Row(0), vectors.Row(1), vectors.Row(2), vectors.Row(3)
	m := &Symmetric{U: u[:n], V: v[:n], A: a[:n], B: b[:n], x: vectors.Row(4), y: vectors.Row(5), diagonal: vectors.Row(6)[:n],
		entries: machine.Numbers[float64](padded * (padded + productLanes) / 2)}
	rest := m.entries
	for j := 0; j < padded; j += panelWidth {
		rows, width := padded-j, min(padded-j, panelWidth)
		size := width*(width+productLanes)/2 + (rows-width)*width
		p := panel{entries: rest[:size], rows: rows, width: width,
			u: u[j:], v: v[j:], a: a[j:], b: b[j:], x: m.x[j:], y: m.y[j:], sums: make([]float64, rows)}
		for lane := range productLanes {
			p.masks[lane] = 1<<64 - 1
		}
		m.panels, rest = append(m.panels, p), rest[size:]
	}
	m.sweep = func(k int) { sweepPanel(&m.panels[k]) }
	return m
}

// Reset makes the matrix a multiple of the identity, with no change to come.
func (m *Symmetric) Reset(diagonal float64) {
	if m.swept {
		clear(m.entries)
	}
	Fill(m.diagonal, diagonal)
	m.clearChange()
}

// Scale multiplies the matrix by a factor. The change to come stays as it is.
func (m *Symmetric) Scale(factor float64) {
	Scale(m.entries, factor, m.entries)
	Scale(m.diagonal, factor, m.diagonal)
}

// Multiply adds the change to the matrix M, clears it, and sets y = M·x. The bits do
// not depend on the number of threads.
func (m *Symmetric) Multiply(y, x []float64, threads int) {
	MulAdd(m.diagonal, m.U, m.A)
	MulAdd(m.diagonal, m.V, m.B)
	copy(m.x, x[:len(m.diagonal)])
	Mul(m.y[:len(m.diagonal)], m.diagonal, x)
	clear(m.y[len(m.diagonal):])
	if len(m.entries) < sharedEntries {
		threads = 1
	}
	parallel.For(len(m.panels), threads, m.sweep)
	m.swept = true
	for k := range m.panels {
		p := &m.panels[k]
		Add(p.y, p.y, p.sums)
	}
	copy(y[:len(m.diagonal)], m.y)
	m.clearChange()
}

func (m *Symmetric) clearChange() {
	for _, factor := range [...][]float64{m.U, m.V, m.A, m.B} {
		clear(factor)
	}
}
