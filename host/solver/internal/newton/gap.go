package newton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// judge finds how far the current point is from the optimum.
type judge struct {
	*model
	failedProofs float64 // epochs at which the gap seemed closed, and could not be certified
}

// review works out the multipliers and the gap at the current point.
func (j *judge) review() {
	v := &j.current
	v.Objective = j.value + v.Penalties
	if j.Groups != nil {
		j.Groups.Balance(v.Point, j.gradient)
	} else if b := j.selector(); b != nil {
		j.balanceUnselected(b)
	}
	j.WriteResidual(j.residual, j.gradient, v.Point.Dual)
	j.ShareResidual(v.Point, j.residual)
	j.scanned = nil

	previous, goal := v.Gap, j.Goal(v.Objective)
	j.findGap(goal)
	v.Gap = max(v.Gap, 0) + math.Abs(v.Slack)
	if !j.fullStep {
		v.Gap, v.Bounded = max(v.Gap, 2*goal), false
	}
	if j.Steps > 3 && v.Gap > previous/2 && j.drift < 0.1 {
		j.workScale = min(1.5*j.workScale, mostWorkScale)
	}
}

// findGap uses a dual bound where there is one, and else an estimate that the curvature confirms.
func (j *judge) findGap(goal float64) {
	const caution, mostFailedProofs = 10, 3
	v, attempt := &j.current, certify.Attempt{Outcome: certify.Unavailable}
	estimate, gain := j.estimate()
	if v.Gap, v.Bounded = math.Inf(1), false; j.Linear != nil {
		p := j.asPoint()
		p.Gain = max(gain, j.outsideGain())
		var closed bool
		if attempt, closed = p.CurvedBound(); !closed {
			attempt, closed = j.sampledBound(gain, goal)
		}
		if !closed {
			attempt = p.Bound()
		}
		v.Gap, v.Bounded = v.Objective-attempt.Lower, attempt.Proven
		j.Passes += attempt.Passes
	}
	if size := math.Abs(v.Objective); !(v.Gap <= goal) && size <= goal && j.NearZero(size) && attempt.Outcome == certify.Unavailable {
		v.Gap, v.Bounded = size, false // no objective comes so near to 0 on its way further down
	}
	if v.Gap <= goal {
		return
	}
	if estimate *= caution; estimate <= goal && j.plan == byCoordinates && j.scan().outside > 0 {
		estimate = math.Inf(1)
	}
	switch {
	case attempt.Outcome == certify.Unavailable && estimate <= goal:
		gain, attempt = j.confirm()
		estimate += gain
	case estimate <= goal/1e4: // only rounding can be in the way
		j.failedProofs++
	}
	switch attempt.Outcome {
	case certify.Open:
		if estimate = max(min(estimate/caution, math.Abs(v.Objective)), 2*goal); kernel.Finite(attempt.Forecast) {
			estimate = max(estimate, attempt.Forecast)
		}
	case certify.NearlyFlat:
		estimate, j.failedProofs, v.Culprits = math.Inf(1), j.failedProofs+1, certify.RowsMovedBy(j.Instance, attempt.Direction)
	case certify.Running:
		if estimate, j.failedProofs = math.Inf(1), j.failedProofs+0.5; v.Violation <= j.Tol {
			certify.EndIfUnbounded(j.Instance, v, attempt.Direction)
		}
	}
	if estimate < v.Gap {
		v.Gap, v.Bounded = estimate, false
	}
	if v.Doubtful = j.failedProofs >= mostFailedProofs; v.Doubtful && attempt.Outcome == certify.NearlyFlat && !j.Handover.Available() {
		v.Ended = engine.IllConditioned
	}
}

// outsideGain is about what the worst entry outside the set would gain, as a sum over all entries.
func (j *judge) outsideGain() float64 {
	if j.plan != byCoordinates || j.Steps == 0 || j.Split != nil || !j.Separable.Bounded() {
		return 0
	}
	outside := j.scan().outside
	return outside * outside / slices.Max(j.hessian.Diagonal()) * float64(j.Size)
}

