package kernel

// SparseVecMat sets y = xᵀ·A as VecMat would, for the x that has values[k] at
// index[k] and zeros elsewhere.
func SparseVecMat(y []float64, index []int32, values []float64, a Matrix) {
	clear(y)
	for k, i := range index {
		Axpy(y, values[k], a.Row(int(i)))
	}
}

// SparseRankOne adds x·yᵀ to A with one rounding, for the x that has values[k]
// at index[k] and zeros elsewhere.
func SparseRankOne(a Matrix, index []int32, values, y []float64) {
	for k, i := range index {
		Axpy(a.Row(int(i)), values[k], y)
	}
}
