package kernel

// SparseDot returns the inner product of x with the sparse vector (index, values).
func SparseDot(index []int32, values, x []float64) (total float64) {
	for k, i := range index {
		total += values[k] * x[i]
	}
	return total
}

// SparseAxpy adds a times the sparse vector (index, values) to y. The indices are distinct.
func SparseAxpy(a float64, index []int32, values, y []float64) {
	for k, i := range index {
		y[i] += a * values[k]
	}
}

// SparseAxpyScaled adds a·values[k]·scale[i] to y[i] for each i = index[k]. The indices are distinct.
func SparseAxpyScaled(a float64, index []int32, values, scale, y []float64) {
	for k, i := range index {
		y[i] += a * values[k] * scale[i]
	}
}

// SparseOuter adds weight·v·vᵀ to the upper triangle of the m×m h, for a sparse v with rising indices.
func SparseOuter(h []float64, m int, index []int32, values []float64, weight float64) {
	for k, i := range index {
		SparseAxpy(weight*values[k], index[k:], values[k:], h[int(i)*m:][:m])
	}
}
