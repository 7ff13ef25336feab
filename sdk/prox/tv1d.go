package prox

import (
	"math"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/internal/taut"
)

// TV1D is mu·Σ|x[i+1] - x[i]| down each column: the total variation along a chain. Its prox is
// exact and takes linear time, so it needs no operator, unlike L1(mu).Of(linop.Chain(n)).
func TV1D(mu float64) Penalty {
	b := base{spec.Numbers("tv1d", mu), spec.NonNegative("prox.TV1D", "mu", mu), Traits{Ties: true}}
	return Penalty{Function: &tv1d{norm{b}, mu}}
}

type tv1d struct {
	norm
	mu float64
}

func (f *tv1d) Value(x []float64, cols int) (total float64) {
	for i := cols; i < len(x); i++ {
		total += math.Abs(x[i] - x[i-cols])
	}
	return f.mu * total
}

// Strength implements taut.Penalty.
func (f *tv1d) Strength() float64 { return f.mu }

func (f *tv1d) Prox(dst, v []float64, cols int, step float64) {
	if step*f.mu == 0 {
		copy(dst, v)
		return
	}
	eachColumn(dst, v, cols, func(column []float64) { (&taut.Chain{Y: column, Bound: step * f.mu}).Solve(column) })
}

// Shrink needs each column's running sums to stay within mu, and to end at 0 but for rounding.
func (f *tv1d) Shrink(u []float64, cols int) float64 {
	largest := f.mu
	for c := range cols {
		var total, size float64
		for i := c; i < len(u); i += cols {
			if math.Abs(total) > largest {
				largest = math.Abs(total)
			}
			total, size = total+u[i], size+math.Abs(u[i])
		}
		if !(math.Abs(total) <= 1e-12*size) {
			return 0
		}
	}
	return within(largest, f.mu)
}

func (f *tv1d) Program(size, cols int) *cone.Program {
	p := &cone.Program{}
	for i := cols; i < size; i++ {
		p.Add(cone.Hinge{Least: -f.mu, Most: f.mu}, []int32{int32(i - cols), int32(i)}, -1, 1)
	}
	return p
}
