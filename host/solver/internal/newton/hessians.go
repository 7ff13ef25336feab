package newton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

func (q *model) byColumns() bool {
	_, ok := q.hessian.(*hessian.Columns)
	return ok
}

// modelIsExact reports whether the model is the loss itself, on the working set.
func (q *model) modelIsExact() bool { return q.exact && q.Quadratic() }

// tooSlow reports whether the steps have shrunk so slowly, for so long, that a new Hessian from a
// larger sample is worth its cost.
func (q *model) tooSlow() bool {
	last := len(q.lengths) - 1
	return (q.single || !q.modelIsExact()) && q.age >= 3 && q.lengths[last] > slowRate*q.lengths[last-2] && float64(q.age)*q.stepWork() > q.renewalWork()
}

// cornered reports whether the curvature lies in a few rows, which every step changes.
func (q *model) cornered() bool { return q.Linear != nil && q.Linear.Cornered }

// outdated reports whether the curvature has changed enough to pay for a new Hessian.
func (q *model) outdated() bool {
	return !q.Quadratic() && (q.cornered() || !q.fullStep || q.drift > mostDrift || q.renewalWork() < q.stepWork() || q.lacksCurvature())
}

// renewalWork is the cost of a new Hessian, and of its factor where that must be exact.
func (q *model) renewalWork() float64 {
	if h, ok := q.hessian.(*hessian.Columns); ok && q.curvature != nil {
		return q.factors.Work(h)
	}
	return q.buildWork
}

// buildHessian takes the Hessian on the working set, at the current point. Unless it is to renew them, one by
// columns keeps the rows' curvatures, for which the cached factor is exact.
func (q *model) buildHessian(renew bool) {
	if !renew && q.curvature != nil && q.byColumns() {
		q.hessian = q.Linear.Hessians.ByColumns(datafit.Request{Set: q.set.entries, Curvature: q.curvature, Old: q.hessian}).H
		return
	}
	curvature := q.curvature
	q.curvature = nil
	request := datafit.Request{Set: q.set.entries, Damping: q.damping, SampleSize: q.sampleSize, Old: q.hessian, Copied: q.copied, Team: q.Team, Seed: q.Seed + uint64(q.Epoch)}
	if q.rough() {
		request.SampleSize *= roughSample
	}
	if q.Quadratic() {
		request.Damping = 0
	}
	request.Single = q.sampleSize == 1 && (q.sparsifies() || q.Separable.Ridged()) // free weights need an exact Hessian for their proof
	q.exact, q.buildWork = true, 0
	wasByColumns := q.byColumns()
	if q.plan == bySparseFactor {
		q.sparse.SetCurvature(q.Linear.Curvature.Weighted(nil, q.damping))
	} else if q.byOperator() {
		q.hessian = q.Linear.Hessians.Operator(request.Damping, q.hessian)
	} else {
		build := q.Fit.Dense
		if q.plan == byCoordinates && q.Linear != nil && q.prefersColumns() {
			build, q.copied = q.columnHessian, true
		}
		estimate := build(request)
		q.copied = q.copied || q.Linear != nil && q.Linear.Cox != nil // all of whose Hessians copy them
		q.hessian, q.exact, q.single, q.buildWork = estimate.H, estimate.Exact, estimate.Single, estimate.Work
		q.Work += estimate.Work
		if q.exact && !q.single && (q.settled() || !q.byColumns()) && q.linearises() {
			if q.curvature = q.Linear.Curvature.Weighted(curvature, q.damping); q.byColumns() {
				q.factors.Renew(foreseenRounds * q.stepWork())
			}
		}
	}
	if q.drift, q.age = 0, 0; !q.exact && !q.byColumns() {
		q.factors.Forget() // another sample has other flat directions
	}
	if q.Groups != nil && q.Quadratic() && wasByColumns && q.byColumns() {
		return // each group's block is what it was
	}
	q.hessianChanged()
}

func (q *model) hessianChanged() {
	if q.admm != nil {
		q.admm.HessianChanged()
	}
	for k := range q.groups {
		q.groups[k].HessianChanged()
	}
}

// prefersColumns compares a sweep over the data's columns with one over a dense Hessian.
func (q *model) prefersColumns() bool {
	size := float64(len(q.set.entries))
	numbers := size * size / float64(q.denseBlocks())
	switch {
	case !q.copyable():
		return false
	case q.Linear.IsSignal() || numbers > mostDense || q.wideDense():
		return true
	case q.rough() && (q.Linear.SparseColumns && q.stepWork() < q.Fit.Work() || q.manyShortColumns()):
		return true
	case size <= fewEntries || float64(q.Linear.Stored) > 4*math.Pow(float64(q.Size/q.width()), 2):
		return false
	}
	// A dense Hessian costs more to build and less to solve accurately.
	worth := 6.0
	if q.rough() {
		worth = 0.25
	} else if q.manyShortColumns() {
		worth = 1
	}
	return numbers > worth*q.Linear.Columns.Work(q.set.entries)
}

// reexpands reports whether a model by columns should follow the loss itself from sweep to sweep:
// the point is still moving, and the loss is an atom that costs much less than a sweep.
func (q *model) reexpands() bool {
	_, atom := q.Loss.(loss.Dual)
	traits := q.Loss.Traits()
	return q.curvature == nil && atom && !q.Loss.Spec().HasCall() && q.Split == nil && q.width() == 1 && !traits.Quadratic && traits.Lipschitz > 0 && !q.settled() &&
		q.Linear.Columns.Work(q.set.entries) > 4*float64(q.Fit.Terms())
}

// columnHessian leaves the columns whole for a model that reexpands the loss far, since flat rows may
// curve, and for good once that has spoilt some steps.
func (q *model) columnHessian(r datafit.Request) datafit.Estimate {
	if q.reexpands() && (q.length > 3*math.Abs(q.value) || q.sampleSize > 2) || q.settled() && q.linearises() {
		r.SampleSize = 0
	}
	return q.Linear.Hessians.ByColumns(r)
}

// learn corrects a dense Hessian that is not exact by the change in the gradient along a step.
func (q *model) learn(step, product, change []float64, share float64) {
	dense, ok := q.hessian.(*hessian.Dense)
	if !ok || q.curvature != nil || q.modelIsExact() || q.outdated() || q.length < leastLearntLength*math.Abs(q.value) {
		return
	}
	kernel.Scale(change, 1/share, change)
	dense.Learn(step, product, change)
	q.hessianChanged()
}
