package kernel

// SparseVecMat sets y = xᵀ·A as VecMat would, for the x that has values[k] at
// index[k] and zeros elsewhere.
func SparseVecMat(y []float64, index []int32, values []float64, a Matrix) {
	a.check(a.Rows, len(y))
	checkIndices(sparseVecMat(&a, y, index, values[:len(index):len(values)]))
}

// SparseRankOne adds x·yᵀ to A with one rounding, for the x that has values[k]
// at index[k] and zeros elsewhere.
func SparseRankOne(a Matrix, index []int32, values, y []float64) {
	a.check(a.Rows, a.Cols)
	checkIndices(sparseRankOne(&a, y[:a.Cols:len(y)], index, values[:len(index):len(values)]))
}

// checkIndices takes the number of entries that a kernel has left, as it does from
// the first index that is no row.
func checkIndices(left int) {
	if left != 0 {
		panic("kernel: an index lies outside the matrix")
	}
}
