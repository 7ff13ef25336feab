package solver

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// watchdog decides from the verdicts of a run whether it has ended, and how.
type watchdog struct {
	*run
	first     float64   // |objective| at the start
	previous  []float64 // the last epoch's weights, once they matter
	violation float64   // the last epoch's
	stuck     int       // epochs running that look infeasible
	wild      int       // epochs running that look divergent
	feasible  bool      // some point has met the constraints
	escaping  int       // epochs running that look unbounded
}

// judge returns the status that ends the run, or "".
func (w *watchdog) judge(v *verdict) Status {
	if w.epoch == 0 {
		w.first = math.Abs(v.objective)
	}
	scale := max(w.first, w.atZero)
	feasible := v.violation <= max(w.Tol, 1e-9)
	switch {
	case v.ended != "":
		return v.ended
	case math.IsInf(v.objective, -1), feasible && v.objective < -1e15*(1+scale):
		return Unbounded
	case !finite(v.objective) || !finite(v.violation), v.objective > 1e15*scale && scale > 0 && (feasible || !w.constrained()):
		// A method that chooses its own step is given time to shorten it.
		if w.wild++; w.Lipschitz > 0 || w.epoch == 0 || w.wild > 50 {
			return Diverged
		}
		return ""
	case w.infeasible(v, scale):
		return Infeasible
	}
	w.wild, w.feasible = 0, w.feasible || feasible
	if math.Abs(v.objective) < floorShare*w.atZero && !w.settled(v) {
		if w.escaping >= 5 && v.penalties == 0 && !w.constrained() {
			return Unbounded
		}
		return ""
	}
	if w.Tol > 0 && v.gap <= w.goal(v.objective) && v.violation <= w.Tol {
		return Converged
	}
	return ""
}

// settled reports whether the weights have stopped moving. A loss that falls to 0 while they keep
// growing has no minimiser.
func (w *watchdog) settled(v *verdict) bool {
	x, previous := v.point.x2, w.previous
	w.previous = slices.Clone(x)
	if previous == nil {
		return false
	}
	before, size := norm(previous), norm(x)
	kernel.Axpy(-1, x, previous)
	if w.escaping++; size <= before*(1+1e-6) {
		w.escaping = 0
	}
	return norm(previous) <= 1e-9*size
}

// infeasible recognises a residual that has stopped shrinking while its multiplier runs away: the
// dual objective is then unbounded.
func (w *watchdog) infeasible(v *verdict, scale float64) bool {
	steady := math.Abs(v.violation-w.violation) <= 1e-3*v.violation
	w.violation = v.violation
	if w.stuck++; !steady || w.feasible || !(v.slack > 1e4*max(scale, math.Abs(v.objective))) {
		w.stuck = 0
	}
	return w.stuck >= 5
}
