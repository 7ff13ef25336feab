package solver

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/internal/kernel"
)

// watchdog decides from the verdicts of a run whether it has ended, and how.
type watchdog struct {
	*engine.Run
	fixedStep bool      // the user chose the step length
	first     float64   // |objective| at the start
	previous  []float64 // the last epoch's weights, once they matter
	violation float64   // the last epoch's
	stuck     int       // epochs that have looked infeasible
	wild      int       // epochs running that look divergent
	feasible  bool      // some point has met the constraints
	escaping  int       // epochs running that look unbounded
}

// judge returns the status that ends the run, or "".
func (w *watchdog) judge(v *engine.Verdict) Status {
	if w.Epoch == 0 {
		w.first = math.Abs(v.Objective)
	}
	scale := max(w.first, w.AtZero)
	feasible := v.Violation <= max(w.Tol, 1e-9)
	switch {
	case v.Ended != "":
		return Status(v.Ended)
	case feasible && v.Objective < -1e6*(1+scale) && certify.EndIfUnbounded(w.Instance, v, v.Point.X2):
		return Unbounded
	case feasible && w.maySeparate(v) && certify.EndIfUnbounded(w.Instance, v, v.Point.X2):
		return Unbounded
	case !kernel.Finite(v.Objective) || !kernel.Finite(v.Violation), v.Objective > 1e15*scale && scale > 0 && (feasible || !w.Constrained()):
		// A method that chooses its own step is given time to shorten it.
		if w.wild++; w.fixedStep || w.Epoch == 0 || w.wild > 50 {
			return Diverged
		}
		return ""
	case w.infeasible(v, feasible):
		return Infeasible
	}
	w.wild, w.feasible = 0, w.feasible || feasible
	if w.NearZero(v.Objective) && certify.MayFade(w.Instance) && !w.settled(v) {
		if feasible && w.escaping > 0 && certify.EndIfUnbounded(w.Instance, v, v.Point.X2) {
			return Unbounded
		}
		return ""
	}
	if w.Tol > 0 && v.Gap <= w.Goal(v.Objective) && v.Violation <= w.Tol {
		return Converged
	}
	return ""
}

// maySeparate reports a point that no penalty sees, and whose whole loss is less than one row's at the start.
// Under a classifier's loss every row is then on its right side, and the point itself is a way down for ever.
func (w *watchdog) maySeparate(v *engine.Verdict) bool {
	return w.Linear != nil && w.Tol > 0 && v.Penalties == 0 && v.Objective > 0 &&
		v.Objective*float64(w.Fit.Terms()) < w.AtZero && certify.MayFade(w.Instance)
}

// settled reports whether the weights have stopped moving. A loss that falls to 0 while they keep
// growing has no minimiser.
func (w *watchdog) settled(v *engine.Verdict) bool {
	x, previous := v.Point.X2, w.previous
	w.previous = slices.Clone(x)
	if previous == nil {
		return false
	}
	before, size := kernel.Norm(previous), kernel.Norm(x)
	kernel.Axpy(-1, x, previous)
	if w.escaping++; size <= before*(1+1e-6) {
		w.escaping = 0
	}
	return kernel.Norm(previous) <= 1e-9*size
}

// infeasible looks for a proof, ever less often and harder, while the violation hardly changes.
func (w *watchdog) infeasible(v *engine.Verdict, feasible bool) bool {
	const firstLook, stepsAnEpoch = 4, 200
	steady := math.Abs(v.Violation-w.violation) <= 0.1*v.Violation
	if w.violation = v.Violation; !steady || feasible || w.feasible {
		return false
	}
	w.stuck++
	return w.stuck >= firstLook && w.stuck&(w.stuck-1) == 0 && certify.ProvesInfeasible(w.Run, v.Point, stepsAnEpoch*min(w.stuck, 1024))
}
