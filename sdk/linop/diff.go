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
	d := &difference{base: base{
		rows: rows, cols: n, atom: spec.Sizes("diff", n, order),
		err: cmp.Or(spec.Count("linop.Diff", "n", n), spec.InRange("linop.Diff", "order", 0, maxOrder, order)),
	}}
	for k, binomial := 0, math.Pow(-1, float64(order)); k <= order && d.err == nil && rows > 0; k++ {
		d.binomials = append(d.binomials, binomial)
		binomial = -binomial * float64(order-k) / float64(k+1)
	}
	d.derive(func() float64 {
		if n >= 32*(order+1) { // on a long chain the limit of the norm is already tight
			return math.Ldexp(1, order)
		}
		return boundNorm(d, schurBound(d.Entries()))
	}, func() *kernel.CSR {
		return csr.Assemble(rows, n, rows*(order+1), func(r *csr.Row, i int) {
			for k, binomial := range d.binomials {
				r.Add(i+k, binomial)
			}
		})
	})
	if order == 1 && rows > 0 && d.err == nil { // a chain tells a solver that it is a graph
		return &scaled{d.base, -1, Chain(n)}
	}
	return d
}

// difference applies itself as a sum of shifted copies, and needs no entries.
type difference struct {
	base
	binomials []float64
}

// Order implements spline.Differences.
func (d *difference) Order() int { return len(d.binomials) - 1 }

func (d *difference) Apply(dst, x []float64, width int) {
	dst = dst[:d.rows*width]
	clear(dst)
	for k, binomial := range d.binomials {
		kernel.Axpy(binomial, x[k*width:][:len(dst)], dst)
	}
}

func (d *difference) Adjoint(dst, y []float64, width int) {
	clear(dst[:d.cols*width])
	for k, binomial := range d.binomials {
		kernel.Axpy(binomial, y[:d.rows*width], dst[k*width:])
	}
}
