package linop

import (
	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Product is left·right: right is applied first.
func Product(left, right Operator) Operator {
	p := &product{base: composite(spec.Atom{Name: "product"}, "linop.Product", left, right), left: left, right: right}
	p.derive(func() float64 { return boundNorm(p, left.Norm()*right.Norm()) }, p.multiplyEntries)
	if p.err != nil {
		return p
	}
	var takes int
	p.rows, takes = left.Dims()
	p.inner, p.cols = right.Dims()
	if needsData(p.atom) {
		return p
	}
	if takes != p.inner {
		p.err = fault.Input("linop.Product: the left operator has %d columns, and the right one has %d rows", takes, p.inner)
		return p
	}
	if scale, ok := Multiple(left); ok {
		return Scaled(scale, right)
	}
	if scale, ok := Multiple(right); ok {
		return Scaled(scale, left)
	}
	return p
}

type product struct {
	base
	left, right Operator
	inner       int
}

func (p *product) Apply(dst, x []float64, width int) {
	between := scratch.Get(p.inner * width)
	defer between.Release()
	p.right.Apply(between.Data, x, width)
	p.left.Apply(dst, between.Data, width)
}

func (p *product) Adjoint(dst, y []float64, width int) {
	between := scratch.Get(p.inner * width)
	defer between.Release()
	p.left.Adjoint(between.Data, y, width)
	p.right.Adjoint(dst, between.Data, width)
}

// maxProductWork is the most multiplications spent on a product's entries. Past it the factors
// are far cheaper to apply than their product, which then counts as matrix-free.
const maxProductWork = 1 << 25

func (p *product) multiplyEntries() *kernel.CSR {
	left, right := p.left.Entries(), p.right.Entries()
	if left == nil || right == nil {
		return nil
	}
	work := 0
	for _, j := range left.Index {
		work += right.Start[j+1] - right.Start[j]
	}
	if work > max(maxProductWork, 4*(len(left.Value)+len(right.Value))) {
		return nil
	}
	return csr.Assemble(p.rows, p.cols, len(left.Value), func(r *csr.Row, i int) {
		for k := left.Start[i]; k < left.Start[i+1]; k++ {
			r.AddRow(left.Value[k], right, int(left.Index[k]))
		}
	})
}
