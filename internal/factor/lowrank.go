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
	rounds      int

	solved, step, combination []float64
}

const (
	// Rounding errors grow about as Wᵀ·W does. Up to this size one round leaves ten correct digits.
	harmlessGrowth = 1e6
	maxRounds      = 8
)

func lowRankEntries(n, rows int) int { return n*rows + rows*(rows+1)/2 }

func newLowRank(n int, rows []rowRef) *lowRank {
	k := len(rows)
	return &lowRank{
		rows: rows, w: kernel.Dense{Rows: n, Cols: k, Data: make([]float64, n*k)},
		all: kernel.RowNumbers(n), capacitance: make([]float64, k*k),
	}
}

func (l *lowRank) factor(short triangular, blocks []*kernel.CSR, c [][]float64) bool {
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
	l.rounds = 1
	if kernel.MaxAbs(l.capacitance) > harmlessGrowth {
		l.rounds = maxRounds
	}
	return kernel.Cholesky(l.capacitance, k, nil)
}

// solve finds s = Wᵀ·x such that x + W·s is the right-hand side. The first round is Woodbury's
// formula. Where long rows far outweigh the rest, its subtraction loses digits, and further rounds,
// which correct what is left of Wᵀ·x - s, win them back.
func (l *lowRank) solve(x []float64, width int) {
	k := len(l.rows)
	s, step := resized(&l.solved, k*width), resized(&l.step, k*width)
	clear(s)
	previous := math.Inf(1)
	for round := range l.rounds {
		kernel.Scale(step, -1, s)
		l.addImage(step, x, width)
		left := kernel.MaxAbs(step)
		if round > 0 && (left > previous/2 || left <= 1e-12*kernel.MaxAbs(s)) {
			return
		}
		previous = left
		kernel.CholeskySolve(l.capacitance, k, step, width)
		kernel.Axpy(1, step, s)
		l.subtractCombination(x, step, width)
	}
}

// addImage adds Wᵀ·x to s.
func (l *lowRank) addImage(s, x []float64, width int) {
	if len(s) == 1 {
		s[0] += kernel.Dot(l.w.Data, x)
	} else {
		l.w.Accumulate(s, x, width, l.all)
	}
}

// subtractCombination takes W·s from x.
func (l *lowRank) subtractCombination(x, s []float64, width int) {
	if len(s) == 1 {
		kernel.Axpy(-s[0], l.w.Data, x)
		return
	}
	combination := resized(&l.combination, len(x))
	l.w.Margins(combination, s, width, l.all)
	kernel.Axpy(-1, combination, x)
}
