package linalg

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/parallel"
)

// A blockReflector is a panel of a [Triangle]'s reflections in the compact WY form
// (Schreiber and Van Loan 1989). With the reflections' vectors in the rows of V, and B
// the pending equations, it adds W = T(R + VB) to its rows of R, and VᵀW to B.
//
// Where those rows of R are still empty, the last equations of B take their place. That is
// ordinary QR, whose columns grow shorter: a third less work on the first n equations.
type blockReflector struct {
	from  int  // its first column
	fills bool // its rows of R were empty
	v, vt kernel.Matrix
	t     kernel.Matrix // lower triangular
}

// wideWork is the memory of a [Triangle] with many unknowns.
type wideWork struct {
	current, next blockReflector
	// Each has room for a panel's products with all the columns.
	yt, y, w kernel.Matrix
}

// stripColumns are updated together, and stay in the second cache between their two products.
// Several threads take half as many each, which changes no bit.
const stripColumns = 4 * tileWidth

func newWideWork(pending kernel.Matrix) *wideWork {
	reflector := func() blockReflector {
		return blockReflector{vt: kernel.NewMatrix(pending.Cols, widePanel), t: kernel.NewMatrix(widePanel, widePanel)}
	}
	products := func() kernel.Matrix { return kernel.NewMatrix(pending.Rows, widePanel) }
	return &wideWork{current: reflector(), next: reflector(), yt: products(), y: products(), w: products()}
}

// reduceWide is reduceBlock by wide panels. The thread that updates the first strip goes
// on to find the next panel there, while the others update the rest.
func (t *Triangle) reduceWide(first int, staircase bool) {
	n, equations, work := t.system.Rows, t.waiting, t.wide
	prepare := func(from int) {
		if staircase {
			t.waiting = min(equations, from+widePanel-first)
		}
		t.findPanel(&work.next, from, min(from+widePanel, n))
	}
	to, columns := first, stripColumns
	update := func(strip int) {
		from := to + strip*columns
		t.reflectStrip(&work.current, from, min(columns, n+1-from))
		if strip == 0 && to < n {
			prepare(to)
		}
	}
	prepare(first)
	for to < n && work.next.v.Cols > 0 {
		work.current, work.next = work.next, work.current
		to += work.current.v.Rows
		threads := 1
		if t.Threads != nil && (n-to)*work.current.v.Cols >= parallelFrom*stripColumns/2 {
			threads = t.Threads()
		}
		columns = stripColumns / min(threads, 2)
		parallel.For(ceilDiv(n+1-to, columns), threads, update)
	}
}

// findPanel clears the columns from ≤ j < to, and stores their reflections in p. By the
// recurrence of [Triangle.applyPanel], row j of T is −τⱼ(eⱼ + Σ_{i<j} (vⱼᵀvᵢ)Tᵢ).
func (t *Triangle) findPanel(p *blockReflector, from, to int) {
	width := to - from
	p.from, p.v = from, t.pending.View(from, 0, width, t.waiting)
	p.fills = from >= t.filled && t.waiting >= width
	switch {
	case t.waiting == 0:
		return
	case p.fills:
		t.reduceIntoEmptyRows(from, to)
	default:
		t.reduce(from, to, to)
	}
	t.filled = max(t.filled, to)
	p.vt, p.t = p.vt.View(0, 0, p.v.Cols, width), p.t.View(0, 0, width, width)
	kernel.Transpose(p.vt, p.v)
	kernel.MulAB(p.t, kernel.Assign, p.v, p.vt)
	var overlaps [widePanel]float64
	for j := range width {
		row := p.t.Row(j)
		copy(overlaps[:], row[:j])
		kernel.VecMat(row, kernel.Assign, overlaps[:j], p.t.View(0, 0, j, width))
		row[j] = 1
		kernel.Scale(row, -t.taus[from+j], row)
	}
}

// reduceIntoEmptyRows is reduce for rows of R that are empty. Each reflection gathers its
// column in the last pending equation, which then becomes that row.
func (t *Triangle) reduceIntoEmptyRows(from, to int) {
	equations := t.waiting
	for j := from; j < to; j++ {
		t.waiting--
		row, v, last := t.system.Row(j), t.column(j), t.waiting
		row[j], t.taus[j] = householder(t.pending.At(j, last), v)
		for k := j + 1; k < to; k++ {
			row[k] = t.pending.At(k, last)
			reflect(&row[k], t.column(k), t.taus[j], v)
		}
		clear(t.pending.Row(j)[last:equations])
		t.pending.Set(j, last, 1)
	}
}

// reflectStrip applies a panel to so many columns, from the given one.
func (t *Triangle) reflectStrip(p *blockReflector, from, columns int) {
	width := p.v.Rows
	b, r := t.pending.View(from, 0, columns, p.v.Cols), t.system.View(p.from, from, width, columns)
	yt := t.wide.yt.View(from, 0, columns, width)
	y := kernel.Shape(t.wide.y.Data[from*widePanel:], width, columns)
	w := kernel.Shape(t.wide.w.Data[from*widePanel:], width, columns)
	kernel.MulAB(yt, kernel.Assign, b, p.vt)
	kernel.Transpose(y, yt)
	for j := range width {
		kernel.Add(y.Row(j), y.Row(j), r.Row(j))
	}
	kernel.MulAB(w, kernel.Assign, p.t, y)
	kernel.MulAtB(b, kernel.Plus, w, p.v)
	for j := range width {
		if !p.fills {
			kernel.Add(r.Row(j), r.Row(j), w.Row(j))
			continue
		}
		for k := range columns {
			r.Set(j, k, b.At(k, b.Cols-1-j))
		}
	}
}
