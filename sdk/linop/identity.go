package linop

import (
	"math"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Identity is the n × n identity. It stores nothing.
func Identity(n int) Operator {
	return newMultiple(base{rows: n, cols: n, atom: spec.Sizes("identity", n), err: spec.Count("linop.Identity", "n", n)}, 1)
}

// Multiple reports whether op is scale·I.
func Multiple(op Operator) (scale float64, ok bool) {
	if m, ok := op.(*multiple); ok {
		return m.scale, true
	}
	return 0, false
}

type multiple struct {
	base
	scale float64
}

func newMultiple(b base, scale float64) Operator {
	m := &multiple{b, scale}
	m.derive(func() float64 { return math.Abs(scale) }, func() *kernel.CSR {
		return csr.Assemble(m.rows, m.cols, m.rows, func(r *csr.Row, i int) { r.Add(i, scale) })
	})
	return m
}

func (m *multiple) Apply(dst, x []float64, width int) {
	n := m.rows * width
	kernel.Scale(dst[:n], m.scale, x[:n])
}

func (m *multiple) Adjoint(dst, y []float64, width int) { m.Apply(dst, y, width) }
