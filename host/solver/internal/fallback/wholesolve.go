package fallback

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem/barrier"
	"github.com/admmhost/admmhost/internal/kernel"
)

// wholeSolve follows the central path until a finished point is certified.
type wholeSolve struct {
	*engine.Run
	written    *writtenOut
	path       *barrier.Path
	incumbent  *engine.Verdict // the engine's best point, which has an exact pattern
	counted    int             // of the path's steps, as passes
	violation  float64         // at the last centre
	unresolved []int           // variables, at the last attempt at a proof
	searched   bool            // for a direction of recession
}

// newWholeSolve starts from 0.
func newWholeSolve(r *engine.Run, w *writtenOut, incumbent *engine.Verdict) *wholeSolve {
	return &wholeSolve{Run: r, written: w, incumbent: incumbent, violation: math.Inf(1), path: barrier.New(w.Problem, w.variable(r.NewIterate()))}
}

func (s *wholeSolve) halted() bool {
	s.Passes, s.counted = s.Passes+float64(s.path.Steps-s.counted), s.path.Steps
	return s.Stopped() || s.path.Steps >= mostSteps || s.MaxPasses > 0 && s.Passes >= s.MaxPasses
}

// solve returns its best point, or nil. That has no status if the steps ran out.
func (s *wholeSolve) solve() (best *engine.Verdict) {
	for attempts, tightenings := 0, 0; ; {
		centred := s.path.Centre(s.halted)
		v := s.finish(0)
		if s.halted() || !kernel.Finite(v.Objective) {
			return best
		}
		if s.refute(v, centred) {
			return v
		}
		size, goal, plain := s.ScaleOf(v.Objective), s.Goal(v.Objective), false
		switch {
		case v.Violation > engine.FarViolation && tightenings < mostTightenings && s.path.Tighten():
			tightenings++
			continue
		case s.isNear(v) && s.isZero(v):
			v, plain = s.certify(size, false)
		case s.path.Gap() <= goal/ahead:
			attempts++
			v, plain = s.certify(size, attempts <= choosyAttempts)
		}
		if best == nil || v.Ended == engine.Converged || best.Ended == "" && s.Better(v, best) {
			best = v
		}
		if best.Ended == engine.Converged && (plain || attempts >= choosyAttempts || best != v) {
			return best
		}
		if attempts >= mostAttempts && s.path.Exact() {
			return s.giveUp(v, best)
		}
		s.path.Advance(size, goal/ahead/2/math.Pow(deeper, float64(min(attempts, mostAttempts))))
	}
}

// giveUp takes the last attempt and the best point, once rounding has kept every proof from closing.
func (s *wholeSolve) giveUp(last, best *engine.Verdict) *engine.Verdict {
	if s.FineFloor = false; last.Gap <= s.Goal(last.Objective) && last.Violation <= s.Tol {
		last.Ended = engine.Converged
		return last
	}
	if s.isAsGood(s.incumbent, best) {
		best = s.incumbent
	}
	if s.unresolved == nil {
		s.unresolved = s.path.Hessian.Weakest()
	}
	for k := range s.unresolved {
		s.unresolved[k] -= s.written.Intercepts
	}
	best.Ended, best.Culprits = engine.IllConditioned, s.RowsOf(s.unresolved)
	return best
}

// isNear reports whether the centre is feasible, and near the optimum unless that is 0.
func (s *wholeSolve) isNear(v *engine.Verdict) bool {
	return v.Violation <= s.Tol && s.path.Gap() <= s.Tol*max(math.Abs(v.Objective), s.Tol*s.written.Size)/ahead
}

// isZero reports whether the objective is 0 within the goal, or within the rounding of the weights.
func (s *wholeSolve) isZero(v *engine.Verdict) bool {
	size := math.Abs(v.Objective)
	return s.NearZero(size) && size <= max(s.Goal(size), s.written.rounding(v.Point))
}

// refute ends the verdict as infeasible or unbounded, if the centre suggests that and a proof is found.
func (s *wholeSolve) refute(v *engine.Verdict, centred bool) bool {
	const searchSteps = 2000
	last := s.violation
	switch s.violation = v.Violation; {
	case v.Violation > s.Tol:
		if v.Violation > last/2 && certify.ProvesInfeasible(s.Run, v.Point, searchSteps) {
			v.Ended = engine.Infeasible
		}
	case !centred && certify.EndIfUnbounded(s.Instance, v, v.Point.X2):
	case !s.searched && s.isNear(v) && s.path.Fades():
		s.searched = true
		check := func(direction []float64) bool { return certify.EndIfUnbounded(s.Instance, v, s.written.x2(direction)) }
		return barrier.Escapes(s.written.Problem, check, s.Stopped)
	}
	return v.Ended != ""
}

