package linop

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

type entry struct {
	col   int
	value float64
}

// builder assembles a sparse matrix row by row.
type builder struct {
	matrix *kernel.CSR
	row    []entry
}

func newBuilder(rows, cols, entries int) *builder {
	return &builder{matrix: &kernel.CSR{
		Rows: rows, Cols: cols,
		Start: make([]int, 1, rows+1),
		Index: make([]int32, 0, entries),
		Value: make([]float64, 0, entries),
	}}
}

// add puts an entry in the current row, in any order.
func (b *builder) add(col int, value float64) { b.row = append(b.row, entry{col, value}) }

// addRow adds scale times row i of m to the current row.
func (b *builder) addRow(scale float64, m *kernel.CSR, i int) {
	for k := m.Start[i]; k < m.Start[i+1]; k++ {
		b.add(int(m.Index[k]), scale*m.Value[k])
	}
}

// endRow sums the entries that share a column, and drops zeros.
func (b *builder) endRow() {
	slices.SortStableFunc(b.row, func(p, q entry) int { return cmp.Compare(p.col, q.col) })
	m, sum := b.matrix, 0.0
	for k, e := range b.row {
		sum += e.value
		if k+1 < len(b.row) && b.row[k+1].col == e.col {
			continue
		}
		if sum != 0 {
			m.Index, m.Value = append(m.Index, int32(e.col)), append(m.Value, sum)
		}
		sum = 0
	}
	m.Start, b.row = append(m.Start, len(m.Index)), b.row[:0]
}

// assemble builds the matrix whose row i is what fill adds. entries is a hint of their number.
func assemble(rows, cols, entries int, fill func(b *builder, i int)) *kernel.CSR {
	b := newBuilder(rows, cols, entries)
	for i := range rows {
		fill(b, i)
		b.endRow()
	}
	return b.matrix
}
