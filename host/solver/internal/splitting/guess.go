package splitting

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// guess is what a method knows at the end of an epoch. Each term's dual is a subgradient at its z,
// which is nearly its argument at x. The balanced multipliers, if a method has them, need not be subgradients,
// but c + Σ Aᵀ·balanced vanishes.
type guess struct{ x, z, dual, balanced []float64 }

func (f *form) newGuess() guess {
	return guess{x: make([]float64, f.Size), z: make([]float64, f.entries), dual: make([]float64, f.entries)}
}

// guessAt starts from an iterate, whose multipliers may be 0.
func (f *form) guessAt(from instance.Iterate) guess {
	g := f.newGuess()
	copy(g.x, from.X2)
	for _, t := range f.terms {
		if t.image(t.Of(g.z), g.x); t.block != nil {
			copy(t.Of(g.dual), t.block.Dual.Of(from.Dual))
		}
	}
	f.completeQuadratics(g)
	// A point has no multiplier for its loss, so that gets what balances the others.
	if i := slices.IndexFunc(f.split, func(t *term) bool { return t.block == nil }); i >= 0 && f.Warm {
		force := make([]float64, f.Size)
		f.force(force, g.dual, f.split[i])
		kernel.Axpy(1, f.c, force)
		kernel.Scale(f.split[i].Of(g.dual), -1, force)
	}
	return g
}

// completeQuadratics gives them their arguments and multipliers at the guess's x.
func (f *form) completeQuadratics(g guess) {
	for _, t := range f.quadratics {
		t.image(t.Of(g.z), g.x)
		if t.slope(t.Of(g.dual), t.Of(g.z)); g.balanced != nil {
			copy(t.Of(g.balanced), t.Of(g.dual))
		}
	}
}
