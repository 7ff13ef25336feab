package prox

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Linear is mu·Σ c[i]·x[i], with entries listed row by row. For matrices that is mu·tr(CᵀX).
// mu may be negative.
func Linear(mu float64, c []float64) Penalty {
	c = slices.Clone(c)
	f := &linear{base{
		atom: spec.Atom{Name: "linear", Floats: [][]float64{{mu}, c}},
		err:  cmp.Or(spec.Finite("prox.Linear", "mu", mu), spec.Finite("prox.Linear", "c", c...)),
	}, make([]float64, len(c))}
	kernel.Scale(f.gradient, mu, c)
	return Penalty{Function: f}
}

// linear is no Dual: its conjugate is finite at one point only, which no scaling reaches.
type linear struct {
	base
	gradient []float64
}

func (f *linear) Gradient() []float64              { return f.gradient }
func (f *linear) Value(x []float64, _ int) float64 { return kernel.Dot(x, f.gradient) }

func (f *linear) Check(rows, cols int) error {
	return cmp.Or(f.err, spec.Length("prox.Linear", "c", len(f.gradient), rows*cols))
}

func (f *linear) Prox(dst, v []float64, _ int, step float64) {
	kernel.Combine(dst[:len(v)], 1, v, -step, f.gradient)
}
