package kernel

import "gonum.org/v1/gonum/mat"

// SymEig reads the upper triangle of the n×n a, sets values to its eigenvalues in rising order, and
// overwrites row i of a with eigenvector i. It fails if a is not finite.
func SymEig(values, a []float64, n int) bool {
	if n == 0 {
		return true
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, a[:n*n]), true) {
		return false
	}
	var vectors mat.Dense
	eigen.Values(values[:n])
	eigen.VectorsTo(&vectors)
	mat.NewDense(n, n, a[:n*n]).Copy(vectors.T())
	return true
}
