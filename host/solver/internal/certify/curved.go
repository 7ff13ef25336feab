package certify

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// CurvedShare of the goal is what a bound by curvature must reach. It is of second order in the weights' error,
// and would let a solve stop with only three digits of them.
const CurvedShare = 0.1

// CurvedBound is for a quadratic loss whose Hessian H is definite. The penalties keep their own subgradients, and
// the loss takes the whole residual r, which costs rᵀH⁻¹r/2. It reports whether that closes the gap.
func (p *Point) CurvedBound() (a Attempt, closed bool) {
	floor := p.Linear.Floor()
	if floor == nil || p.Slack != nil || slices.ContainsFunc(p.Split, func(s instance.Penalty) bool { _, ok := s.H1.(prox.Dual); return !ok }) {
		return a, false
	}
	d, rest := &dualPoint{Point: p, separable: p.Scratch}, slices.Clone(p.Residual)
	for _, s := range p.Split {
		d.split = append(d.split, p.dualOf(s))
	}
	if p.Groups != nil {
		d.alignGroups(rest)
	}
	clear(d.separable)
	if !p.Separable.Vanishes() {
		for i, x := range p.x()[:p.Weights] {
			least, most := p.Separable.At(i).Slopes(x)
			d.separable[i] = min(max(rest[i], least), most)
		}
		kernel.Axpy(-1, d.separable, rest)
	}
	curvature, limit := p.Linear.Loss.Traits().Lipschitz, CurvedShare*p.goal()
	noise, magnitudes := rounding*math.Sqrt(2*curvature*math.Abs(p.loss())), p.Linear.Sizes.Magnitudes()
	if !(floor.Gain(rest, noise, magnitudes, curvature*limit) <= curvature*limit) {
		return a, false
	}
	// The split terms' multipliers may lie outside their domains, if only by rounding.
	t := 1.0
	for j, s := range p.Split {
		t = min(t, s.H1.(prox.Dual).Shrink(d.split[j], p.Cols))
	}
	kernel.Combine(rest, t, rest, t-1, p.Gradient)
	kernel.Scale(d.separable, t, d.separable)
	for j, dual := range d.split {
		d.split[j] = make([]float64, len(dual))
		kernel.Scale(d.split[j], t, dual)
	}
	d.leftover = floor.Gain(rest, noise, magnitudes, curvature*p.goal())/curvature + kernel.Dot(rest, p.x())
	a.Bound = Bound{Lower: d.value(1, nil), Proven: true}
	return a, p.Verdict.Objective-a.Lower <= p.goal()
}

// alignGroups gives each group that is not 0 its gradient for a multiplier, and the residual the difference.
func (d *dualPoint) alignGroups(residual []float64) {
	dual := slices.Clone(d.split[0])
	for _, norm := range d.Groups.Norms {
		if length := instance.LengthOn(d.x(), norm.Entries); length > 0 {
			for _, i := range norm.Entries {
				aligned := norm.Weight * d.x()[i] / length
				residual[i], dual[i] = residual[i]+dual[i]-aligned, aligned
			}
		}
	}
	d.split[0] = dual
}
