package linop

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Sparse is the rows × cols matrix with v[k] in row i[k] and column j[k], counted from 0.
// Entries may come in any order, and those in the same place add up.
func Sparse(rows, cols int, i, j []int, v []float64) Operator {
	const name = "linop.Sparse"
	i, j, v = slices.Clone(i), slices.Clone(j), slices.Clone(v)
	return newSparse(base{
		rows: rows, cols: cols,
		atom: spec.Atom{Name: "sparse", Ints: [][]int{{rows, cols}, i, j}, Floats: [][]float64{v}},
		err: cmp.Or(
			spec.Count(name, "rows", rows), spec.Count(name, "cols", cols),
			spec.Length(name, "i", len(i), len(v)), spec.Length(name, "j", len(j), len(v)),
			spec.InRange(name, "a row index", 0, rows-1, i...), spec.InRange(name, "a column index", 0, cols-1, j...),
			spec.Finite(name, "v", v...)),
	}, func() *kernel.CSR {
		entries := make([]csr.Entry, len(v))
		for k := range entries {
			entries[k] = csr.Entry{Row: int32(i[k]), Col: int32(j[k]), Value: v[k]}
		}
		return csr.Gather(rows, cols, entries)
	})
}

// sparse is any operator that is applied through its entries.
type sparse struct {
	base
	transpose func() *kernel.CSR
}

func newSparse(b base, entries func() *kernel.CSR) *sparse {
	s := &sparse{base: b}
	s.derive(func() float64 { return boundNorm(s, schurBound(s.Entries())) }, entries)
	s.transpose = sync.OnceValue(func() *kernel.CSR { return s.Entries().Transpose() })
	return s
}

func (s *sparse) Apply(dst, x []float64, width int)   { s.Entries().Multiply(dst, x, width) }
func (s *sparse) Adjoint(dst, y []float64, width int) { s.transpose().Multiply(dst, y, width) }

// schurBound bounds ‖m‖ by the root of the greatest row sum of |m|ᵀ|m|.
func schurBound(m *kernel.CSR) float64 {
	sums := make([]float64, m.Cols+1)
	for i := range m.Rows {
		index, values := m.Index[m.Start[i]:m.Start[i+1]], m.Value[m.Start[i]:m.Start[i+1]]
		total := 0.0
		for _, v := range values {
			total += math.Abs(v)
		}
		for k, v := range values {
			sums[index[k]] += math.Abs(v) * total
		}
	}
	return math.Sqrt(slices.Max(sums))
}
