package prox

import (
	"slices"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/spec"
)

// L21 is mu times the sum of the rows' lengths: it drops a feature from all outputs at once.
func L21(mu float64) Penalty {
	b := base{spec.Numbers("l21", mu), spec.NonNegative("prox.L21", "mu", mu), Traits{Selects: mu > 0, ZeroRows: true}}
	return Penalty{Function: &l21{norm{b}, mu}}
}

type l21 struct {
	norm
	mu float64
}

func (f *l21) Value(x []float64, cols int) (total float64) {
	for row := range slices.Chunk(x, cols) {
		total += length(row)
	}
	return f.mu * total
}

func (f *l21) Prox(dst, v []float64, cols int, step float64) {
	for i := 0; i < len(v); i += cols {
		shorten(dst[i:i+cols], v[i:i+cols], step*f.mu)
	}
}

func (f *l21) Shrink(u []float64, cols int) float64 {
	longest := 0.0
	for row := range slices.Chunk(u, cols) {
		longest = max(longest, length(row))
	}
	return within(longest, f.mu)
}

func (f *l21) Program(size, cols int) *cone.Program {
	return &cone.Program{Norms: f.Norms(size, cols)}
}

func (f *l21) Norms(size, cols int) []cone.Norm { return cone.Runs(size, cols, f.mu) }
