package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// denseFactor is a Cholesky factor of a diagonal plus a weighted Gram matrix of A.
type denseFactor struct {
	a    *kernel.Dense
	all  []int32
	side int
	team *kernel.Team
	d, w []float64
	// gram is for the weights in shape. It also serves their multiples by a power of two, to the bit.
	shape, gram, cholesky []float64
}

func newDenseFactor(a *kernel.Dense, side int, team *kernel.Team) denseFactor {
	return denseFactor{a: a, all: kernel.RowNumbers(a.Rows), side: side, team: team, gram: make([]float64, side*side), cholesky: make([]float64, side*side)}
}

// refactor calls addGram, with the weights' roots, only if they have changed shape.
func (f *denseFactor) refactor(diagonal, weights []float64, addGram func(roots []float64)) bool {
	_, exponent := math.Frexp(slices.Max(weights))
	shape := make([]float64, len(weights))
	if kernel.Scale(shape, math.Ldexp(1, -exponent), weights); !slices.Equal(shape, f.shape) {
		f.shape = slices.Clone(shape)
		for i, weight := range shape {
			shape[i] = math.Sqrt(weight)
		}
		clear(f.gram)
		addGram(shape)
	}
	return hessian.Definite(func(ridge float64) bool {
		kernel.Scale(f.cholesky, math.Ldexp(1, exponent), f.gram)
		for i, entry := range diagonal {
			f.cholesky[i*(f.side+1)] += entry
		}
		return hessian.Cholesky(f.cholesky, f.side, ridge, f.team)
	})
}

func (f *denseFactor) work() (factor, solve float64) {
	stored, side := float64(f.a.Stored()), float64(f.side)
	return hessian.CholeskyWork(f.side) + stored*(1+side/50), (2*stored + side*side) / 4
}

// byColumns factors D + AᵀWA.
type byColumns struct{ denseFactor }

func (s *byColumns) factor(d, w []float64) bool {
	s.w = w
	return s.refactor(d, w, func(roots []float64) {
		n := s.a.Cols
		panel := make([]float64, min(panelDepth, s.a.Rows)*n)
		for first := 0; first < s.a.Rows; first += panelDepth {
			rows := min(panelDepth, s.a.Rows-first)
			scaleRows(panel[:rows*n], roots[first:], s.a.Data[first*n:], n)
			kernel.Gram(s.gram, n, panel, rows)
		}
	})
}

func (s *byColumns) solve(g, t, excess []float64, cols int) {
	solveNormal(s.a, s.all, s.w, g, t, excess, cols, func() { kernel.CholeskySolve(s.cholesky, s.side, g, cols) })
}

// byRows factors W⁻¹ + AD⁻¹Aᵀ, for a wide A. With ν its solution for t - AD⁻¹g, x is D⁻¹(g + Aᵀν) and
// A·x is t - W⁻¹ν. That takes two products with A, and stays accurate however large W is.
type byRows struct {
	denseFactor // whose d and w are the inverses
	nu, scaled  []float64
}

func (s *byRows) factor(d, w []float64) bool {
	s.d, s.w = kernel.Sized(s.d, len(d)), kernel.Sized(s.w, len(w))
	kernel.Reciprocal(s.d, d, 0)
	kernel.Reciprocal(s.w, w, 0)
	return s.refactor(s.w, s.d, func(roots []float64) {
		m, n := s.a.Dims()
		panel := make([]float64, m*min(panelDepth, n))
		for first := 0; first < n; first += panelDepth {
			depth := min(panelDepth, n-first)
			for i := range m {
				kernel.Mul(panel[i*depth:][:depth], roots[first:], s.a.Data[i*n+first:])
			}
			kernel.GramColumns(nil, s.gram, m, m, 1, panel, depth)
		}
	})
}

func (s *byRows) solve(g, t, excess []float64, cols int) {
	s.nu, s.scaled = kernel.Sized(s.nu, s.side*cols), kernel.Sized(s.scaled, len(g))
	scaleRows(s.scaled, s.d, g, cols)
	s.a.Margins(s.nu, s.scaled, cols, s.all)
	kernel.Scale(s.nu, -1, s.nu)
	kernel.Axpy(1, t, s.nu)
	kernel.CholeskySolve(s.cholesky, s.side, s.nu, cols)
	s.a.Accumulate(g, s.nu, cols, s.all)
	scaleRows(g, s.d, g, cols)
	kernel.Scale(excess, -1, s.nu)
	scaleRows(s.nu, s.w, s.nu, cols)
	kernel.Axpy(-1, s.nu[:len(t)], t)
}
