package model

import (
	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/linalg"
	"github.com/gradus/gradus/internal/machine"
)

// A sweep's blocks fall into chunks, which threads take; see [linalg.SumChunks].
const (
	mostChunks  = 64
	fewChunks   = 8       // below it, they are evened out and made an even number, lest a thread stand idle
	leastBlocks = 4       // of a chunk, so that adding it costs little beside summing it
	chunkWork   = 1 << 20 // multiply-adds at least, so that it is worth another thread
)

// A sweeper runs jobs.
type sweeper struct {
	architecture
	job     job
	cache   cache
	cached  bool       // the job goes through the cache
	threads func() int // how many it may use just now; nil for one
	blocks  []*block   // one for each thread
	losses  []float64  // of each block of rows

	rowCount, blockCount, chunks int
	blockSize                    int // in rows
	chunkBlocks                  int // or 0, if the blocks are shared evenly between the chunks
}

// block returns that of thread t.
func (s *sweeper) block(t int) *block {
	for len(s.blocks) <= t {
		s.blocks = append(s.blocks, newBlock(&s.architecture, &s.job))
	}
	return s.blocks[t]
}

// sweep runs the job, and returns the sum of its rows' losses. work estimates
// the multiply-adds of one row; with none, the blocks are visited in order.
func (s *sweeper) sweep(work int) float64 {
	s.divide(work)
	threads := 1
	if s.chunks > 1 {
		// Each thread holds a chunk's sum, which for a curvature matrix is large.
		affordable := int(machine.Memory() / float64(64*(len(s.job.total)+1)))
		threads = max(min(s.availableThreads(), s.chunks, affordable), 1)
	}
	s.block(threads - 1) // makes them all, before they are shared
	linalg.SumChunks(s.job.total, s, s.chunks, threads)
	return kernel.Sum(s.losses[:s.blockCount])
}

func (s *sweeper) availableThreads() int {
	if s.threads == nil {
		return 1
	}
	return s.threads()
}

// rowWork estimates the multiply-adds that one row costs in a forward pass.
func (s *sweeper) rowWork() int {
	const activationCost = 16
	work := s.dim + activationCost*s.width
	if sparse, first := s.job.rows.Sparse, &s.layers[0]; sparse != nil {
		work += 8*first.units*len(sparse.Values)/max(s.job.rows.N, 1) - first.size()
	}
	return work
}

func (s *sweeper) divide(work int) {
	s.rowCount, s.blockSize = s.job.rows.N, s.blockRows()
	if s.job.list != nil {
		s.rowCount = len(s.job.list)
	}
	blocks := 1
	s.chunkBlocks, s.chunks = 0, 1
	if s.rowCount > s.blockSize {
		blocks = ceilDiv(s.rowCount, s.blockSize)
		if work > 0 {
			s.formChunks(blocks, work)
		}
	}
	s.blockCount = len(s.cache.grow(&s.losses, blocks))
}

func (s *sweeper) formChunks(blocks, work int) {
	// A chunk must do perEntry multiply-adds for each entry of the total, so that adding it
	// to the total costs little. That matters for sparse rows, and more for a curvature
	// matrix, which does not fit in the cache.
	perEntry := 64
	if s.job.terms != nil {
		perEntry = 1000
	}
	least := max(chunkWork, perEntry*len(s.job.total)) / (work * s.blockSize)
	s.chunkBlocks = max(leastBlocks, ceilDiv(blocks, mostChunks), least)
	s.chunks = ceilDiv(blocks, s.chunkBlocks)
	if 1 < s.chunks && s.chunks < fewChunks {
		s.chunkBlocks, s.chunks = 0, s.chunks+s.chunks%2
	}
}

// firstRow returns that of a chunk.
func (s *sweeper) firstRow(chunk int) int {
	block := chunk * s.chunkBlocks
	switch {
	case chunk == s.chunks:
		return s.rowCount
	case chunk > 0 && block == 0:
		block = chunk * s.blockCount / s.chunks
	}
	return block * s.blockSize
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Buffer implements [linalg.Chunks].
func (s *sweeper) Buffer(thread, length int) []float64 {
	b := s.blocks[thread]
	return b.grow(&b.buffers.partial, length)
}

// SumChunk implements [linalg.Chunks]. It visits the chunk's blocks.
func (s *sweeper) SumChunk(sum []float64, thread, chunk int) {
	b := s.blocks[thread]
	b.sum = sum
	b.update = kernel.Assign
	if !s.job.overwrites {
		clear(b.sum)
		b.update = kernel.Plus
	}
	end := s.firstRow(chunk + 1)
	for first := s.firstRow(chunk); first < end; first += s.blockSize {
		b.load(first, min(s.blockSize, end-first))
		s.forward(b)
		s.losses[first/s.blockSize] = s.job.visit(b)
		b.update = kernel.Plus
	}
}

func (s *sweeper) forward(b *block) {
	if s.cached {
		s.cache.forward(b)
		return
	}
	l := 0
	if b.from > 0 {
		s.cache.pick(b, b.from)
		l = b.from + 1
	}
	for ; l <= len(s.layers); l++ {
		b.forwardTo(l)
	}
}

// release returns all working memory to the pools.
func (s *sweeper) release() {
	for _, b := range s.blocks {
		b.release()
	}
	s.cache.release()
	s.blocks, s.cache, s.losses, s.job = nil, cache{}, nil, job{}
}
