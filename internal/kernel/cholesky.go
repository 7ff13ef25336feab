package kernel

import "math"

// Cholesky overwrites the upper triangle of the n×n a with U, where a = UᵀU. It reports whether a
// is positive definite.
func Cholesky(a []float64, n int, _ *Team) bool {
	for i := range n {
		row := a[i*n+i : (i+1)*n]
		if !(row[0] > 0) {
			return false
		}
		scale(row, 1/math.Sqrt(row[0]), row)
		for j := 1; j < len(row); j++ {
			Axpy(-row[j], row[j:], a[(i+j)*(n+1):])
		}
	}
	return true
}

// CholeskySolve overwrites the n×width b with the solution of UᵀU·x = b, given Cholesky's result.
func CholeskySolve(a []float64, n int, b []float64, width int) {
	for c := range width {
		for i := range n {
			b[i*width+c] /= a[i*n+i]
			for j := i + 1; j < n; j++ {
				b[j*width+c] -= a[i*n+j] * b[i*width+c]
			}
		}
		for i := n - 1; i >= 0; i-- {
			for j := i + 1; j < n; j++ {
				b[i*width+c] -= a[i*n+j] * b[j*width+c]
			}
			b[i*width+c] /= a[i*n+i]
		}
	}
}
