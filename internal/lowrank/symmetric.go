package lowrank

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// symmetricPart borrows scale·(x + xᵀ)/2.
func symmetricPart(x []float64, n int, scale float64) *scratch.Vector {
	part := scratch.Get(n * n)
	kernel.Transpose(part.Data, x, n, n)
	kernel.Combine(part.Data, scale/2, part.Data, scale/2, x)
	return part
}

// Symmetrize writes the symmetric part of the n × n v. dst may be v.
func Symmetrize(dst, v []float64, n int) {
	part := symmetricPart(v, n, 1)
	defer part.Release()
	copy(dst, part.Data)
}

// MapEigenvalues writes the symmetric part of the n × n v with f applied to each eigenvalue. f must
// rise, and never be negative. dst may be v, and is symmetric to the bit.
func MapEigenvalues(dst, v []float64, n int, f func(float64) float64) {
	vectors, values := symmetricPart(v, n, 1), scratch.Get(n)
	defer vectors.Release()
	defer values.Release()
	copy(dst, vectors.Data)
	if !kernel.SymEig(values.Data, vectors.Data, n) {
		kernel.Scale(dst, math.NaN(), dst)
		return
	}
	if !slices.ContainsFunc(values.Data, func(value float64) bool { return f(value) != value }) {
		return // rebuilding would only add rounding
	}
	zeros := 0
	for k, value := range values.Data {
		mapped, vector := f(value), vectors.Data[k*n:][:n]
		if kernel.Scale(vector, math.Sqrt(mapped), vector); mapped == 0 {
			zeros++
		}
	}
	if clear(dst); zeros < n {
		kernel.Gram(dst, n, vectors.Data[zeros*n:], n-zeros)
		kernel.Mirror(dst, n)
	}
}

// LogDet is the logarithm of the determinant of scale·(x + xᵀ)/2 + shift·I, or -Inf unless that is
// positive definite.
func LogDet(x []float64, n int, scale, shift float64) (total float64) {
	factor := symmetricPart(x, n, scale)
	defer factor.Release()
	for i := range n {
		factor.Data[i*(n+1)] += shift
	}
	if !kernel.Cholesky(factor.Data, n, nil) {
		return math.Inf(-1)
	}
	for i := range n {
		total += 2 * math.Log(factor.Data[i*(n+1)])
	}
	return total
}

// Root returns the rows of an R with RᵀR = q, for a symmetric positive semidefinite n × n q. It has as
// many as q's rank. It reports false for any other q.
func Root(q []float64, n int) (root []float64, ok bool) {
	// Scaled to a unit diagonal, q may be off by this much, as a covariance is that went through a file.
	const inexact = 1e-6
	if root = slices.Clone(q); kernel.Cholesky(root, n, nil) {
		for i := range n {
			clear(root[i*n:][:i])
		}
		return root, isSymmetric(q, n, inexact)
	}
	root = pivotedRoot(root[:0], q, n)
	rest := slices.Clone(q)
	kernel.GramRows(rest, n, n, n, -1, root, n, len(root)/n, 1)
	for i := range n {
		for j := i; j < n; j++ {
			if !(math.Abs(rest[i*n+j]) <= inexact*math.Sqrt(q[i*(n+1)]*q[j*(n+1)])) {
				return nil, false
			}
		}
	}
	return root, isSymmetric(q, n, inexact)
}

func isSymmetric(q []float64, n int, inexact float64) bool {
	for i := range n {
		for j := range i {
			if apart := q[i*n+j] - q[j*n+i]; apart*apart > inexact*inexact*q[i*(n+1)]*q[j*(n+1)] {
				return false
			}
		}
	}
	return true
}

// pivotedRoot appends the rows of Cholesky's factor, each time for the variable that has the greatest
// share of its diagonal entry left.
func pivotedRoot(root, q []float64, n int) []float64 {
	left := make([]float64, n)
	for i := range left {
		left[i] = q[i*(n+1)]
	}
	for rank := range n {
		pivot, share := -1, negligible
		for i, rest := range left {
			if rest > 0 && rest > share*q[i*(n+1)] {
				pivot, share = i, rest/q[i*(n+1)]
			}
		}
		if pivot < 0 {
			break
		}
		root = append(root, q[pivot*n:][:n]...)
		row := root[rank*n:]
		for earlier := range slices.Chunk(root[:rank*n], n) {
			kernel.Axpy(-earlier[pivot], earlier, row)
		}
		kernel.Scale(row, 1/math.Sqrt(left[pivot]), row)
		kernel.AxpyMul(-1, row, row, left)
		left[pivot] = 0
	}
	return root
}
