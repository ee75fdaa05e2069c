package linalg

import (
	"slices"
	"testing"
)

// unevenChunks have such different sizes that the order of their sum shows.
type unevenChunks struct{ buffers [4][2]float64 }

func (c *unevenChunks) Buffer(thread, length int) []float64 { return c.buffers[thread][:length] }

func (*unevenChunks) SumChunk(sum []float64, _, chunk int) {
	sum[0], sum[1] = [...]float64{1e17, 3, -1e17, 1}[chunk%4], float64(chunk)
}

func TestChunksAreAddedInOrder(t *testing.T) {
	for threads := 1; threads <= 4; threads++ {
		total := []float64{7, 7}
		SumChunks(total, new(unevenChunks), 400, threads)
		// Each 1e17 swallows what came before it, and the 3 after it.
		if want := []float64{1, 399 * 200}; !slices.Equal(total, want) {
			t.Errorf("%d threads give %v, want %v", threads, total, want)
		}
	}
}
