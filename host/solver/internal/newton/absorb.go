package newton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file ends a solve on many rows some passes early. The slopes of a sample of the rows are changed as
// its own Newton model predicts, which makes the dual point feasible without a look at the others. That costs
// the gap the objective's error, times the number of rows over the sample's.

// absorbs reports whether the problem and the point allow that. A loss with a link curves everywhere, so that a
// small change keeps a slope within the conjugate's domain.
func (j *judge) absorbs() bool {
	f := j.Linear
	_, dense := j.hessian.(*hessian.Dense)
	if !dense || j.exact || j.plan != byCoordinates || j.Split != nil || j.Cols > 1 || j.partial || j.screened || j.linearised || !j.settled() {
		return false
	}
	return (j.Quadratic() || j.Loss.Traits().Link != "") && f.RowByRow() && f.Tasks == nil && f.HasConjugate() &&
		!j.Separable.Vanishes() && j.scan().outside <= 0
}

// sampleRows returns how many rows would close the gap, given what the next step would gain, or 0 if more steps cost less.
func (j *judge) sampleRows(gain, goal float64) float64 {
	const (
		caution      = 3  // since the gain is a guess
		rowsPerEntry = 10 // with fewer, the sample's Hessian has much flatter directions than the true one
		stepFactor   = 7  // by which a step usually cuts the residual
	)
	least := rowsPerEntry * float64(len(j.set.entries))
	rows := max(least, caution*float64(j.Linear.Count)*gain/goal)
	perRow, fixed := j.Linear.Hessians.SampleWork(j.set.entries)
	steps := math.Log(j.shortfall()) / math.Log(stepFactor)
	if (rows-least)*perRow < j.Fit.Work() && rows*perRow+fixed < steps*j.Fit.Work() && 2*rows < float64(j.Linear.Count) {
		j.Work += rows*perRow + fixed
		return rows
	}
	return 0
}

// sampledBound reports whether a sample of the rows closes the gap.
func (j *judge) sampledBound(gain, goal float64) (a certify.Attempt, closed bool) {
	if !j.absorbs() {
		return a, false
	}
	rows := j.sampleRows(gain, goal)
	if rows == 0 {
		return a, false
	}
	sample := j.Linear.Hessians.Sample(datafit.Request{Set: j.set.entries, Seed: j.Seed + uint64(j.Epoch), Team: j.Team}, rows)
	m := subproblem.Model{H: sample.H, Origin: j.set.gather(j.current.Point.X2), Gradient: j.set.gather(j.gradient), Factors: &subproblem.Factors{Room: j.factors.Room}}
	for _, i := range j.set.entries {
		m.Separable = append(m.Separable, j.TermOf(int(i)))
	}
	j.clearOfZero(&m)
	// The residual must fall as far as it would have to at the point itself.
	short, x, step := j.shortfall(), make([]float64, len(m.Origin)), make([]float64, j.Size)
	enough := 1e-4 / (short * short)
	subproblem.Descend(x, m, subproblem.Accuracy{Least: enough, Most: enough, Work: j.Fit.Work() / 10, Limit: math.Inf(1), Spent: &j.Work, Stopped: j.Stopped, Team: j.Team})
	for at, i := range j.set.entries {
		step[i] = x[at] - m.Origin[at]
	}
	p := j.asPoint()
	p.Gradient, p.Residual = slices.Clone(j.gradient), make([]float64, j.Size)
	defer sample.Absorb(p.Gradient, step)()
	kernel.Scale(p.Residual, -1, p.Gradient)
	a = p.Bound()
	if closed = j.current.Objective-a.Lower <= goal; !closed {
		j.Passes += a.Passes
	}
	return a, closed
}
