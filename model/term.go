package model

import "github.com/gradus/gradus/internal/kernel"

// A term is the part of a curvature matrix that pairs layer l with layer m ≥ l,
// the sums of aᵢ·aₚ·Sⱼₖ. It is stored with a row for each pair of units (j, k) and
// a column for each pair of inputs (i, p). Within one layer the sum is symmetric
// in each pair separately, so a quarter of the entries determine it.
type term struct {
	l, m         int
	lower, upper *layer
	offset       int // in the job's total, which starts with the gradient
	// paired terms multiply S by the products aᵢaₚ. With few pairs of units, or
	// with sparse inputs, forming those would cost more than it saves.
	paired bool
}

func (p *Problem) layOutTerms() []term {
	var terms []term
	offset := p.Dim()
	for m := p.from; m < p.to; m++ {
		for l := p.from; l <= m; l++ {
			t := term{l: l, m: m, lower: &p.layers[l], upper: &p.layers[m], offset: offset}
			sparse := l == 0 && p.radial == nil && p.data.Sparse != nil
			t.paired = t.row(0, t.upper.units) >= 8 && !sparse
			terms, offset = append(terms, t), t.end()
		}
	}
	return terms
}

func (b *block) term(l, m int) *term { return &b.terms[triangle(m-b.from)+l-b.from] }

func triangle(n int) int { return n * (n + 1) / 2 }

// row places a pair of units; within one layer, j ≤ k.
func (t *term) row(j, k int) int {
	if t.l == t.m {
		return triangle(k) + j
	}
	return k*t.lower.units + j
}

// column places a pair of inputs; within one layer, i ≤ p.
func (t *term) column(i, p int) int {
	if t.l == t.m && t.paired {
		return i*t.upper.fan() + p - triangle(i)
	}
	return i*t.upper.fan() + p
}

func (t *term) shape() (rows, cols int) {
	return t.row(0, t.upper.units), t.column(t.lower.fan()-1, t.upper.fan())
}

func (t *term) end() int {
	rows, cols := t.shape()
	return t.offset + rows*cols
}

func (t *term) matrix(total []float64) kernel.Matrix {
	rows, cols := t.shape()
	return kernel.Shape(total[t.offset:], rows, cols)
}

// unpack writes the term's share of the upper triangle of h, in the rows of the weights
// from input i. The first row of h belongs to weight low.
func (t *term) unpack(h *kernel.Matrix, total []float64, low, i int) {
	_, cols := t.shape()
	sums, units, fan := total[t.offset+t.column(i, 0):], t.upper.units, t.upper.fan()
	first := 0
	if t.l == t.m {
		first = i
	}
	for j := range t.lower.units {
		row := h.Row(t.lower.offset - low + i*t.lower.units + j)[t.upper.offset-low:]
		for k := range units {
			pair := t.row(j, k)
			if t.l == t.m {
				pair = t.row(min(j, k), max(j, k))
			}
			place := first*units + k
			for _, entry := range sums[pair*cols:][first:fan] {
				row[place] = entry
				place += units
			}
		}
	}
}

// addTerm adds the block's share to the rows of a term from top on, given their S.
func (b *block) addTerm(t *term, top int, s kernel.Matrix) {
	sums := t.matrix(b.sum)
	if t.paired {
		b.addPairs(sums.View(top, 0, s.Rows, sums.Cols), t, s)
		return
	}
	for pair := range s.Rows {
		g := kernel.Shape(sums.Row(top+pair), t.lower.fan(), t.upper.fan())
		if t.m == 0 && b.rows.Sparse != nil {
			b.addSparseSquares(g, s.Row(pair))
			continue
		}
		scaled := b.matrix(&b.buffers.pairs, g.Cols, b.n)
		mulRows(scaled, b.a[t.m], s.Row(pair))
		if t.l < t.m {
			b.accumulate(g, t.l, scaled)
			continue
		}
		const strip = 24
		b.transpose(scaled)
		for p := 0; p < g.Cols; p += strip {
			cols := min(strip, g.Cols-p)
			kernel.MulAB(g.View(0, p, p+cols, cols), kernel.Plus, b.a[t.l].View(0, 0, p+cols, b.n), b.transposed.View(0, p, b.n, cols))
		}
	}
}

// addPairs adds S times the products aᵢaₚ to sums, forming only as many of those
// at a time as stay in cache.
func (b *block) addPairs(sums kernel.Matrix, t *term, s kernel.Matrix) {
	const panel = 24
	lower, upper := b.a[t.l], b.a[t.m]
	i, p := 0, 0
	for first := 0; first < sums.Cols; first += panel {
		pairs := b.matrix(&b.buffers.pairs, min(panel, sums.Cols-first), b.n)
		for pair := range pairs.Rows {
			kernel.Mul(pairs.Row(pair), lower.Row(i), upper.Row(p))
			p++
			if p == upper.Rows {
				i, p = i+1, 0
				if t.l == t.m {
					p = i
				}
			}
		}
		b.addProduct(sums.View(0, first, sums.Rows, pairs.Rows), s, pairs)
	}
}

// addSparseSquares adds Σ s·xxᵀ over the block's sparse rows x to the upper
// triangle of g.
func (b *block) addSparseSquares(g kernel.Matrix, s []float64) {
	bias, last := b.layers[0].bias, g.Cols-1
	for r, weight := range s {
		columns, values := b.rows.Sparse.Row(b.row(r))
		for k, i := range columns {
			row, scaled := g.Row(int(i)), float64(weight*values[k])
			sparseAxpy(row, scaled, columns[k:], values[k:])
			if bias {
				row[last] += scaled
			}
		}
	}
	if bias {
		g.Row(last)[last] += kernel.Sum(s)
	}
}
