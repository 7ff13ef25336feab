package factor

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// lowRank holds the long rows L. With W = U⁻ᵀ·Lᵀ·√C the whole matrix is Uᵀ·(I + W·Wᵀ)·U, and the
// inverse of its middle is I - W·(I + Wᵀ·W)⁻¹·Wᵀ (Woodbury).
type lowRank struct {
	rows        []rowRef
	w           kernel.Dense
	all         []int32
	capacitance []float64 // the factor of I + Wᵀ·W
	along, back []float64
}

func lowRankEntries(n, rows int) int { return n*rows + rows*(rows+1)/2 }

func newLowRank(n int, rows []rowRef) *lowRank {
	k := len(rows)
	return &lowRank{
		rows: rows, w: kernel.Dense{Rows: n, Cols: k, Data: make([]float64, n*k)},
		all: kernel.RowNumbers(n), capacitance: make([]float64, k*k),
	}
}

// factor also returns about how much Woodbury's subtraction magnifies rounding errors.
func (l *lowRank) factor(short triangular, blocks []*kernel.CSR, c [][]float64) (growth float64, ok bool) {
	k, w := len(l.rows), l.w.Data
	clear(w)
	clear(l.capacitance)
	for r, row := range l.rows {
		index, values := row.entries(blocks)
		root := math.Sqrt(row.weight(c))
		for e, j := range index {
			w[int(j)*k+r] = root * values[e]
		}
		l.capacitance[r*k+r] = 1
	}
	short.forward(w, k)
	kernel.Gram(l.capacitance, k, w, l.w.Rows)
	growth = kernel.MaxAbs(l.capacitance)
	return growth, kernel.Cholesky(l.capacitance, k, nil)
}

func (l *lowRank) solve(x []float64, width int) {
	k := len(l.rows)
	if k == 1 && width == 1 {
		kernel.Axpy(-kernel.Dot(l.w.Data, x)/(l.capacitance[0]*l.capacitance[0]), l.w.Data, x)
		return
	}
	along, back := resized(&l.along, k*width), resized(&l.back, len(x))
	clear(along)
	l.w.Accumulate(along, x, width, l.all)
	kernel.CholeskySolve(l.capacitance, k, along, width)
	l.w.Margins(back, along, width, l.all)
	kernel.Axpy(-1, back, x)
}
