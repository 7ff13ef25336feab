package prox

import (
	"math"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// prox is the minimiser of step·Value(x) + (x - v)²/2 on the interval.
func (s Scalar) prox(v, step float64) float64 {
	// The conversion forbids a fused multiply-add, which would leave an entry on the threshold above 0.
	return Scalar{float64(step * s.L1), step * s.L2, s.Lower, s.Upper}.Minimize(1, v)
}

// shrink is the largest t in [0, 1] that puts t·u in Domain.
func (s Scalar) shrink(u float64) float64 {
	least, most := s.Domain()
	if u < 0 {
		return within(-u, math.Abs(least))
	}
	return within(u, most)
}

// varied is a Separable function with a term of its own for each row or entry.
type varied struct {
	base
	term func(k int) Scalar
	// perRow says that k counts rows, not entries.
	perRow bool
	// fits reports a shape that the terms do not match.
	fits func(rows, cols int) error
}

func (f *varied) Entry(i, cols int) Scalar {
	if f.perRow && cols > 1 {
		i /= cols
	}
	return f.term(i)
}

func (f *varied) Check(rows, cols int) error {
	if f.err != nil {
		return f.err
	}
	return f.fits(rows, cols)
}

func (f *varied) Value(x []float64, cols int) (total float64) {
	for i, v := range x {
		total += f.Entry(i, cols).Value(v)
	}
	return total
}

func (f *varied) Prox(dst, v []float64, cols int, step float64) {
	for i, value := range v {
		dst[i] = f.Entry(i, cols).prox(value, step)
	}
}

func (f *varied) Shrink(u []float64, cols int) float64 {
	t := 1.0
	for i, v := range u {
		t = min(t, f.Entry(i, cols).shrink(v))
	}
	return t
}

func (f *varied) Conjugate(u []float64, cols int) (total float64) {
	for i, v := range u {
		total += f.Entry(i, cols).Conjugate(v)
	}
	return total
}

// elastic is l1·‖x‖₁ + l2·‖x‖²/2, on the vector kernels.
type elastic struct {
	base
	l1, l2 float64
}

func newElastic(atom spec.Atom, err error, l1, l2 float64) Penalty {
	return Penalty{Function: &elastic{base{atom: atom, err: err}, l1, l2}}
}

func (f *elastic) Entry(_, _ int) Scalar { return Scalar{f.l1, f.l2, math.Inf(-1), math.Inf(1)} }

func (f *elastic) Uniform() {}

func (f *elastic) Value(x []float64, _ int) float64 {
	total := f.l1 * kernel.SumAbs(x)
	if f.l2 > 0 {
		total += f.l2 * kernel.Dot(x, x) / 2
	}
	return total
}

func (f *elastic) Prox(dst, v []float64, _ int, step float64) {
	dst = dst[:len(v)]
	kernel.SoftThreshold(dst, v, step*f.l1)
	if f.l2 > 0 {
		kernel.Scale(dst, 1/(1+step*f.l2), dst)
	}
}

func (f *elastic) Shrink(u []float64, _ int) float64 {
	if f.l2 > 0 {
		return 1
	}
	return within(kernel.MaxAbs(u), f.l1)
}

func (f *elastic) Conjugate(u []float64, _ int) float64 {
	if f.l2 == 0 {
		return 0
	}
	excess := scratch.Get(len(u))
	defer excess.Release()
	kernel.SoftThreshold(excess.Data, u, f.l1)
	return kernel.Dot(excess.Data, excess.Data) / (2 * f.l2)
}

func (f *varied) Program(size, cols int) *cone.Program  { return separableProgram(f, size, cols) }
func (f *elastic) Program(size, cols int) *cone.Program { return separableProgram(f, size, cols) }

func separableProgram(f Separable, size, cols int) *cone.Program {
	p, inf := &cone.Program{}, math.Inf(1)
	for i := range size {
		s, entry := f.Entry(i, cols), []int32{int32(i)}
		p.Add(cone.Hinge{Least: -s.L1, Most: s.L1}, entry, 1)
		if s.L2 > 0 {
			p.Add(cone.Hinge{Least: -inf, Most: inf, Width: 1 / s.L2}, entry, 1)
		}
		if s.Lower == s.Upper {
			p.Add(cone.Hinge{Least: -inf, Most: inf, Offset: s.Lower}, entry, 1)
			continue
		}
		if s.Lower > -inf {
			p.Add(cone.Hinge{Least: -inf, Offset: s.Lower}, entry, 1)
		}
		if s.Upper < inf {
			p.Add(cone.Hinge{Most: inf, Offset: s.Upper}, entry, 1)
		}
	}
	return p
}
