package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// bounder finds lower bounds on the optimum by weak duality, through the problem's own operators and
// conjugates: if c + Σ Aᵀλ = 0, the optimum is at least constant - Σ (h*(λ) + b·λ).
type bounder struct {
	*form
	// trial, sum and taken are room for multipliers, their Σ Aᵀλ, and what a term takes of that.
	trial, sum, taken []float64
}

// newBounder is nil if some conjugate is unknown.
func newBounder(f *form) *bounder {
	if slices.ContainsFunc(f.terms, func(t *term) bool { return !t.hasConjugate() }) {
		return nil
	}
	return &bounder{form: f, trial: make([]float64, f.entries), sum: make([]float64, f.Size), taken: make([]float64, f.Size)}
}

// lower is the best bound that the guess gives, or -Inf. It stops at one that is enough.
func (b *bounder) lower(g guess, scale scales, enough float64) float64 {
	best := math.Inf(-1)
	try := func(lower float64) {
		if lower > best {
			best = lower
		}
	}
	shares := make([]float64, len(b.terms))
	for k, t := range b.terms {
		shares[k] = t.shrink(t.Of(g.dual))
	}
	for k, t := range b.terms {
		if t.a == nil && best < enough {
			try(b.withTaker(g.dual, t, slices.Min(slices.Concat(shares[:k], shares[k+1:], []float64{1})), scale))
		}
	}
	for _, dual := range [][]float64{g.balanced, g.dual} {
		if dual != nil && best < enough {
			try(b.asBalanced(dual, scale))
		}
	}
	return best
}

// atZero is the bound from multipliers of 0: the sum of the terms' least values.
func (b *bounder) atZero() float64 {
	if b.c != nil {
		return math.Inf(-1)
	}
	clear(b.trial)
	lower := 0.0
	for _, t := range b.terms {
		conjugate, _ := t.conjugate(t.Of(b.trial))
		lower -= conjugate
	}
	return lower
}

// withTaker lets a term on x itself take the multiplier that balances the others, which are within
// their domains at the given share. All are then scaled until the taker's is too.
func (b *bounder) withTaker(dual []float64, taker *term, share float64, scale scales) float64 {
	b.force(b.sum, dual, taker)
	take := func(share float64) float64 {
		kernel.Scale(b.taken, -share, b.sum)
		kernel.Axpy(-1, b.c, b.taken)
		return taker.shrink(b.taken)
	}
	if b.c == nil {
		share *= take(share)
		kernel.Scale(b.taken, -share, b.sum)
	} else {
		// c does not shrink with the others, so the share is searched for.
		first, inside := share, take(share) == 1
		for less := b.Tol / 300; !inside && less > 0 && less < 3*b.Tol; less *= 4 {
			share = first * max(1-less, 0)
			inside = take(share) == 1
		}
		if !inside {
			return math.Inf(-1)
		}
	}
	kernel.Scale(b.trial, share, dual)
	copy(taker.Of(b.trial), b.taken)
	return b.value(scale)
}

// asBalanced uses multipliers that balance by themselves, but for rounding.
func (b *bounder) asBalanced(dual []float64, scale scales) float64 {
	copy(b.trial, dual)
	for _, t := range b.terms {
		t.keepSigns(t.Of(b.trial))
	}
	b.force(b.sum, b.trial, nil)
	allowed := certificateError * scale.ofForce(b.form, b.trial)
	copy(b.taken, b.sum)
	if kernel.Axpy(1, b.c, b.taken); !(scale.dualNorm(b.taken) <= allowed) {
		return math.Inf(-1)
	}
	share := 1.0
	for _, t := range b.terms {
		share = min(share, t.shrink(t.Of(b.trial)))
	}
	kernel.Scale(b.trial, share, b.trial)
	kernel.Scale(b.sum, share, b.sum)
	kernel.Axpy(1, b.c, b.sum)
	if left := scale.dualNorm(b.sum); left <= allowed {
		return b.value(scale) - caution*left*scale.radius
	}
	return math.Inf(-1)
}

// value is the dual objective at the trial, less what rounding may have added to it.
func (b *bounder) value(scale scales) float64 {
	lower, size := b.constant, math.Abs(b.constant)+scale.ofForce(b.form, b.trial)*scale.radius
	for _, t := range b.terms {
		conjugate, magnitude := t.conjugate(t.Of(b.trial))
		lower, size = lower-conjugate, size+magnitude
	}
	return lower - rounding*size
}
