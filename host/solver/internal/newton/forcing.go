package newton

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
)

// accuracy spends about as much on a model as on the pass and the Hessian around it.
func (q *model) accuracy(m subproblem.Model) subproblem.Accuracy {
	size := math.Abs(q.current.Objective)
	for i, curvature := range m.H.Diagonal() {
		size += curvature * m.Origin[i] * m.Origin[i]
	}
	work := q.Fit.Work() / float64(q.Team.Size())
	if q.admm == nil && q.byColumns() {
		work = q.stepWork()
	}
	e := subproblem.Accuracy{Work: q.workScale * (work/2 + leastWork), Noise: 1e-31 * size, Stopped: q.Stopped, Team: q.Team}
	e.Limit, e.Spent = q.Handover.Limit(q.Spent()), &q.Work
	last := q.modelIsExact() && !q.rough() // no later model will be any better
	if e.Least, e.Most = q.reductions(last); last {
		e.Work *= 2
	}
	if q.curvature != nil && q.length < lastLength*q.Goal(q.current.Objective) { // the model's slopes may prove the gap
		e.Least, e.Most = q.reductions(true)
	}
	if last && q.plan == byDenseFactor && q.Lone() != nil && q.Linear.Floor() != nil {
		// The bound by curvature is about ten times ADMM's squared residual. Each miss asks for a digit more.
		enough := certify.CurvedShare * q.Goal(q.current.Objective) * math.Pow(0.1, float64(q.Steps)) / 50
		e.Least, e.Most, e.Noise = 0, 0, max(e.Noise, enough)
	}
	if q.plan == byProducts {
		e.Most, e.Work = e.Least, 10*q.Fit.Work()
	}
	e.Size, e.Struggling = cmp.Or(q.ScaleOf(q.current.Objective), 1), q.workScale > strugglingScale || q.Steps > strugglingSteps
	if e.Gap = 1e-16 * e.Size; !q.modelIsExact() {
		e.Gap = max(e.Gap, 1e-6*min(q.length, e.Size)/(q.workScale*q.workScale))
	} else if q.Steps < 3 {
		e.Gap = max(e.Gap, 1e-4*q.Tol*e.Size)
	}
	return e
}

// reductions says by how much a model's squared residual must fall, and how much is of any use.
func (q *model) reductions(last bool) (least, most float64) {
	if least, most = 0.01, 1e-4; q.plan == byCoordinates {
		least = 0.04
	}
	if last {
		most = 1e-20
	} else if q.exact {
		most = 1e-6
	}
	switch {
	case q.admm != nil && last && q.plan != byCoordinates && q.Lone() != nil:
		// Judging a point costs several proxes, and the gap falls with the root of the residual.
		needed := q.Goal(q.current.Objective) / min(q.current.Gap, math.Abs(q.current.Objective)) / 3
		if !q.Separable.Ridged() {
			needed *= needed
		}
		if needed > 0 && needed < least {
			return needed, needed
		}
		return least, most
	case q.admm != nil:
		return least, most
	case q.plan == byProducts && last:
		least = 0
	case q.plan == byProducts:
		least = 0.2
	case last:
		least = 1e-3
	case q.rough() && q.byColumns():
		least, most = 0.1, 0.01
	case q.rough():
		least, most = 0.3, 0.01
	case !q.exact && q.byColumns():
		most = 0.05 // sampled columns are no more accurate
	}
	if q.growing && q.wideDense() { // the next set will undo much of it
		least, most = max(least, 0.01), max(most, 1e-3)
	}
	if short := q.shortfall(); short > 1 { // the last step need not go far past the goal
		enough := min(0.1/(short*short), 0.1)
		if last && q.Groups != nil && !q.growing && q.settled() { // a new model would only restart the extrapolation
			least = 0
		}
		if least = max(least, enough); q.byColumns() {
			most = max(most, enough/10)
		}
	}
	return least, most
}
