package linalg

import (
	"math"
	"sync"

	"github.com/gradus/gradus/internal/kernel"
	"github.com/gradus/gradus/internal/parallel"
)

// Cholesky stores in r the factor R of A + shift·I = RᵀR, and returns −1. It
// reads the upper triangle of a, which may be r itself.
//
// If the matrix is not positive definite, or not finite, it returns the first
// k whose pivot is not a positive number. The columns up to k are then complete,
// and r(k,k) holds that pivot. So with u = (−R₁⁻¹c, 1, 0, …), where R₁ is the
// leading k × k block and c the column beside it, uᵀ(A + shift·I)u = r(k,k).
func Cholesky(r, a kernel.Matrix, shift float64) (failed int) {
	return ParallelCholesky(r, a, shift, 1)
}

// ParallelCholesky is [Cholesky] on at most so many threads.
func ParallelCholesky(r, a kernel.Matrix, shift float64, threads int) (failed int) {
	if threads > 1 && r.Rows >= parallelFrom {
		shareShifting(r, a, shift, threads)
	} else {
		copyShifted(&r, &a, shift, 0, r.Rows)
	}
	from := 0
	for ; r.Rows-from > choleskyUnblocked; from += choleskyBlock {
		if failed := choleskyCorner(r, from, from+choleskyBlock); failed >= 0 {
			return failed
		}
		eliminateBlock(r.View(from, from, r.Rows-from, r.Rows-from), threads)
	}
	return choleskyCorner(r, from, r.Rows)
}

// copyShifted sets the rows from ≤ i < to of r to those of the upper triangle of A + shift·I.
func copyShifted(r, a *kernel.Matrix, shift float64, from, to int) {
	for i := from; i < to; i++ {
		row := r.Row(i)[i:]
		copy(row, a.Row(i)[i:])
		row[0] += shift
	}
}

func shareShifting(r, a kernel.Matrix, shift float64, threads int) {
	parallel.ForRows(r.Rows, threads, func(from, to int) { copyShifted(&r, &a, shift, from, to) })
}

// SolveCholesky replaces x with (RᵀR)⁻¹x.
func SolveCholesky(r kernel.Matrix, x []float64) {
	SolveUpperT(r, x)
	SolveUpper(r, x)
}

const (
	// choleskyLeaf is the number of rows whose work stays in the first cache.
	choleskyLeaf = 5 * tileWidth / 2
	// A matrix of more than choleskyUnblocked rows is taken choleskyBlock rows at a time.
	// Each entry is the same chain of multiply-adds however the matrix is divided.
	choleskyBlock     = 4 * tileWidth
	choleskyUnblocked = 3 * choleskyBlock
)

// choleskyCorner factors the diagonal block from ≤ i < to, from which the rows above
// have been eliminated.
func choleskyCorner(r kernel.Matrix, from, to int) (failed int) {
	r.Cols = to
	return choleskyRows(r, from, to)
}

// CholeskyVectors bounds the memory that a factorisation borrows, in rows of its matrix.
const CholeskyVectors = 2 * choleskyBlock

// packed holds the buffers of eliminateBlock.
var packed = sync.Pool{New: func() any { return new([]float64) }}

// eliminateBlock turns [R₁ A₂; · A₃] into [R₁ R₂; · A₃ − R₂ᵀR₂], where R₂ = R₁⁻ᵀA₂.
//
// R₂ is copied into panels, each of which stays in the first cache while a strip of
// R₂ᵀ passes over it from the second (Goto and van de Geijn 2008).
func eliminateBlock(r kernel.Matrix, threads int) {
	const depth, strip = choleskyBlock, 2 * choleskyBlock
	n := r.Rows - depth
	if n < parallelFrom {
		threads = 1
	}
	buffer := packed.Get().(*[]float64)
	defer packed.Put(buffer)
	half := depth * (n/tileWidth + 1) * tileWidth
	if len(*buffer) < 2*half {
		*buffer = make([]float64, 2*half)
	}
	transposed := kernel.Shape((*buffer)[half:], n, depth)
	panel := func(j int) kernel.Matrix {
		return kernel.Shape((*buffer)[j*depth:], depth, tileWidth).View(0, 0, depth, min(tileWidth, n-j))
	}
	parallel.For(ceilDiv(n, strip), threads, func(task int) {
		first := task * strip
		x := r.View(0, depth+first, depth, min(strip, n-first))
		solveColumns(r, x)
		kernel.Transpose(transposed.View(first, 0, x.Cols, depth), x)
		for j := 0; j < x.Cols; j += tileWidth {
			p := panel(first + j)
			kernel.Copy(p, x.View(0, j, depth, p.Cols))
		}
	})
	parallel.For(ceilDiv(n, depth), threads, func(task int) {
		i := task * depth
		for j := i; j < n; j += tileWidth {
			p := panel(j)
			rows := min(depth, j+p.Cols-i)
			kernel.MulAB(r.View(depth+i, depth+j, rows, p.Cols), kernel.Minus, transposed.View(i, 0, rows, depth), p)
		}
	})
}

// choleskyRows finishes the rows from ≤ i < to, from which those above have
// been eliminated. Halving the range leaves nearly all the work to products.
func choleskyRows(r kernel.Matrix, from, to int) (failed int) {
	if to-from <= choleskyLeaf {
		return choleskyByFours(r, from, to)
	}
	done := ((to-from)/tileWidth + 1) / 2 * tileWidth
	middle := from + done
	if failed := choleskyRows(r, from, middle); failed >= 0 {
		return failed
	}
	rest, right := to-middle, r.Cols-to
	above := r.View(from, middle, done, rest)
	kernel.MulAtA(r.View(middle, middle, rest, rest), kernel.Minus, above)
	if right > 0 {
		kernel.MulAtB(r.View(middle, to, rest, right), kernel.Minus, above, r.View(from, to, done, right))
	}
	return choleskyRows(r, middle, to)
}

// choleskyByFours is choleskyRows for four rows at a time: a product eliminates the rows
// above, and what follows their own triangle is found by substitution.
func choleskyByFours(r kernel.Matrix, from, to int) (failed int) {
	for i := from; i < to; i += 4 {
		height, width := min(4, to-i), r.Cols-i
		strip := r.View(i, i, height, width)
		if i > from {
			kernel.MulAtB(strip, kernel.Minus, r.View(from, i, i-from, height), r.View(from, i, i-from, width))
		}
		for k := i; k < i+height; k++ {
			clear(r.Row(k)[:k])
		}
		if failed := choleskyByEntries(&strip); failed >= 0 {
			return i + failed
		}
		if width > height {
			kernel.SubstituteFour(strip.View(0, 4, 4, width-4), strip)
		}
	}
	return -1
}

// choleskyByEntries factors the square at the start of a strip.
func choleskyByEntries(strip *kernel.Matrix) (failed int) {
	n := strip.Rows
	for i := range n {
		row := strip.Data[i*strip.Stride:][:n]
		if !(row[i] > 0 && row[i] <= math.MaxFloat64) {
			return i
		}
		row[i] = math.Sqrt(row[i])
		reciprocal := 1 / row[i]
		for j := i + 1; j < n; j++ {
			row[j] *= reciprocal
			for k := i + 1; k <= j; k++ {
				below := &strip.Data[k*strip.Stride+j]
				*below = math.FMA(-row[k], row[j], *below)
			}
		}
	}
	return -1
}
