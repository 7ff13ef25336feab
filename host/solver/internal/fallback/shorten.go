package fallback

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
)

// Shorten returns a better solution than one that rounding dominates, or nil. A wide problem may have many. The
// methods find one with large weights on the columns of small scale, and a penalty on sums of those multiplies
// their rounding. Damping every weight alike leads to a solution with small weights.
func Shorten(r *engine.Run, v *engine.Verdict) *engine.Verdict {
	const uneven = 100 // times, short of which there is little to gain
	mixes := func(b instance.Block) bool { return !b.Identity }
	if r.Handover.Allowance == 0 || !slices.ContainsFunc(r.Blocks, mixes) {
		return nil
	}
	w := writeOut(r.Instance)
	if w == nil {
		return nil
	}
	scales, before := w.Scale[w.Intercepts:r.Size], w.rounding(v.Point)
	least, most := slices.Min(scales), slices.Max(scales)
	if before <= r.Tol*max(math.Abs(v.Objective), r.Floor()) || most < uneven*least {
		return nil
	}
	for i := range scales {
		scales[i] = math.Sqrt(least * most) // at the least, the damping would end before it had done its work
	}
	fine := r.FineFloor
	short := newWholeSolve(r, w, &engine.Verdict{Point: v.Point, Objective: math.Inf(1)}).solve()
	if short == nil || short.Ended != engine.Converged || !(w.rounding(short.Point) < before) {
		r.FineFloor = fine
		return nil
	}
	return short
}
