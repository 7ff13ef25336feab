package solver

import "math"

// referee settles how far a first-order method is from the optimum, which its own multipliers
// are too rough to show. Once the method seems close, Newton's method polishes a copy of its point
// for a lower bound, where the problem allows. The method's own iterates never see that copy.
type referee struct {
	called  bool
	lower   float64 // -Inf if it found none
	bounded bool
	reached float64 // the objective at its own best point, or +Inf
	ended   Status
}

// rule replaces the method's estimate of the gap in v by what the referee knows.
func (ref *referee) rule(r *run, v *verdict) {
	const near = 1000
	if !ref.called && r.Tol > 0 && v.gap <= near*r.goal(v.objective) {
		ref.call(r, v)
	}
	switch {
	case !ref.called:
	case finite(ref.lower):
		v.gap, v.bounded = max(v.objective-ref.lower, 0)+math.Abs(v.slack), ref.bounded
	default:
		v.gap, v.ended = max(v.gap, v.objective-ref.reached), ref.ended
	}
}

func (ref *referee) call(r *run, v *verdict) {
	const passes = 200
	*ref = referee{called: true, lower: math.Inf(-1), reached: math.Inf(1)}
	polish := &run{
		instance: r.withH2AsBlock(), Options: Options{Tol: r.Tol / 20, Seed: r.Seed},
		ctx: r.ctx, team: r.team, atZero: r.atZero,
	}
	start := r.leave(v.point)
	n, ok := newNewton(polish, polish.enter(&start))
	if !ok {
		return
	}
	best, status := polish.iterateUntilEnd(n, passes)
	switch {
	case status == Infeasible || status == Unbounded:
		ref.ended = status
	case best.violation > r.Tol:
	case best.gap <= r.goal(best.objective)/2:
		ref.lower, ref.bounded = best.objective-best.gap, best.bounded
	default:
		ref.reached = best.objective
	}
}
