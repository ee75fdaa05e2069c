package equation

import (
	"slices"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/model"
)

// A sweeper takes points through a network. The pieces fall into chunks, which threads
// take; see [linalg.SumChunks].
type sweeper struct {
	*model.Layout
	threads func() int // how many it may use just now; nil for one
	blocks  []*block   // one for each thread

	pieces  []piece
	batch   []int32
	squares []float64 // Σr² of each piece and residual
	terms   []float64 // the values of the objective's terms, after a sweep
}

const (
	chunkWork  = 1 << 20 // the least multiply-adds for which a chunk is worth another thread
	mostChunks = 32
)

// width returns the units of all the layers.
func (s *sweeper) width() (units int) {
	for _, layer := range s.Layers {
		units += layer.Cols
	}
	return units
}

// pointWork estimates the multiply-adds of a forward pass at one point.
func (s *sweeper) pointWork(o *operator) int {
	const activationCost = 16
	return o.sides * (len(o.all)*s.Dim + activationCost*s.width())
}

// blockPoints returns how many points go through the network together: as many as
// keep its jets in the second cache. Each choice is a whole number of the kernels'
// tiles and an odd number of cache lines.
func (s *sweeper) blockPoints(o *operator) int {
	const cached = 20_000 // numbers
	for _, points := range []int{216, 120, 72} {
		if points*o.sides*len(o.all)*s.width() <= cached {
			return points
		}
	}
	return 24
}

// divide makes pieces of a whole point set, or if batch is not nil of those rows.
func (s *sweeper) divide(set *pointSet, batch []int32) {
	s.pieces, s.batch = s.pieces[:0], append(s.batch[:0], batch...)
	slices.Sort(s.batch)
	for _, r := range set.regions {
		first, end, size := 0, r.size(), s.blockPoints(r.operator)
		if batch != nil {
			first, _ = slices.BinarySearch(s.batch, int32(r.firstRow))
			end, _ = slices.BinarySearch(s.batch, int32(r.firstRow+r.size()))
		}
		for ; first < end; first += size {
			p := piece{region: r, first: first, n: min(size, end-first)}
			if batch != nil {
				p.rows = s.batch[first:][:p.n]
			}
			s.pieces = append(s.pieces, p)
		}
	}
}

// sweep evaluates the points that divide would take, and returns the sum of their terms.
// It gives each block to visit, if that is not nil, which adds its share of total to sum.
func (s *sweeper) sweep(set *pointSet, batch []int32, w, total []float64, visit func(b *block, sum []float64)) (f float64) {
	s.divide(set, batch)
	work, stride := 0, 0
	for _, p := range s.pieces {
		work, stride = work+p.n*s.pointWork(p.operator), max(stride, p.residuals())
	}
	chunks := max(min(mostChunks, len(s.pieces), work/chunkWork), 1)
	s.squares = sized(s.squares, stride*len(s.pieces))
	threads := min(s.availableThreads(), chunks)
	s.block(threads - 1) // makes them all, before they are shared
	linalg.SumChunks(total, &sweepJob{s, w, visit, chunks, stride}, chunks, threads)

	s.terms = sized(s.terms, set.terms)
	clear(s.terms)
	for k, p := range s.pieces {
		kernel.Axpy(s.terms[p.firstTerm:][:p.residuals()], p.weight/2, s.squares[k*stride:])
	}
	return kernel.Sum(s.terms)
}

// block returns that of thread t.
func (s *sweeper) block(t int) *block {
	for len(s.blocks) <= t {
		s.blocks = append(s.blocks, newBlock(s.Layers))
	}
	return s.blocks[t]
}

func (s *sweeper) availableThreads() int {
	if s.threads == nil {
		return 1
	}
	return s.threads()
}

// A sweepJob is one sweep, as [linalg.Chunks].
type sweepJob struct {
	*sweeper
	w              []float64
	visit          func(b *block, sum []float64)
	chunks, stride int // the latter of squares
}

func (j *sweepJob) Buffer(thread, length int) []float64 {
	b := j.blocks[thread]
	b.partial = sized(b.partial, length)
	return b.partial
}

func (j *sweepJob) SumChunk(sum []float64, thread, chunk int) {
	b := j.blocks[thread]
	clear(sum)
	for k := chunk * len(j.pieces) / j.chunks; k < (chunk+1)*len(j.pieces)/j.chunks; k++ {
		b.evaluate(j.pieces[k], j.w)
		for r, values := range b.results[:b.residuals()] {
			j.squares[k*j.stride+r] = kernel.Dot(values, values)
		}
		if j.visit != nil {
			j.visit(b, sum)
		}
	}
}

// residuals stores those of a point set in r, each times its region's factor, and returns
// the sum of the terms.
func (s *sweeper) residuals(r []float64, set *pointSet, w []float64, factor func(*region) float64) float64 {
	return s.sweep(set, nil, w, nil, func(b *block, _ []float64) {
		for k, values := range b.results[:b.residuals()] {
			kernel.Scale(r[b.firstResidual+k*b.size()+b.first:][:b.n], factor(b.region), values)
		}
	})
}

// solution returns the unknowns, as rows, at the points of a set of the solution's operator.
func (s *sweeper) solution(set *pointSet, w []float64) kernel.Matrix {
	values := kernel.NewMatrix(set.terms, set.rows)
	s.residuals(values.Data, set, w, func(*region) float64 { return 1 })
	return values
}
