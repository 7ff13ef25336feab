package linop

import (
	"slices"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Diagonal is the square matrix whose row i gives d[i]·x[i].
func Diagonal(d []float64) Operator {
	d = slices.Clone(d)
	return newSparse(base{
		rows: len(d), cols: len(d), atom: spec.Numbers("diagonal", d...), err: spec.Finite("linop.Diagonal", "d", d...),
	}, func() *kernel.CSR {
		return csr.Assemble(len(d), len(d), len(d), func(r *csr.Row, i int) { r.Add(i, d[i]) })
	})
}
