package linop

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/internal/taut"
)

// Scaled is a·op.
func Scaled(a float64, op Operator) Operator {
	b := composite(spec.Numbers("scaled", a), "linop.Scaled", op)
	b.err = cmp.Or(b.err, spec.Finite("linop.Scaled", "a", a))
	if op != nil {
		b.rows, b.cols = op.Dims()
	}
	if scale, ok := Multiple(op); ok {
		return newMultiple(b, a*scale)
	}
	s := &scaled{b, a, op}
	s.derive(func() float64 { return math.Abs(a) * op.Norm() }, s.scaleEntries)
	return s
}

type scaled struct {
	base
	factor float64
	op     Operator
}

func (s *scaled) Apply(dst, x []float64, width int) {
	s.op.Apply(dst, x, width)
	kernel.Scale(dst[:s.rows*width], s.factor, dst)
}

func (s *scaled) Adjoint(dst, y []float64, width int) {
	s.op.Adjoint(dst, y, width)
	kernel.Scale(dst[:s.cols*width], s.factor, dst)
}

// Grid implements taut.Operator.
func (s *scaled) Grid() (g taut.Grid) {
	if op, ok := s.op.(taut.Operator); ok {
		g = op.Grid()
		g.Factor *= s.factor
	}
	return g
}

func (s *scaled) scaleEntries() *kernel.CSR {
	m := s.op.Entries()
	if m == nil {
		return nil
	}
	return csr.Assemble(m.Rows, m.Cols, len(m.Value), func(r *csr.Row, i int) { r.AddRow(s.factor, m, i) })
}
