package certify

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// byTangents reports whether a table of the margins would be large, and tangentBound can do without one.
func (p *Point) byTangents() bool {
	const large = 256 << 20
	f := p.Linear
	return f.Coupled && (f.Offsets == nil || !f.Intercept) && (8*float64(f.Count)*float64(f.Width) > large || !p.HoldsMargins())
}

// tangentBound is Bound for softmax in the memory of a few gradients. The loss lies above each of its tangent
// planes and above 0, and so above any mean of those. Such a mean, plus the penalties, has a known minimum.
// Its gap is a few times that of Bound.
func (p *Point) tangentBound() Attempt {
	a, f := Attempt{Bound: noBound(), Forecast: math.Inf(1), Passes: 1}, p.Linear.Stochastic(0)
	height := f.Snapshot(p.Gradient, p.x()) - kernel.Dot(p.Gradient, p.x()) // of the plane, at 0
	if f.Intercept {
		other, share := p.balancingPoint(f.TargetMeans())
		if !(share < 1) {
			return a
		}
		otherHeight := f.Snapshot(p.Scratch, other) - kernel.Dot(p.Scratch, other)
		kernel.Combine(p.Gradient, 1-share, p.Gradient, share, p.Scratch)
		height, a.Passes = (1-share)*height+share*otherHeight, 2
	}
	p.WriteResidual(p.Residual, p.Gradient, p.Verdict.Point.Dual)
	d := p.guessDual()
	if len(d.free) > p.Size-p.Weights {
		a.Outcome = Unavailable
		return a
	}
	// The intercepts' residual is only rounding, and no intercept's optimum is further off than exp's range.
	const furthest, terms = 1e3, 1e3
	t := d.shrink(0)
	conjugates := d.conjugates(t)
	size := math.Abs(height) + math.Abs(conjugates) + math.Abs(p.loss()) + p.Verdict.Penalties + p.termSizes()
	leftover := kernel.SumAbs(p.Residual[p.Weights:]) * (furthest + kernel.MaxAbs(p.x()[p.Weights:]))
	a.Lower, a.Proven = t*height-conjugates-leftover-terms*rounding*size, true
	a.Forecast = p.Verdict.Objective - a.Lower
	return a
}

// balancingPoint has weights of 0, and intercepts whose gradient, at the given share, cancels that of the
// present ones. There it is the classes' probabilities less their frequencies.
func (p *Point) balancingPoint(frequencies []float64) (x []float64, share float64) {
	gradient, ratio := p.Gradient[p.Weights:], 1e-300
	for c, frequency := range frequencies {
		ratio = max(ratio, 2*math.Abs(gradient[c])/frequency)
	}
	x = make([]float64, p.Size)
	for c, frequency := range frequencies {
		x[p.Weights+c] = math.Log(frequency - gradient[c]/ratio)
	}
	return x, ratio / (1 + ratio)
}
