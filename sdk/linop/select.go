package linop

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Select picks from n rows: its row k gives x[indices[k]]. Indices count from 0 and may repeat.
func Select(n int, indices []int) Operator {
	indices = slices.Clone(indices)
	return newSparse(base{
		rows: len(indices), cols: n,
		atom: spec.Atom{Name: "select", Ints: [][]int{{n}, indices}},
		err:  cmp.Or(spec.Count("linop.Select", "n", n), spec.InRange("linop.Select", "an index", 0, n-1, indices...)),
	}, func() *kernel.CSR {
		return csr.Assemble(len(indices), n, len(indices), func(r *csr.Row, k int) { r.Add(indices[k], 1) })
	})
}