// certify bounds the optimum, and finishes the point with the strongest pattern that closes the gap
// and, if choosy, does not raise the objective. The pattern is plain if a far weaker one is the same.
func (s *wholeSolve) certify(size float64, choosy bool) (v *engine.Verdict, plain bool) {
	const weaker = 1e-2
	bound, unresolved := s.path.Bound(size, s.halted)
	s.unresolved = unresolved
	centre := s.finish(0)
	if s.isAsGood(s.incumbent, centre) {
		v = s.incumbent
		s.closes(v, bound)
		return v, true
	}
	for _, strength := range []float64{1, weaker, 1e-4, 1e-6, 1e-9, 1e-12, 0} {
		if v = s.finish(strength); (!choosy || s.isAsGood(v, centre)) && s.closes(v, bound) {
			return v, !choosy || strength > 0 && s.levels(strength) == s.levels(strength*weaker)
		}
	}
	return v, false
}

// isAsGood reports whether a point is feasible, and no worse than the centre but for that's own gap.
func (s *wholeSolve) isAsGood(v, centre *engine.Verdict) bool {
	allowed := s.path.Gap() + 0x1p-48*math.Abs(centre.Objective)
	return v.Violation <= s.Tol && v.Objective+math.Abs(v.Slack) <= centre.Objective+math.Abs(centre.Slack)+allowed
}

// closes gives the point its gap, and reports whether it has then converged.
func (s *wholeSolve) closes(v *engine.Verdict, bound certify.Bound) bool {
	v.Gap, v.Bounded = max(v.Objective-bound.Lower, 0)+math.Abs(v.Slack), bound.Proven
	within := v.Gap <= s.Goal(v.Objective)
	if v.Violation <= s.Tol && (within || v.Gap <= 2*math.Abs(v.Objective) && s.isZero(v)) {
		v.Ended, s.FineFloor = engine.Converged, s.FineFloor && within
	}
	return v.Ended == engine.Converged
}

// levels counts the different magnitudes in the prox outputs, which every zero, tie and bound lowers.
func (s *wholeSolve) levels(strength float64) int {
	x1 := s.pattern(strength).X1
	for i, entry := range x1 {
		x1[i] = math.Abs(entry)
	}
	slices.Sort(x1)
	return len(slices.Compact(x1))
}

// pattern returns the path's point, with each penalty's prox output as its x1. The step, times
// strength, is one that sets apart the entries which a barrier keeps just off a kink.
func (s *wholeSolve) pattern(strength float64) instance.Iterate {
	w, path, it := s.written, s.path, s.NewIterate()
	copy(it.X2, w.x2(path.X.High))
	sizes := w.A.Magnitudes(w.Scale, 1)
	for j, b := range s.Blocks {
		x1, argument, dual := b.X1.Of(it.X1), w.arguments[j].Of(path.Image), w.arguments[j].Of(path.Dual)
		copy(b.Dual.Of(it.Dual), w.duals[j].Of(path.Dual))
		if copy(x1, argument); b.H1 == nil || len(x1) == 0 {
			continue
		}
		size, slope := max(kernel.MaxAbs(argument), slices.Min(w.arguments[j].Of(sizes))), kernel.MaxAbs(dual)
		if b.H1.Traits().Constraint || slope == 0 {
			slope = max(slope, w.Size/size)
		}
		step := max(strength*size/slope, instance.ProjectionStep)
		kernel.Axpy(step, dual, x1)
		b.H1.Prox(x1, x1, s.Cols, step)
	}
	return it
}

// finish gives the path's point that pattern, or none at a strength of 0, and evaluates it.
func (s *wholeSolve) finish(strength float64) *engine.Verdict {
	v := &engine.Verdict{Point: s.pattern(strength), Gap: math.Inf(1)}
	if strength > 0 {
		instance.Finish(s.Instance, v.Point.X2, v.Point.X1, nil)
	}
	v.Measures = s.Measure(v.Point)
	v.Objective = s.written.objective(v.Point)
	return v
}
