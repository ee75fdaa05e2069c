package quasinewton

import (
	"math"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/parallel"
)

// A compactForm multiplies by a [History] in two passes over its pairs (Byrd, Nocedal
// and Schnabel 1994). The first takes their products with g and with the newest y, the
// recursion then runs on those numbers alone, and the second adds up the direction.
//
// The products with y are taken, and not inferred from those with two gradients, whose
// difference would lose digits after a short step.
type compactForm struct {
	*History
	threads func() int
	gram    kernel.Matrix // row i holds the pairs' products with y of slot i, as it came
	parts   kernel.Matrix // rows 2b and 2b + 1 hold block b's share of those with g and y
	withG   []float64     // the pairs' products with g
	weights []float64     // of the pairs in the direction
	p, g    []float64

	project, combine func(block int)
}

const (
	// blockColumns keeps a block of g and of y in the second cache, and is long enough for
	// memory to stream each row of the pairs at full speed.
	blockColumns = 8192
	// sharedEntries is the size of the pairs from which a pass repays the start of a thread.
	sharedEntries = 1 << 19
)

// paysCompact tells whether the vectors outgrow the first cache, which the two-loop
// recursion would cross four times for each pair, and the pairs are few beside their length.
func paysCompact(memory, n int) bool { return n >= 4096 && n >= 64*memory }

func newCompactForm(h *History, threads func() int) *compactForm {
	rows, blocks := h.pairs.Rows, (h.pairs.Cols+blockColumns-1)/blockColumns
	c := &compactForm{History: h, threads: threads, gram: kernel.NewMatrix(rows/2, rows), parts: kernel.NewMatrix(2*blocks, rows),
		withG: make([]float64, rows), weights: make([]float64, rows)}
	c.project, c.combine = c.projectBlock, c.combineBlock
	return c
}

// eachPart visits block b of the pairs that are in use, which the end of the ring may cut
// in two, with the number of each part's first row.
func (c *compactForm) eachPart(b int, visit func(row int, pairs kernel.Matrix)) {
	from := b * blockColumns
	for k := c.oldest; k < c.count; {
		slot := c.slot(k)
		slots := min(c.count-k, len(c.sy)-slot)
		visit(2*slot, c.pairs.View(2*slot, from, 2*slots, min(blockColumns, c.pairs.Cols-from)))
		k += slots
	}
}

// columns returns block b of a vector.
func columns(v []float64, b int) []float64 {
	return v[b*blockColumns : min((b+1)*blockColumns, len(v))]
}

func (c *compactForm) projectBlock(b int) {
	g, y := columns(c.g, b), columns(c.y(c.slot(c.count-1)), b)
	withG, withY := c.parts.Row(2*b), c.parts.Row(2*b+1)
	c.eachPart(b, func(row int, pairs kernel.Matrix) {
		for i := range pairs.Rows {
			withG[row+i], withY[row+i] = kernel.DotBoth(pairs.Row(i), g, y)
		}
	})
}

// combineBlock counts from the last block, which the first pass has left in cache.
func (c *compactForm) combineBlock(fromLast int) {
	const streams = 4 // as many rows at a time as any processor can prefetch
	b := c.parts.Rows/2 - 1 - fromLast
	p := columns(c.p, b)
	kernel.Scale(p, -c.scale, columns(c.g, b))
	c.eachPart(b, func(row int, pairs kernel.Matrix) {
		for i := 0; i < pairs.Rows; i += streams {
			rows := min(streams, pairs.Rows-i)
			kernel.VecMat(p, kernel.Plus, c.weights[row+i:][:rows], pairs.View(i, 0, rows, pairs.Cols))
		}
	})
}

func (c *compactForm) direction(p, g []float64) {
	blocks, threads := c.parts.Rows/2, 1
	if len(c.pairs.Data) >= sharedEntries {
		threads = c.threads()
	}
	c.p, c.g = p, g
	parallel.For(blocks, threads, c.project)
	withY := c.gram.Row(c.slot(c.count - 1))
	clear(c.withG)
	clear(withY)
	for b := range blocks {
		kernel.Add(c.withG, c.withG, c.parts.Row(2*b))
		kernel.Add(withY, withY, c.parts.Row(2*b+1))
	}
	c.findWeights()
	parallel.For(blocks, threads, c.combine)
}

// findWeights runs the two loops on q = −g − Σαⱼyⱼ and p = scale·q + Σ(αⱼ − βⱼ)sⱼ,
// with each product of two vectors looked up.
func (c *compactForm) findWeights() {
	// The products of pairs k ≤ l were taken when the later one came.
	sy := func(k, l int) float64 { return c.gram.At(c.slot(l), 2*c.slot(k)) }
	yy := func(k, l int) float64 { return c.gram.At(c.slot(max(k, l)), 2*c.slot(min(k, l))+1) }
	for k := c.count - 1; k >= c.oldest; k-- {
		i := c.slot(k)
		sq := -c.withG[2*i]
		for l := c.count - 1; l > k; l-- {
			sq = math.FMA(-c.alpha[c.slot(l)], sy(k, l), sq)
		}
		c.alpha[i] = sq / c.sy[i]
		c.weights[2*i+1] = -c.scale * c.alpha[i]
	}
	for k := c.oldest; k < c.count; k++ {
		i := c.slot(k)
		yq := -c.withG[2*i+1]
		for l := c.count - 1; l >= c.oldest; l-- {
			yq = math.FMA(-c.alpha[c.slot(l)], yy(k, l), yq)
		}
		yp := float64(c.scale * yq)
		for l := c.oldest; l < k; l++ {
			yp = math.FMA(c.weights[2*c.slot(l)], sy(l, k), yp)
		}
		c.weights[2*i] = c.alpha[i] - yp/c.sy[i]
	}
}
