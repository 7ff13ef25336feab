package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// RowSpace writes wide data as X = L·Qᵀ, where L is square and Q has orthonormal columns. Q is never
// formed: L is the Cholesky factor of X·Xᵀ, and Q is Xᵀ·L⁻ᵀ.
type RowSpace struct {
	d     *Dataset
	upper []float64
	// Rows is L: the rows in the coordinates of Q.
	Rows *kernel.Dense
}

// RowSpace is nil if the factor cannot be made.
func (d *Dataset) RowSpace() *RowSpace {
	n, ones := d.Held, slices.Repeat([]float64{1}, d.Features)
	gram, s := d.rowGram(append(ones, 0)), &RowSpace{d: d}
	if !hessian.Definite(func(ridge float64) bool {
		s.upper = append(s.upper[:0], gram...)
		for i := range n { // centred rows are dependent, and some may be 0
			s.upper[i*(n+1)] += noise64 * gram[i*(n+1)]
			if clear(s.upper[i*n:][:i]); gram[i*(n+1)] == 0 {
				s.upper[i*(n+1)] = 1e-300
			}
		}
		return hessian.Cholesky(s.upper, n, ridge, d.Team)
	}) {
		return nil
	}
	s.Rows = &kernel.Dense{Rows: n, Cols: n, Data: gram}
	kernel.Transpose(s.Rows.Data, s.upper, n, n)
	return s
}

// Weights returns Q times weights on Rows, which give the same margins on the centred columns.
func (s *RowSpace) Weights(reduced []float64) []float64 {
	d, mix, weights := s.d, slices.Clone(reduced), make([]float64, s.d.Size())
	kernel.Backward(s.upper, d.Held, d.Held, mix, d.Width)
	matrix.NewProducts(d.Design).SumRows(weights, mix)
	return weights[:d.Features*d.Width]
}
