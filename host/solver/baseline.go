package solver

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// baseline is what the paper's baselines share: an iterate, a multiplier, the mean of all iterates,
// and a penalty that grows by epoch as min(10, ρˢβ).
type baseline struct {
	*stepper
	x, mean *point // mean is nil unless it was asked for
	lambda  []float64
	growth  float64 // the penalty over β
}

func newBaseline(s *stepper, from iterate) *baseline {
	s.choose(from.x2)
	if s.Beta == 0 {
		// ACC-SADMM's penalty grows from 2β with every epoch; a fixed one must start where that gets to.
		kernel.Scale(s.beta, 10, s.beta)
	}
	b := &baseline{stepper: s, x: s.pointAt(from), lambda: s.vector(s.dualSize), growth: 1}
	s.carry(&b.growth)
	copy(b.lambda, from.dual)
	if s.Ergodic {
		b.mean = s.newPoint()
	}
	return b
}

// repeat runs an epoch of steps, each given its number k, counted from 1 over the whole run.
func (b *baseline) repeat(step func(k float64)) outputs {
	for i := 0; i < b.length && !b.stopped(); i++ {
		k := float64(b.steps + 1)
		step(k)
		if b.mean != nil {
			kernel.Combine(b.mean.all, 1-1/k, b.mean.all, 1/k, b.x.all)
		}
	}
	if len(b.beta) > 0 {
		b.growth = min(b.growth*cmp.Or(b.Rho, 1), max(1, 10/slices.Max(b.beta)))
	}
	return outputs{point: b.x, pattern: b.x, dual: b.lambda, mean: b.mean}
}

// sigma is the user's σ, or else the given default.
func (b *baseline) sigma(otherwise float64) float64 {
	if b.Sigma != nil {
		return *b.Sigma
	}
	return otherwise
}
