package kernel

// The sparse routines trust every index to lie within the dense vector. They check the last, which
// is the greatest where indices rise, as they do in a CSR.

func checkLast(index []int32, n int) {
	if len(index) > 0 && uint(index[len(index)-1]) >= uint(n) {
		panic("kernel: sparse index out of range")
	}
}

// SparseDot returns the inner product of x with the sparse vector (index, values).
func SparseDot(index []int32, values, x []float64) float64 {
	checkLast(index, len(x))
	return sparseDot(index, head(values, len(index)), x)
}

// SparseAxpy adds a times the sparse vector (index, values) to y.
func SparseAxpy(a float64, index []int32, values, y []float64) {
	checkLast(index, len(y))
	sparseAxpy(a, index, head(values, len(index)), y)
}

// SparseAxpyScaled adds a·values[k]·scale[i] to y[i] for each i = index[k].
func SparseAxpyScaled(a float64, index []int32, values, scale, y []float64) {
	checkLast(index, min(len(scale), len(y)))
	sparseAxpyScaled(a, index, head(values, len(index)), scale, y)
}

// SparseOuter adds weight·v·vᵀ to the upper triangle of the m×m h, for a sparse v with rising indices.
func SparseOuter(h []float64, m int, index []int32, values []float64, weight float64) {
	checkLast(index, m)
	sparseOuter(head(h, m*m), m, index, head(values, len(index)), weight)
}
