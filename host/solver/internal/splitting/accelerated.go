package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// accelerated is Chambolle and Pock's primal-dual method for a strongly convex quadratic in x, whose
// error falls as 1/k². It needs no factor: a step costs each term's prox and two products.
type accelerated struct {
	*form
	// tau is the primal step. Term k's dual step is shares[k]/tau.
	tau    float64
	shares []float64
	// ahead is x extrapolated, and v each term's multiplier over its dual step.
	ahead, v, next []float64
}

// newAccelerated is nil unless the quadratics are all multiples of ‖x - b‖².
func newAccelerated(f *form, g guess) *accelerated {
	if f.curvature() == 0 || slices.ContainsFunc(f.quadratics, func(t *term) bool { return t.a != nil || len(t.scalars) > 1 }) {
		return nil
	}
	p := &accelerated{form: f, tau: 1 / f.curvature(), ahead: slices.Clone(g.x), v: make([]float64, f.live), next: make([]float64, f.Size)}
	for _, t := range f.split {
		norm := 1.0
		if t.a != nil && t.a.Norm() > 0 {
			norm = t.a.Norm()
		}
		p.shares = append(p.shares, 1/(norm*norm*float64(len(f.split))))
	}
	return p
}

// beatsFactor reports whether a step of ADMM would cost many of these. It does under sparse operators that
// are not banded, such as a picture's gradient, and under matrix-free ones.
func (p *accelerated) beatsFactor() bool {
	beats := false
	for _, t := range p.split {
		if linop.DenseOf(t.a) != nil {
			return false
		}
		if t.a != nil {
			entries := t.a.Entries()
			beats = beats || entries == nil || t.scalars == nil && entries.Span() > widestBand && entries.Stored() < widestBand*entries.Rows
		}
	}
	return beats
}

// run takes steps from the guess, and replaces it.
func (p *accelerated) run(g guess, steps int) {
	curvature := p.curvature()
	for k, t := range p.split {
		kernel.Scale(t.Of(p.v), p.tau/p.shares[k], t.Of(g.dual))
	}
	theta := 1.0
	for range steps {
		if p.Stopped() {
			return
		}
		// The step in the multipliers, by Moreau's identity.
		for _, t := range p.split {
			z, v := t.Of(g.z), t.Of(p.v)
			t.image(z, p.ahead)
			kernel.Combine(v, theta, v, 1, z)
		}
		keep := 1 / (1 + p.tau*curvature)
		kernel.Combine(p.next, keep, g.x, -keep*p.tau, p.linear)
		for k, t := range p.split {
			z, v := t.Of(g.z), t.Of(p.v)
			t.prox(z, v, p.shares[k]/p.tau)
			kernel.Axpy(-1, z, v)
			t.addAdjoint(p.next, -keep*p.shares[k], v, p.spare)
		}
		theta = 1 / math.Sqrt(1+curvature*p.tau) // for half the curvature: with all of it, τ falls too fast
		kernel.Combine(p.ahead, 1+theta, p.next, -theta, g.x)
		copy(g.x, p.next)
		p.tau *= theta
		p.Steps++
		p.Work += 4 * float64(p.live+p.Size)
	}
	for k, t := range p.split {
		kernel.Scale(t.Of(g.dual), theta*p.shares[k]/p.tau, t.Of(p.v))
	}
	p.completeQuadratics(g)
}

func (p *accelerated) persist(a *state.Archive) {
	a.Floats("splitting.tau", &p.tau)
	a.Vector("splitting.ahead", p.ahead)
}
