package prox

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// base is the part of a Function that is not arithmetic. Its Check accepts any shape.
type base struct {
	atom   spec.Atom
	err    error
	traits Traits
}

func (b *base) Traits() Traits       { return b.traits }
func (b *base) Check(_, _ int) error { return b.err }
func (b *base) Spec() spec.Atom      { return b.atom }

// norm is the base of a norm, whose conjugate is 0 on the unit ball of the dual norm.
type norm struct{ base }

func (*norm) Conjugate([]float64, int) float64 { return 0 }

// bounded is the base of a constraint to a bounded set, whose conjugate is finite everywhere.
type bounded struct{ base }

func newBounded(atom spec.Atom, err error) bounded {
	return bounded{base{atom, err, Traits{Constraint: true}}}
}

func (*bounded) Value([]float64, int) float64  { return 0 }
func (*bounded) Shrink([]float64, int) float64 { return 1 }

// within is the largest t in [0, 1] with t·size ≤ limit.
func within(size, limit float64) float64 {
	if size <= limit {
		return 1
	}
	return limit / size
}

func length(x []float64) float64 { return math.Sqrt(kernel.Dot(x, x)) }

// shorten writes v made shorter by t, stopping at exact zeros.
func shorten(dst, v []float64, t float64) {
	if size := length(v); size <= t {
		clear(dst)
	} else {
		kernel.Scale(dst, 1-t/size, v)
	}
}

// eachColumn shows visit a copy of each column of x, and afterwards writes that to dst, unless it is nil.
func eachColumn(dst, x []float64, cols int, visit func(column []float64)) {
	column := scratch.Get(len(x) / cols)
	defer column.Release()
	for c := range cols {
		for i := range column.Data {
			column.Data[i] = x[i*cols+c]
		}
		visit(column.Data)
		for i := 0; dst != nil && i < len(column.Data); i++ {
			dst[i*cols+c] = column.Data[i]
		}
	}
}

// magnitudes borrows the absolute values of x.
func magnitudes(x []float64) *scratch.Vector {
	sizes := scratch.Get(len(x))
	for i, v := range x {
		sizes.Data[i] = math.Abs(v)
	}
	return sizes
}
