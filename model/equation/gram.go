package equation

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/parallel"
)

// A gram sums the upper triangle of A·Aᵀ over blocks of the columns of A. The sum is
// kept in tiles, one after another, and Aᵀ is copied into panels. A panel stays in the
// first cache while a strip of A passes over it from the second (Goto and van de Geijn
// 2008). Threads take whole strips, which changes no sum.
type gram struct {
	strips       [][]tile
	sums, panels []float64
}

const panelWidth, stripHeight = 24, 192

// A tile is the part of the sum from entry (i, j) on.
type tile struct {
	i, j int
	kernel.Matrix
}

// gramSize bounds the numbers in the tiles of an n × n sum.
func gramSize(n int) int { return n * (n/2 + panelWidth) }

// reset starts an n × n sum at zero.
func (g *gram) reset(n int) {
	g.sums, g.strips = sized(g.sums, gramSize(n)), nil
	clear(g.sums)
	free := g.sums
	for i := 0; i < n; i += stripHeight {
		var strip []tile
		for j := i; j < n; j += panelWidth {
			cols := min(panelWidth, n-j)
			t := tile{i, j, kernel.Shape(free, min(stripHeight, j+cols-i), cols)}
			strip, free = append(strip, t), free[len(t.Data):]
		}
		g.strips = append(g.strips, strip)
	}
}

// add adds A·Aᵀ, on at most so many threads.
func (g *gram) add(a kernel.Matrix, threads int) {
	g.panels = sized(g.panels, a.Rows*a.Cols)
	panel := func(t tile) kernel.Matrix { return kernel.Shape(g.panels[t.j*a.Cols:], a.Cols, t.Cols) }
	for _, t := range g.strips[0] {
		kernel.Transpose(panel(t), a.View(t.j, 0, t.Cols, a.Cols))
	}
	parallel.For(len(g.strips), threads, func(strip int) {
		for _, t := range g.strips[strip] {
			kernel.MulAB(t.Matrix, kernel.Plus, a.View(t.i, 0, t.Rows, a.Cols), panel(t))
		}
	})
}

// store sets all of h to the sum times a factor.
func (g *gram) store(h kernel.Matrix, factor float64) {
	for _, strip := range g.strips {
		for _, t := range strip {
			for i := range t.Rows {
				kernel.Scale(h.Row(t.i + i)[t.j:][:t.Cols], factor, t.Row(i))
			}
		}
	}
	kernel.Mirror(h)
}
