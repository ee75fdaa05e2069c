package quasinewton

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/machine"
)

// A History stands for the matrix H that the BFGS updates of the latest pairs (s, y)
// make of a multiple of the identity.
type History struct {
	// pairs is a ring, in which rows 2i and 2i + 1 are s and y of slot i. It has a slot
	// more than it remembers, where the next pair is formed, so that none is copied.
	pairs         kernel.Matrix
	sy, alpha     []float64    // by slot
	oldest, count int          // it holds the pairs oldest ≤ k < count, each in slot k mod slots
	scale         float64      // the multiple: sᵀy/yᵀy of the latest pair
	compact       *compactForm // nil where the two-loop recursion is faster
}

// HistoryVectors returns the memory of a History, in vectors: the pairs, and at most
// what the compact form adds to them.
func HistoryVectors(memory int) int { return 2*memory + 3 + memory/24 }

// NewHistory returns a History that keeps so many pairs of vectors with n entries.
// A large product asks threads how many cores it may use.
func NewHistory(memory, n int, threads func() int) *History {
	slots := memory + 1
	pairs := kernel.Shape(machine.Numbers[float64](2*slots*n), 2*slots, n)
	h := &History{pairs: pairs, sy: make([]float64, slots), alpha: make([]float64, slots)}
	if paysCompact(memory, n) {
		h.compact = newCompactForm(h, threads)
	}
	return h
}

// Reset forgets every pair.
func (h *History) Reset() { h.oldest = h.count }

// Empty tells whether there is no pair.
func (h *History) Empty() bool { return h.oldest == h.count }

// Next returns the vectors in which to form the next pair.
func (h *History) Next() (s, y []float64) { return h.s(h.slot(h.count)), h.y(h.slot(h.count)) }

// Add takes in that pair, with sᵀy > 0, in place of the oldest. A call of Direction must
// come before the next pair.
func (h *History) Add(sy float64) {
	i := h.slot(h.count)
	size := kernel.Norm(h.y(i))
	h.sy[i], h.scale = sy, sy/size/size
	h.count++
	h.oldest = max(h.oldest, h.count-len(h.sy)+1)
}

// Direction sets p = −Hg. The history must not be empty.
func (h *History) Direction(p, g []float64) {
	if h.compact != nil {
		h.compact.direction(p, g)
		return
	}
	// The two-loop recursion (Nocedal and Wright 2006, algorithm 7.4).
	kernel.Scale(p, -1, g)
	for k := h.count - 1; k >= h.oldest; k-- {
		i := h.slot(k)
		h.alpha[i] = kernel.Dot(h.s(i), p) / h.sy[i]
		kernel.Axpy(p, -h.alpha[i], h.y(i))
	}
	kernel.Scale(p, h.scale, p)
	for k := h.oldest; k < h.count; k++ {
		i := h.slot(k)
		kernel.Axpy(p, h.alpha[i]-kernel.Dot(h.y(i), p)/h.sy[i], h.s(i))
	}
}

func (h *History) slot(pair int) int { return pair % len(h.sy) }
func (h *History) s(i int) []float64 { return h.pairs.Row(2 * i) }
func (h *History) y(i int) []float64 { return h.pairs.Row(2*i + 1) }
