package quasinewton

import (
	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
)

// kronecker approximates softmax's Hessian, in the basis's coordinates. With the variances Λ and the centres μ, a step V has
// the squared length Σ a_c·U_cᵀ(Λ + μ_c μ_cᵀ)U_c over the classes c, where a is their curvature, and U is V less
// its mean over the classes by those weights. That is a Kronecker product, plus a term of rank one for each class.
type kronecker struct {
	*basis
	a, weights []float64 // the curvatures, and the same with a sum of 1
	centres    []float64

	// These invert it with a ridge. A row of the Kronecker part has the inverse diag(d) + β·eeᵀ, where e = a∘d.
	d, e, beta []float64
	capacity   []float64 // the factor of Woodbury's matrix for the terms of rank one

	row, along []float64 // scratch, a number a class
}

func newKronecker(b *basis) *kronecker {
	classes := func() []float64 { return make([]float64, b.Width) }
	return &kronecker{
		basis: b, a: classes(), weights: classes(), row: classes(), along: classes(),
		centres: make([]float64, b.Size()), d: make([]float64, b.Size()), e: make([]float64, b.Size()), beta: make([]float64, b.Height()), capacity: make([]float64, b.Width*b.Width),
	}
}

// setCentres puts each class's centre, the mean of the rows that give it curvature, a share of the way from the mean of
// all rows to that of its own.
func (k *kronecker) setCentres(share float64) {
	for j := range k.variances {
		means, centres := k.Span(k.classMeans, j, j+1), k.Span(k.centres, j, j+1)
		kernel.Scale(centres, share, means)
		floats.AddConst((1-share)*kernel.Dot(means, k.shares), centres)
	}
}

// setCurvature takes each class's mean of p(1-p), and a factor.
func (k *kronecker) setCurvature(curvature []float64, factor float64) {
	classes, least := float64(k.Width), leastCurvature*kernel.MaxAbs(curvature)+leastVariance
	for c, mean := range curvature {
		k.a[c] = factor * max(mean, least) * classes / (classes - 1) // which is exact for equal probabilities
	}
	kernel.Scale(k.weights, 1/kernel.Sum(k.a), k.a)
}

// typical is the mean eigenvalue of the Kronecker part.
func (k *kronecker) typical() float64 {
	return kernel.Sum(k.a) * kernel.Sum(k.variances) / float64(k.Size())
}

// centred returns row j of v less its mean, in scratch.
func (k *kronecker) centred(v []float64, j int) []float64 {
	row := k.Span(v, j, j+1)
	mean := kernel.Dot(row, k.weights)
	for c, entry := range row {
		k.row[c] = entry - mean
	}
	return k.row
}

// project sets along to each class's μ_c·U_c.
func (k *kronecker) project(v []float64) {
	clear(k.along)
	for j := range k.variances {
		kernel.MulAdd(k.along, k.Span(k.centres, j, j+1), k.centred(v, j))
	}
}

// spread returns row j of the adjoint of project, in scratch.
func (k *kronecker) spread(j int) []float64 {
	kernel.Mul(k.row, k.Span(k.centres, j, j+1), k.along)
	kernel.Axpy(-kernel.Sum(k.row), k.weights, k.row)
	return k.row
}

// times writes the product with v.
func (k *kronecker) times(dst, v []float64) {
	k.project(v)
	kernel.Mul(k.along, k.along, k.a)
	for j, variance := range k.variances {
		row := k.Span(dst, j, j+1)
		copy(row, k.spread(j))
		kernel.AxpyMul(variance, k.a, k.centred(v, j), row)
	}
}

// factor prepares solve for a ridge on the weights, and reports whether it could. It overwrites the two variables.
func (k *kronecker) factor(ridge float64, left, right []float64) bool {
	n, height := k.Width, k.Height()
	cross, own := make([]float64, height), make([]float64, height)
	clear(k.along)
	for j, variance := range k.variances {
		if j == k.Features {
			ridge = interceptRidge * kernel.Sum(k.a) / float64(n)
		}
		d, e, centre := k.Span(k.d, j, j+1), k.Span(k.e, j, j+1), k.Span(k.centres, j, j+1)
		kernel.Scale(d, variance, k.a)
		kernel.Reciprocal(d, d, ridge)
		kernel.Mul(e, k.a, d)
		// Between centred vectors, the inverse is diag(d) + β·eeᵀ - cross·(1eᵀ + e1ᵀ) + own·11ᵀ.
		cross[j] = 1 / (ridge * kernel.Sum(e))
		k.beta[j], own[j] = variance*cross[j], cross[j]*kernel.Dot(e, k.weights)
		kernel.Mul(k.row, centre, centre)
		kernel.MulAdd(k.along, k.row, d)
		kernel.Mul(k.Span(left, j, j+1), centre, e)
		kernel.Combine(k.Span(right, j, j+1), k.beta[j], k.Span(left, j, j+1), -cross[j], centre)
	}
	kernel.Gemm(true, false, n, n, height, 1, left, n, right, n, 0, k.capacity, n)
	for j := range height {
		kernel.Combine(k.Span(right, j, j+1), own[j], k.Span(k.centres, j, j+1), -cross[j], k.Span(left, j, j+1))
	}
	kernel.Gemm(true, false, n, n, height, 1, k.centres, n, right, n, 1, k.capacity, n)
	for c, a := range k.a {
		k.capacity[c*(n+1)] += k.along[c] + 1/a
	}
	return kernel.Cholesky(k.capacity, n, k.Team)
}

// solve writes the product of the inverse, with the ridge, and v.
func (k *kronecker) solve(dst, v []float64) {
	clear(dst)
	for j := range k.variances {
		k.addInverse(dst, j, 1, k.Span(v, j, j+1))
	}
	k.project(dst)
	kernel.CholeskySolve(k.capacity, k.Width, k.along, 1)
	for j := range k.variances {
		k.addInverse(dst, j, -1, k.spread(j))
	}
}

// addInverse adds a multiple of the Kronecker part's inverse, times a row, to row j of dst.
func (k *kronecker) addInverse(dst []float64, j int, times float64, row []float64) {
	dst, e := k.Span(dst, j, j+1), k.Span(k.e, j, j+1)
	kernel.AxpyMul(times, k.Span(k.d, j, j+1), row, dst)
	kernel.Axpy(times*k.beta[j]*kernel.Dot(e, row), e, dst)
}
