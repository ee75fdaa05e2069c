package linalg

import (
	"sync"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/parallel"
)

// Chunks are the parts of a sum of vectors, such as a gradient over some rows.
type Chunks interface {
	// Buffer returns a thread's own vector of the given length.
	Buffer(thread, length int) []float64
	// SumChunk sets sum, which holds arbitrary numbers, to that of one chunk.
	SumChunk(sum []float64, thread, chunk int)
}

// SumChunks sets total to the sum of count chunks, on at most so many threads. Each chunk
// is summed by itself and they are added in order, so any number of threads gives the same
// bits. On one thread it allocates nothing.
func SumChunks(total []float64, chunks Chunks, count, threads int) {
	if min(count, threads) > 1 {
		shareChunks(total, chunks, count, threads)
		return
	}
	chunks.SumChunk(total, 0, 0)
	for chunk := 1; chunk < count; chunk++ {
		sum := chunks.Buffer(0, len(total))
		chunks.SumChunk(sum, 0, chunk)
		kernel.Add(total, total, sum)
	}
}

func shareChunks(total []float64, chunks Chunks, count, threads int) {
	added, turn := 0, sync.NewCond(new(sync.Mutex)) // turn announces a change in added
	parallel.ForThreads(count, threads, func(thread, chunk int) {
		sum := total
		if chunk > 0 {
			sum = chunks.Buffer(thread, len(total))
		}
		chunks.SumChunk(sum, thread, chunk)
		if len(total) == 0 {
			return
		}
		turn.L.Lock()
		for added != chunk {
			turn.Wait()
		}
		if chunk > 0 {
			kernel.Add(total, total, sum)
		}
		added++
		turn.L.Unlock()
		turn.Broadcast()
	})
}
