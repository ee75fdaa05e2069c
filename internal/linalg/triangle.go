package linalg

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/parallel"
)

// A Triangle reduces any number of equations A·x ≈ b in n unknowns to n
// equations R·x ≈ c with the same least-squares solutions, by Householder QR.
// It takes them a block at a time, so its memory does not grow with their
// number, and its bits do not depend on how they are divided between calls.
type Triangle struct {
	// Threads, unless nil, returns how many threads it may use just now.
	Threads func() int

	system  kernel.Matrix // [R c]
	pending kernel.Matrix // [A b]ᵀ, for the equations not yet reduced
	waiting int           // how many those are
	filled  int           // rows of R, from the first; the others are zero
	taus    []float64
	update  kernel.Matrix
	wide    *wideWork // nil for few unknowns
}

const (
	// blockEquations are reduced at once, or wideEquations for many unknowns. A power
	// of two would crowd the block's rows into few cache sets.
	blockEquations = 240
	wideEquations  = 504
	// Reflections are applied a panel at a time, as matrix products. A wide
	// panel pays only where many columns follow it.
	narrowPanel  = 4
	widePanel    = tileWidth
	wideFromCols = 128
)

// NewTriangle returns a Triangle without equations. The number expected serves
// only to keep a small problem's memory small.
func NewTriangle(n, expected int) *Triangle {
	const lanes = 8 // a row is an odd number of cache lines
	t := &Triangle{system: kernel.NewMatrix(n, n+1), taus: make([]float64, n), update: kernel.NewMatrix(narrowPanel, n)}
	block := ((expected/lanes + 1) | 1) * lanes
	if n <= wideFromCols {
		t.pending = kernel.NewMatrix(n+1, min(block, blockEquations))
		return t
	}
	t.pending = kernel.NewMatrix(n+1, min(block, wideEquations))
	t.wide = newWideWork(t.pending)
	return t
}

// Reset starts again from the equations diagonal[j]·xⱼ ≈ b[j], if any.
func (t *Triangle) Reset(diagonal, b []float64) {
	clear(t.system.Data)
	t.waiting, t.filled = 0, len(diagonal)
	for j, d := range diagonal {
		t.system.Set(j, j, d)
		t.system.Set(j, t.system.Rows, b[j])
	}
}

// Add takes in the equations A·x ≈ b, given Aᵀ.
func (t *Triangle) Add(at kernel.Matrix, b []float64) {
	n := t.system.Rows
	for from := 0; from < len(b); {
		if t.waiting == t.pending.Cols {
			t.System()
		}
		count := min(len(b)-from, t.pending.Cols-t.waiting)
		t.copy(t.pending.View(0, t.waiting, n, count), at.View(0, from, n, count))
		copy(t.pending.Row(n)[t.waiting:], b[from:from+count])
		from, t.waiting = from+count, t.waiting+count
	}
}

// copy sets dst = a, on several threads for many unknowns.
func (t *Triangle) copy(dst, a kernel.Matrix) {
	if t.wide == nil || t.Threads == nil {
		kernel.Copy(dst, a)
		return
	}
	shareCopy(dst, a, t.Threads())
}

func shareCopy(dst, a kernel.Matrix, threads int) {
	parallel.ForRows(a.Rows, threads, func(from, to int) {
		kernel.Copy(dst.View(from, 0, to-from, a.Cols), a.View(from, 0, to-from, a.Cols))
	})
}

// System returns [R c], of n × (n+1), for the equations so far.
func (t *Triangle) System() kernel.Matrix {
	if t.waiting > 0 {
		t.reduceBlock(0, false)
	}
	return t.system
}

// Extend starts again from the triangular system [R c] and the equations
// diagonal[j]·xⱼ ≈ 0, and returns the triangle of them all. Their zeros make that a
// third of the work that as many full equations would be.
func (t *Triangle) Extend(system kernel.Matrix, diagonal []float64) kernel.Matrix {
	t.copy(t.system, system)
	t.filled = system.Rows
	for from := 0; from < len(diagonal); from += t.pending.Cols {
		t.waiting = min(t.pending.Cols, len(diagonal)-from)
		t.pending.View(from, 0, t.pending.Rows-from, t.pending.Cols).Zero()
		for i := range t.waiting {
			t.pending.Set(from+i, i, diagonal[from+i])
		}
		t.reduceBlock(from, true)
	}
	return t.system
}

// reduceBlock takes in the pending equations, which are zero before the given column.
// In a staircase, each starts a column later than the one before.
func (t *Triangle) reduceBlock(from int, staircase bool) {
	if n := t.system.Rows; t.wide == nil {
		t.reduce(from, n, n+1)
	} else {
		t.reduceWide(from, staircase)
	}
	t.waiting = 0
}

// column returns the pending equations' coefficients of unknown j. Once that
// column is reduced, it holds its reflection's vector.
func (t *Triangle) column(j int) []float64 { return t.pending.Data[j*t.pending.Stride:][:t.waiting] }

// reduce clears the columns from ≤ j < to, and updates those before end.
func (t *Triangle) reduce(from, to, end int) {
	for first := from; first < to; first += narrowPanel {
		next := min(first+narrowPanel, to)
		for j := first; j < next; j++ {
			row, v := t.system.Row(j), t.column(j)
			row[j], t.taus[j] = householder(row[j], v)
			for k := j + 1; k < next; k++ {
				reflect(&row[k], t.column(k), t.taus[j], v)
			}
		}
		if next < end {
			t.applyPanel(first, next, end)
		}
	}
}

// applyPanel applies the reflections from ≤ j < to to the columns to ≤ k < end.
// Reflection j adds vⱼwⱼᵀ to the block B and wⱼ to row j of R, where
//
//	wⱼ = −τⱼ(Rⱼ + vⱼᵀB + Σ_{i<j} (vⱼᵀvᵢ)wᵢ)
//
// in terms of B as it was before the panel. One product yields every vⱼᵀB and
// vⱼᵀvᵢ, and another updates B.
func (t *Triangle) applyPanel(from, to, end int) {
	width := to - from
	v := t.pending.View(from, 0, width, t.waiting)
	products := t.update.View(0, 0, width, end-from-1)
	kernel.MulABt(products, kernel.Assign, v, t.pending.View(from+1, 0, products.Cols, t.waiting))
	w := products.View(0, width-1, width, end-to)
	for j := range width {
		wj, row := w.Row(j), t.system.Row(from + j)[to:end]
		if j > 0 {
			kernel.MulAtB(w.View(j, 0, 1, w.Cols), kernel.Plus, products.View(0, j-1, j, 1), w.View(0, 0, j, w.Cols))
		}
		kernel.Combine(wj, -t.taus[from+j], wj, -t.taus[from+j], row)
		kernel.Add(row, row, wj)
	}
	kernel.MulAtB(t.pending.View(to, 0, w.Cols, t.waiting), kernel.Plus, w, v)
}
