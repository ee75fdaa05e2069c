package model

import (
	"slices"

	"github.com/gradus/gradus/internal/kernel"
)

// Sizes of what the cache keeps, in numbers.
const (
	// cacheLimit bounds the transposed inputs, and all the other levels together.
	cacheLimit = 4 << 20
	// Up to cacheFree, the levels and their weights stay in the processor's cache, so they are always kept.
	cacheFree = 32 << 10
)

// A cache keeps levels of the forward pass over the training rows, so that a
// derivative after a value, or a change to an upper layer alone, does not
// compute them again.
type cache struct {
	arena
	w      []float64 // the weights that the fresh levels come from
	known  int       // the layers, from the first, that w holds
	levels []keptLevel
	start  int // the lowest level that the current sweep needs

	// deltas holds the hidden layers' delta, block after block, for the Hessian products at w.
	deltas     []float64
	deltasFrom int // the first layer that they cover; past the last if they are stale
	// hadProduct tells that a curvature product came since the last gradient, so that more
	// are likely to follow the next one.
	hadProduct bool
}

type keptLevel struct {
	values []float64 // block after block
	fresh  bool      // they are up to date
	used   bool      // the current sweep reads or fills them
}

// plan settles what a sweep over all the rows reads from the cache and writes to
// it. A final job is one that is seldom followed by another at the same point.
func (c *cache) plan(b *block, final bool) {
	c.expire(b.architecture, b.w)
	c.start = b.from
	for c.start > 0 && !c.levels[c.start].fresh {
		c.start--
	}
	upper := b.rows.N * b.width
	for l := range c.levels {
		level, size := &c.levels[l], b.rows.N*b.levels[l].stored
		switch {
		case l < c.start:
			level.used = false
		case level.fresh || l > 0 && l == b.from:
			level.used = true
		case l == 0:
			level.used = !b.byRows() && size <= cacheLimit
		default:
			level.used = max(upper, b.dim) <= cacheFree || upper <= cacheLimit && !final
		}
		if level.used {
			c.grow(&level.values, size)
			c.remember(b, l)
		}
	}
}

// remember copies the weights that level l comes from.
func (c *cache) remember(b *block, l int) {
	for ; c.known < l; c.known++ {
		layer := &b.layers[c.known]
		copy(c.grow(&c.w, b.dim)[layer.offset:], layer.matrix(b.w).Data)
	}
}

// expire forgets the levels above the first layer whose weights are not w's.
func (c *cache) expire(a *architecture, w []float64) {
	if c.levels == nil {
		c.levels, c.deltasFrom = make([]keptLevel, len(a.layers)+1), len(a.layers)
	}
	for l := range c.known {
		if layer := &a.layers[l]; !slices.Equal(layer.matrix(c.w).Data, layer.matrix(w).Data) {
			c.known, c.deltasFrom = l, len(a.layers)
			for above := l + 1; above < len(c.levels); above++ {
				c.levels[above].fresh = false
			}
			return
		}
	}
}

// settle marks as fresh the levels that the finished sweep has filled.
func (c *cache) settle() {
	for l := range c.levels {
		c.levels[l].fresh = c.levels[l].fresh || c.levels[l].used
	}
}

// forward is the forward pass of a planned sweep.
func (c *cache) forward(b *block) {
	for l := c.start; l < len(c.levels); l++ {
		level := &c.levels[l]
		if !level.used {
			b.forwardTo(l)
			continue
		}
		b.bindLevel(l, level.values[b.first*b.levels[l].stored:])
		if !level.fresh {
			b.fillLevel(l)
		}
	}
}

// pick copies the listed rows' share of a fresh level into the block.
func (c *cache) pick(b *block, l int) {
	size, blockRows := b.levels[l].values, b.blockRows()
	b.a[l] = b.matrix(&b.buffers.levels[l].a, size, b.n)
	for r := range b.n {
		row := b.row(r)
		first := row - row%blockRows
		kept := kernel.Shape(c.levels[l].values[first*b.levels[l].stored:], size, min(blockRows, b.rows.N-first))
		for i := range size {
			b.a[l].Set(i, r, kept.At(i, row-first))
		}
	}
}

// forwardTo computes level l in the block's own memory.
func (b *block) forwardTo(l int) {
	if l > 0 || !b.byRows() {
		b.bindLevel(l, b.grow(&b.buffers.levels[l].a, b.levels[l].stored*b.n))
		b.fillLevel(l)
	}
}
