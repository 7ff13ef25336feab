package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// metric is the diagonal scaling under which rows and columns of any size count alike. A row's ADMM
// penalty is its term's ρ times its entry here.
type metric struct {
	columns []float64 // the square of each row of x's scale
	rows    []float64 // one for each row of every term; see rowsOf
	// entries, if set, scales each entry of x, and its square multiplies the penalty; see congruence.
	entries []float64
}

func (m metric) rowsOf(t *term) []float64 { return m.rows[t.From/t.cols : t.To/t.cols] }

// newMetric equilibrates a, the stacked operators of the mapped terms, in a few rounds of Sinkhorn's
// iteration. a is nil where there are none.
func newMetric(f *form, mapped []*term, a kernel.Matrix) metric {
	const rounds = 3
	ones := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	m := metric{ones(f.Size / f.Cols), ones(f.entries / f.Cols), congruence(f)}
	if a == nil {
		return m
	}
	rows := m.rows[mapped[0].From/f.Cols : mapped[len(mapped)-1].To/f.Cols]
	for round := range rounds + 1 {
		if round > 0 {
			columnSquares(m.columns, a, rows)
			fillZeros(m.columns)
			kernel.Scale(m.columns, 1/geometricMean(m.columns), m.columns)
		}
		rowSquares(rows, a, m.columns)
		for _, t := range mapped {
			t.invertSquares(m.rowsOf(t))
		}
	}
	for _, t := range f.split {
		for i := 0; i < len(m.columns) && t.a == nil && t.scalars != nil; i++ {
			m.rowsOf(t)[i] = math.Sqrt(m.columns[i]) // its multiplier does not grow with the column, as a loss's does
		}
	}
	return m
}

// congruence gives the scales √(c[i][i]·c[j][j]) for a log-determinant beside separable terms, and else nil.
// The log-determinant cannot tell X from X so scaled, and a covariance in c then acts as a correlation.
func congruence(f *form) []float64 {
	if f.direct == nil || !f.direct.isBarrier() || f.c == nil || len(f.quadratics) > 0 ||
		slices.ContainsFunc(f.split, func(t *term) bool { return t.scalars == nil }) {
		return nil
	}
	n := int(math.Sqrt(float64(f.Size)))
	roots, scales := make([]float64, n), make([]float64, 0, n*n)
	for i := range roots {
		roots[i] = math.Sqrt(max(f.c[i*(n+1)], 0))
	}
	fillZeros(roots)
	for _, first := range roots {
		for _, second := range roots {
			scales = append(scales, first*second)
		}
	}
	return scales
}

// square is what the penalty on entry i of a term's argument is multiplied by, besides its row's.
func (m metric) square(i int) float64 {
	if m.entries == nil {
		return 1
	}
	return m.entries[i] * m.entries[i]
}

// stiffen makes a step in x nearly meet the rows that are equalities, and nearly ignore the free ones.
func (m metric) stiffen(t *term) {
	own := m.rowsOf(t)
	for i := 0; i < len(own) && t.scalars != nil; i++ {
		row := t.scalars
		if len(row) > 1 {
			row = row[i*t.cols:][:t.cols]
		}
		if every(row, isFixed) {
			own[i] *= equalityStiffness
		} else if every(row, isFree) {
			own[i] *= freeStiffness
		}
	}
}

// invertSquares turns the rows' squared lengths into their metric, which only a separable prox lets differ.
func (t *term) invertSquares(squares []float64) {
	if fillZeros(squares); t.scalars == nil || t.isQuadratic() {
		mean := kernel.Sum(squares) / float64(len(squares))
		for i := range squares {
			squares[i] = mean
		}
	}
	kernel.Reciprocal(squares, squares, 0)
}

// columnSquares writes the diagonal of AᵀWA.
func columnSquares(dst []float64, a kernel.Matrix, w []float64) {
	if sparse, ok := a.(*kernel.CSR); ok {
		sparse.ColumnSquares(dst, w)
		return
	}
	clear(dst)
	for i, weight := range w {
		_, values := a.Row(i, nil)
		kernel.AxpyMul(weight, values, values, dst)
	}
}

// rowSquares writes the diagonal of AD⁻¹Aᵀ.
func rowSquares(dst []float64, a kernel.Matrix, d []float64) {
	inverse := make([]float64, len(d))
	kernel.Reciprocal(inverse, d, 0)
	for i := range dst {
		index, values := a.Row(i, nil)
		if dst[i] = 0; index == nil {
			dst[i] = kernel.Dot3(values, values, inverse)
		}
		for k, j := range index {
			dst[i] += values[k] * values[k] * inverse[j]
		}
	}
}

// fillZeros gives empty rows or columns, which say nothing of scale, the size of the least other one.
func fillZeros(squares []float64) {
	least := kernel.LeastPositive(squares)
	for i, square := range squares {
		squares[i] = max(square, least)
	}
}

func geometricMean(v []float64) float64 {
	logs := make([]float64, len(v))
	kernel.Log(logs, v)
	return math.Exp(kernel.Sum(logs) / float64(len(v)))
}

// meanSquare is that of a term's entries in the metric.
func (m metric) meanSquare(t *term, v []float64) float64 {
	total := 0.0
	for i, weight := range m.rowsOf(t) {
		for _, entry := range v[i*t.cols:][:t.cols] {
			total += weight * entry * entry
		}
	}
	return total / float64(len(v))
}

// curvature is the quadratics' mean along a direction of x, in the units of ρ.
func (m metric) curvature(f *form) (total float64) {
	for _, t := range f.quadratics {
		for row, scale := range m.rowsOf(t) {
			total += t.scalars.At(row*t.cols).L2 / scale
		}
	}
	return total / float64(len(m.columns))
}
