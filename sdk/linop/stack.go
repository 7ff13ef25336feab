package linop

import (
	"math"
	"slices"
	"sync"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Stack is the operators one above another, [A; B; ...]. They need the same number of columns.
func Stack(ops ...Operator) Operator {
	if len(ops) == 1 && ops[0] != nil {
		return ops[0]
	}
	s := &stack{base: composite(spec.Atom{Name: "stack"}, "linop.Stack", ops...), ops: slices.Clone(ops)}
	s.derive(s.bound, s.joinEntries)
	s.merged = sync.OnceValue(s.merge)
	if s.err == nil {
		s.err = s.measure()
	}
	return s
}

type stack struct {
	base
	ops    []Operator
	merged func() Operator
}

// fewParts is the most operators that are applied one by one, as each costs a sweep of all the columns.
const fewParts = 8

// merge gives a stack of many operators as one matrix, and otherwise nil.
func (s *stack) merge() Operator {
	if len(s.ops) <= fewParts || s.Entries() == nil {
		return nil
	}
	return newSparse(s.base, s.Entries)
}

func (s *stack) measure() error {
	if len(s.ops) == 0 {
		return fault.Input("linop.Stack: there are no operators")
	}
	_, s.cols = s.ops[0].Dims()
	for k, op := range s.ops {
		rows, cols := op.Dims()
		if cols != s.cols {
			return fault.Input("linop.Stack: operator %d has %d columns, and the first has %d", k+1, cols, s.cols)
		}
		s.rows += rows
	}
	return spec.Count("linop.Stack", "the number of rows", s.rows)
}

func (s *stack) Apply(dst, x []float64, width int) {
	if merged := s.merged(); merged != nil {
		merged.Apply(dst, x, width)
		return
	}
	for _, op := range s.ops {
		rows, _ := op.Dims()
		op.Apply(dst[:rows*width], x, width)
		dst = dst[rows*width:]
	}
}

func (s *stack) Adjoint(dst, y []float64, width int) {
	if merged := s.merged(); merged != nil {
		merged.Adjoint(dst, y, width)
		return
	}
	dst = dst[:s.cols*width]
	part := scratch.Get(len(dst))
	defer part.Release()
	for k, op := range s.ops {
		rows, _ := op.Dims()
		if k == 0 {
			op.Adjoint(dst, y[:rows*width], width)
		} else {
			op.Adjoint(part.Data, y[:rows*width], width)
			kernel.Axpy(1, part.Data, dst)
		}
		y = y[rows*width:]
	}
}

// bound adds the parts' norms in squares, which is tight if all but one are multiples of I.
func (s *stack) bound() float64 {
	if merged := s.merged(); merged != nil {
		return merged.Norm()
	}
	total, general := 0.0, 0
	for _, op := range s.ops {
		total = math.Hypot(total, op.Norm())
		if _, ok := Multiple(op); !ok {
			general++
		}
	}
	if general <= 1 {
		return roundUp * total
	}
	return boundNorm(s, total)
}

func (s *stack) joinEntries() *kernel.CSR {
	all := &kernel.CSR{Rows: s.rows, Cols: s.cols, Start: make([]int, 1, s.rows+1)}
	for _, op := range s.ops {
		m := op.Entries()
		if m == nil {
			return nil
		}
		for _, end := range m.Start[1:] {
			all.Start = append(all.Start, len(all.Value)+end)
		}
		all.Index, all.Value = append(all.Index, m.Index...), append(all.Value, m.Value...)
	}
	return all
}
