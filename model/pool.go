package model

import (
	"math/bits"
	"sync"

	"github.com/gradus/gradus/internal/kernel"
)

// pools[k] holds buffers of 2ᵏ numbers, so that the many short runs of a grid
// neither allocate nor clear their working memory. Larger ones are not pooled.
var pools [23]sync.Pool

// smallestPool gives buffers that start on a cache line.
const smallestPool = 6

// An arena lends buffers until it is released. Their contents are arbitrary.
type arena struct{ lent []*[]float64 }

// grow returns the first size numbers of *buffer, after replacing it if it is
// too short.
func (a *arena) grow(buffer *[]float64, size int) []float64 {
	if size > len(*buffer) {
		*buffer = a.borrow(size)
	}
	return (*buffer)[:size]
}

// matrix is grow for a matrix.
func (a *arena) matrix(buffer *[]float64, rows, cols int) kernel.Matrix {
	return kernel.Shape(a.grow(buffer, rows*cols), rows, cols)
}

func (a *arena) borrow(size int) []float64 {
	k := max(bits.Len(uint(size-1)), smallestPool)
	if k >= len(pools) {
		return make([]float64, size)
	}
	buffer, _ := pools[k].Get().(*[]float64)
	if buffer == nil {
		buffer = new(make([]float64, 1<<k))
	}
	a.lent = append(a.lent, buffer)
	return *buffer
}

func (a *arena) release() {
	for _, buffer := range a.lent {
		pools[bits.TrailingZeros(uint(len(*buffer)))].Put(buffer)
	}
	a.lent = nil
}
