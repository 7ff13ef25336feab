package newton

// This file ends a solve on the slopes that its last model predicts. Under an l1 penalty they prove the gap as
// soon as the objective is within it, which is two to five steps before the loss's own slopes do.

// linearises reports whether the problem allows that.
func (it *iteration) linearises() bool {
	f := it.Linear
	return it.plan == byCoordinates && it.copied && it.Split == nil && it.Cols == 1 && !it.Quadratic() && f.RowByRow() && !f.Cornered && f.HasConjugate()
}

// linearise takes the model's slopes after a step, if they would close the gap on the set. Either way, the
// gradient is then known there.
func (q *model) linearise() bool {
	const share = 0.8 // of the goal, that their error may take
	if goal := q.Goal(q.value + q.current.Penalties); q.curvature != nil && q.partial && q.fullStep {
		if cost := q.Linear.Point.Linearise(share * goal); cost <= share*goal {
			q.linearised, q.setRead = true, false
			if q.readSet(); q.shortfall()+cost/goal <= 1 {
				return true
			}
		}
	}
	q.ownGradient()
	return false
}

// ownGradient makes the gradient on the set the loss's own.
func (it *iteration) ownGradient() {
	if it.linearised {
		it.Linear.Point.OwnSlopes()
		it.linearised, it.partial, it.setRead = false, true, false
	}
	it.readSet()
}

// lacksCurvature reports whether a new Hessian would let the solve linearise, where this one does not.
func (q *model) lacksCurvature() bool {
	return q.curvature == nil && q.settled() && q.linearises() && (q.byColumns() || q.exact && !q.single)
}