// asPoint shows the current point to certify.
func (j *judge) asPoint() *certify.Point {
	return &certify.Point{Run: j.Run, Penalties: j.Penalties, Verdict: &j.current, Gradient: j.gradient, Residual: j.residual, Slack: j.slack(), Scratch: j.spare.X2, Spare: j.spare.X1}
}

// confirm checks an estimate against the curvature, and returns what to add to it. The outcome is
// Unavailable where the estimate may then stand.
func (j *judge) confirm() (gain float64, a certify.Attempt) {
	residual := make([]float64, j.Size)
	var free []int32
	for _, i := range j.set.entries {
		least, most := j.TermOf(int(i)).Slopes(j.current.Point.X2[i])
		if residual[i] = j.residual[i] - min(max(j.residual[i], least), most); least == most || residual[i] != 0 {
			free = append(free, i)
		}
	}
	a.Outcome = certify.Unavailable
	switch {
	case j.Handover.Cheap(j.Spent()) && (j.Linear == nil || j.MadeOfAtoms()):
		// Atoms are owed a proof, and a Hessian by differences cannot tell flat from nearly flat.
		gain, j.failedProofs = math.Inf(1), math.Inf(1)
	case free == nil:
	case j.Linear != nil:
		gain, a = j.asPoint().Curvature(slices.Sorted(slices.Values(free)), residual)
		j.Passes += a.Passes
	}
	if a.Outcome == certify.Open {
		a.Outcome = certify.Unavailable
	}
	return gain, a
}

// estimate adds up what each optimality condition that fails could cost: the split penalties'
// complementarity, and each entry's unbalanced residual over a move as long as the weights themselves.
// It also returns what moving each entry alone would gain.
func (j *judge) estimate() (gap, gain float64) {
	if j.Steps == 0 {
		return math.Inf(1), j.firstGain()
	}
	point, total := j.current.Point, j.length/10
	if j.Groups != nil {
		total += j.groupGap().local
	}
	for k := 0; k < len(j.Split) && j.admm != nil && j.Lone() == nil; k++ {
		b := j.Split[k]
		x1, z, dual := b.X1.Of(point.X1), j.admm.Terms[k].Of(j.admm.Z), b.Dual.Of(point.Dual)
		apart := make([]float64, len(z))
		kernel.Combine(apart, 1, x1, -1, z)
		total += math.Abs(b.H1.Value(x1, j.Cols) - b.H1.Value(z, j.Cols) - kernel.Dot(dual, apart))
	}
	diagonal, radius := j.entryScale(), math.Abs(j.current.Objective)
	for at, i := range j.set.entries {
		radius += diagonal[at] * point.X2[i] * point.X2[i]
	}
	unbalanced := 0.0
	for at, i := range j.set.entries {
		over := max(subproblem.Excess(j.TermOf(int(i)), point.X2[i], j.residual[i]), 0)
		unbalanced += over * over / diagonal[at]
	}
	rounding := 1e-30 * float64(len(diagonal)) * radius
	return total + math.Sqrt(max(unbalanced-rounding, 0)*radius), unbalanced / 2
}

// firstGain lets a cold start be certified only where that needs no Hessian of the weights.
func (j *judge) firstGain() float64 {
	if least, most := j.Separable[0].Domain(); j.Warm || len(j.Separable) == 1 && least < 0 && most > 0 {
		return 0
	}
	return math.Inf(1)
}

// rounding is the noise in the objective. A penalty on differences of large weights has much more
// than its own size suggests.
func (it *iteration) rounding() float64 {
	point, size := it.current.Point, 10*math.Abs(it.current.Objective)
	for _, b := range it.Split {
		size += kernel.SumAbs(b.Dual.Of(point.Dual)) * kernel.MaxAbs(b.Entries.Value) * kernel.MaxAbs(point.X2[:it.Weights])
	}
	return 1e-15 * size
}
