package linop

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// maxOrder keeps the binomial coefficients exact.
const maxOrder = 50

// Diff is the (n - order) × n matrix of forward differences. Row i gives x[i+1] - x[i] at order 1,
// x[i+2] - 2x[i+1] + x[i] at order 2, and so on. It has no rows when order is n or more.
func Diff(n, order int) Operator {
	rows := max(n-order, 0)
	d := newSparse(base{
		rows: rows, cols: n, atom: spec.Sizes("diff", n, order),
		err: cmp.Or(spec.Count("linop.Diff", "n", n), spec.InRange("linop.Diff", "order", 0, maxOrder, order)),
	}, func() *kernel.CSR {
		first := math.Pow(-1, float64(order))
		return csr.Assemble(rows, n, rows*(order+1), func(r *csr.Row, i int) {
			binomial := first
			for k := range order + 1 {
				r.Add(i+k, binomial)
				binomial = -binomial * float64(order-k) / float64(k+1)
			}
		})
	})
	// On a long chain the limit of the norm is already tight.
	if n >= 32*(order+1) {
		d.norm = func() float64 { return math.Ldexp(1, order) }
	}
	if order == 1 && rows > 0 && d.err == nil { // a chain applies itself without entries
		return &scaled{d.base, -1, Chain(n)}
	}
	return d
}
