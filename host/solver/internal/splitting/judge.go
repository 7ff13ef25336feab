package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// judge turns a guess into a finished point, and finds its gap.
type judge struct {
	*form
	scales  scales
	bounder *bounder // nil if some conjugate is unknown
	current engine.Verdict
	// lower is the best proven bound so far, and least the one that multipliers of 0 give.
	lower, least float64
}

func newJudge(f *form, from instance.Iterate) *judge {
	j := &judge{form: f, bounder: newBounder(f), current: engine.Verdict{Point: from, Gap: math.Inf(1)}, least: math.Inf(-1)}
	if j.bounder != nil {
		j.least = j.bounder.atZero()
	}
	j.lower = j.least
	j.measure()
	return j
}

// review gives the point the pattern of the prox outputs. Restoring a rank costs many eigenproblems,
// so that waits until the point is as good as converged.
func (j *judge) review(g guess) {
	v, moved := &j.current, slices.Clone(j.current.Point.X2)
	ranked := slices.ContainsFunc(j.terms, (*term).lowersRank)
	j.evaluate(g, !ranked)
	if j.scales.radius = j.scales.norm(g.x); j.bounder != nil {
		j.lower = max(j.lower, j.bounder.lower(g, j.scales, v.Objective+math.Abs(v.Slack)-j.Goal(v.Objective)))
	}
	if j.findGap(g); ranked && v.Gap <= j.Goal(v.Objective) && v.Violation <= j.Tol && !j.directHasPattern() {
		j.evaluate(g, true)
		j.findGap(g)
	}
	// Only a linear term or a barrier can fall for ever, and then the steps drift along a direction in which it does.
	if math.IsInf(j.least, -1) && math.IsInf(j.lower, -1) && v.Violation <= max(j.Tol, 1e-9) && !(v.Gap <= j.Goal(v.Objective)) {
		kernel.Combine(moved, 1, v.Point.X2, -1, moved)
		certify.EndIfUnbounded(j.Instance, v, moved)
	}
}

// directHasPattern reports whether the other terms ask nothing of the direct one's output but equalities,
// which the violation covers.
func (j *judge) directHasPattern() bool {
	return j.direct != nil && !slices.ContainsFunc(j.split, func(t *term) bool {
		return t.b == nil && !every(t.scalars, func(s prox.Scalar) bool { return isFixed(s) || isFree(s) })
	})
}

// evaluate makes the guess the verdict's point.
func (j *judge) evaluate(g guess, finished bool) {
	point := j.current.Point
	copy(point.X2, g.x)
	for i := range j.Blocks {
		b := &j.Blocks[i]
		if k := slices.IndexFunc(j.terms, func(t *term) bool { return t.block == b }); k >= 0 {
			copy(b.X1.Of(point.X1), j.terms[k].Of(g.z))
			copy(b.Dual.Of(point.Dual), j.terms[k].Of(g.dual))
			continue
		}
		j.Image(b.X1.Of(point.X1), b, g.x)
		clear(b.Dual.Of(point.Dual))
		if affine, ok := b.H1.(prox.Affine); ok {
			copy(b.Dual.Of(point.Dual), affine.Gradient())
		}
	}
	if finished {
		instance.Finish(j.Instance, point.X2, point.X1, nil)
	}
	j.measure()
}

func (j *judge) measure() {
	v := &j.current
	v.Measures = j.Measure(v.Point)
	v.Objective = j.Fit.Value(v.Point.X2) + v.Penalties
}

// findGap prefers the proven gap, and gives it time: an estimate counts only once it is far smaller.
func (j *judge) findGap(g guess) {
	v := &j.current
	v.Gap, v.Bounded = max(v.Objective-j.lower, 0)+math.Abs(v.Slack), true
	if excess := v.Objective - j.least; excess <= 0 || j.NearZero(excess) && excess <= j.roundingOfZero() {
		v.Gap = 0
	}
	if v.Gap <= j.Goal(v.Objective) {
		return
	}
	estimate := caution * (j.estimate(g, v.Objective, j.scales) + math.Abs(v.Slack))
	if j.bounder != nil {
		estimate *= patience
	}
	if !(v.Gap <= estimate) {
		v.Gap, v.Bounded = estimate, false
	}
	if math.IsNaN(v.Gap) {
		v.Gap = math.Inf(1)
	}
}

// roundingOfZero is what an objective of 0 can show when each A·x is off from b by its rounding.
func (j *judge) roundingOfZero() (total float64) {
	for _, t := range j.terms {
		if t.b != nil && !t.constrains() {
			noise := make([]float64, t.Len())
			kernel.Scale(noise, 16*rounding, t.b)
			total += math.Abs(t.value(noise))
		}
	}
	return total
}

// estimate is the gap if the guess's subgradients are right, and a minimiser is no further away than x is long.
func (f *form) estimate(g guess, objective float64, scale scales) float64 {
	lower, force := f.constant, make([]float64, f.Size)
	for _, t := range f.terms {
		z, dual := t.Of(g.z), t.Of(g.dual)
		lower += t.value(z) - kernel.Dot(dual, z) - kernel.Dot(t.b, dual)
	}
	f.force(force, g.dual, nil)
	kernel.Axpy(1, f.c, force)
	imbalance, noise := scale.dualNorm(force), certificateError*scale.ofForce(f, g.dual)
	switch {
	case imbalance <= noise && max(math.Abs(objective), math.Abs(lower)) <= 16*rounding*kernel.DotAbs(f.c, g.x):
		return 0 // the terms cancel to an optimum of 0, beside which no gap is small
	case imbalance > noise && scale.radius == 0:
		return math.Inf(1)
	}
	return math.Abs(objective-lower) + imbalance*scale.radius
}
