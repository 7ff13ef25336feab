package certify

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Curvature is what a residual on the entries could gain through the loss's own curvature. It is
// for an estimate, which knows only the gain over a move as long as the point.
func (p *Point) Curvature(entries []int32, residual []float64) (gain float64, a Attempt) {
	s := newSystem(p, entries, 0, false)
	if s == nil {
		return 0, Attempt{Outcome: Unavailable}
	}
	if a.Outcome, a.Direction = s.checkFlat(); a.Outcome != Open {
		a.Passes = s.passes
		return 0, a
	}
	step, product := s.solve(residual), make([]float64, len(residual))
	if s.subtractProduct(product, step); s.runs(step) {
		a.Outcome, a.Direction = Running, s.purify(step)
	}
	a.Passes = s.passes
	return -kernel.Dot(step, product), a
}

// Confirm is for an engine without a bound of its own, whose estimate has met the goal. It puts a
// bound in the estimate's place, or leaves the decision to the fallback where that is cheap.
func Confirm(r *engine.Run, v *engine.Verdict) {
	const settled = 1e-6 // of the goal: an estimate so small will not see the bound improve
	estimate, goal := v.Gap, r.Goal(v.Objective)
	if r.Handover.Cheap(r.Spent()) {
		v.Gap, v.Doubtful = 2*goal, true
		return
	}
	a, ok := attempt(r, v)
	if !ok {
		return
	}
	switch gap := v.Objective - a.Lower + math.Abs(v.Slack); {
	case gap <= goal:
		v.Gap, v.Bounded = max(gap, 0), a.Proven
	case a.Outcome == Unavailable, a.Outcome == Running && EndIfUnbounded(r.Instance, v, a.Direction):
	default:
		v.Gap, v.Doubtful = max(min(gap, a.Forecast), 2*goal), a.Outcome == NearlyFlat || estimate < settled*goal
	}
}

// Prove is Confirm for a point that may be nearer than its estimate says. It changes v only if the gap closes.
func Prove(r *engine.Run, v *engine.Verdict) {
	a, ok := attempt(r, v)
	if gap := v.Objective - a.Lower + math.Abs(v.Slack); ok && gap <= r.Goal(v.Objective) {
		v.Gap, v.Bounded = max(gap, 0), a.Proven
	}
}

// attempt reports false for a problem that has no dual bound.
func attempt(r *engine.Run, v *engine.Verdict) (a Attempt, ok bool) {
	vector := func() []float64 { return make([]float64, r.Size) }
	p := &Point{Run: r, Penalties: instance.SortPenalties(r.Instance), Verdict: v, Gradient: vector(), Residual: vector(), Scratch: vector()}
	if p.Penalties == nil || !r.MadeOfAtoms() {
		return a, false
	}
	if p.byTangents() {
		a = p.tangentBound()
	} else {
		r.Linear.Expand(p.Gradient, p.x())
		p.WriteResidual(p.Residual, p.Gradient, v.Point.Dual)
		a = p.Bound()
		a.Passes++
	}
	r.Passes += a.Passes
	return a, true
}
