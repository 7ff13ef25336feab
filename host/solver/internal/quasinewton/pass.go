package quasinewton

import (
	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// snapshot is the point of a fine pass. Passes near it multiply only their differences from it, which the coarsest
// precision can do as accurately.
type snapshot struct {
	x     []float64 // or empty
	level int       // in precisions
	kept  bool      // the datafit has its margins, which a checkpoint lacks
}

func (s *snapshot) persist(a *state.Archive) {
	a.List(Prefix+"snapshot", &s.x)
	a.Ints(Prefix+"level", &s.level)
	s.kept = s.kept && !a.Loading
}

// pass is as coarse as steps of the given relative length allow, and returns the relative error of its value.
func (e *Engine) pass(t *datafit.Tangent, x []float64, length float64) float64 {
	e.Passes++
	for level, p := range precisions {
		if e.rounded != nil && length > p.leastLength {
			e.roundedPass(t, x, level, length)
			return p.noise
		}
	}
	e.Linear.FindTangent(t, x)
	return rounding
}

func (e *Engine) roundedPass(t *datafit.Tangent, x []float64, level int, length float64) {
	r, s := e.rounded, &e.snapshot
	r.Passes, r.Corrections = precisions[level].Precision, precisions[0].Precision
	switch {
	case r.Passes.Available() == r.Corrections.Available() || e.Linear.Count*e.Cols > mostMargins:
		r.FindTangent(t, x)
	case s.level == level && e.nearSnapshot(x, length):
		if !s.kept {
			r.SnapshotTangent(t, s.x)
			s.kept = true
		}
		r.CorrectTangent(t, x)
	default:
		*s = snapshot{append(s.x[:0], x...), level, true}
		r.SnapshotTangent(t, x)
	}
}

// nearSnapshot reports whether the coarsest precision serves a step of that length. Its errors shrink with what it multiplies.
func (e *Engine) nearSnapshot(x []float64, length float64) bool {
	if len(e.snapshot.x) != len(x) {
		return false
	}
	weights, apart := x[:e.Weights], e.scratch[0][:e.Weights]
	kernel.Combine(apart, 1, weights, -1, e.snapshot.x)
	return length*kernel.Dot(weights, weights) > precisions[0].leastLength*kernel.Dot(apart, apart)
}
