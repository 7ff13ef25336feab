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

// SparseScale sets dst[k] to values[k]·x[index[k]], and returns its inner product with the values.
func SparseScale(dst []float64, index []int32, values, x []float64) float64 {
	checkLast(index, len(x))
	return sparseScale(head(dst, len(index)), index, head(values, len(index)), x)
}

// SparseKeep copies the entries that SparseScale has scaled by more than least, and counts them. All
// must be finite. The destinations need room for every entry, and must not overlap the sources.
func SparseKeep(toIndex []int32, toValues []float64, index []int32, values, scaled []float64, least float64) int {
	n := len(index)
	return sparseKeep(head(toIndex, n), head(toValues, n), index, head(values, n), head(scaled, n), least)
}

// Pick lists the places in index of those whose flag is 1, and counts them. The other flags must be
// 0, and places needs room for all.
func Pick(places, index []int32, flags []uint8) int {
	checkLast(index, len(flags))
	return pick(head(places, len(index)), index, flags)
}

// SparseAxpy adds a times the sparse vector (index, values) to y. No index may repeat.
func SparseAxpy(a float64, index []int32, values, y []float64) {
	checkLast(index, len(y))
	sparseAxpy(a, index, head(values, len(index)), y)
}

// SparseOuter adds weight·v·vᵀ to the upper triangle of the m×m h, for a sparse v with rising indices.
func SparseOuter(h []float64, m int, index []int32, values []float64, weight float64) {
	checkLast(index, m)
	sparseOuter(head(h, m*m), m, index, head(values, len(index)), weight)
}
