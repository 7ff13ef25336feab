package newton

// This file ends a solve on the slopes that its last model predicts. Under an l1 penalty they prove the gap as
// soon as the objective is within it, which is two to five steps before the loss's own slopes do.

// linearises reports whether the problem allows that.
func (it *iteration) linearises() bool {
	f := it.Linear
	return it.plan == byCoordinates && it.copied && it.Split == nil && it.Cols == 1 && !it.Quadratic() && f.RowByRow() && !f.Cornered && f.HasConjugate()
}

// linearise takes the model's slopes after a step, if they would close the gap on the set.
func (q *model) linearise() bool {
	if q.curvature == nil || !q.partial || !q.fullStep || !(q.shortfall() > 1) {
		return false
	}
	limit := q.Goal(q.value+q.current.Penalties) / 2
	cost := q.Linear.Point.Linearise(limit)
	if q.linearised = cost <= limit; !q.linearised {
		return false
	}
	q.Linear.Point.GradientOn(q.gradient, q.set.entries)
	if q.shortfall()+cost/limit/2 > 1 {
		q.ownGradient()
	}
	return q.linearised
}

// ownGradient brings back the loss's own gradient on the set.
func (it *iteration) ownGradient() {
	if it.linearised {
		it.Linear.Point.OwnSlopes()
		it.Linear.Columns.Hold(it.set.entries)
		it.Linear.Point.GradientOn(it.gradient, it.set.entries)
		it.linearised, it.partial = false, true
	}
}

// lacksCurvature reports whether a new Hessian would let the solve linearise, where this one does not.
func (q *model) lacksCurvature() bool {
	return q.curvature == nil && q.settled() && q.linearises() && (q.byColumns() || q.exact && !q.single)
}
