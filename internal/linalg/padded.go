package linalg

import "github.com/gradus/gradus/internal/kernel"

const (
	// tileWidth is a number of columns that the product kernel's tiles cover exactly on every tier.
	tileWidth = 24
	// parallelFrom is the number of columns from which a block's update repays the start of a thread.
	parallelFrom = 256
)

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// NewPadded returns a matrix of zeros on which products are fast. Its rows lie an odd
// number of cache lines apart, where a power of two would crowd them into few cache sets.
func NewPadded(rows, cols int) kernel.Matrix {
	m := kernel.NewMatrix(rows, PaddedStride(cols))
	m.Cols = cols
	return m
}

// PaddedStride returns the stride of such a matrix.
func PaddedStride(cols int) int {
	const line = 8
	return (ceilDiv(cols, line) | 1) * line
}
