package quasinewton

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// minimise runs ADMM on the model at the current point, from where it last stopped. It leaves the answer's weights in the
// penalties' z and its intercept in trial, and returns the step's squared length in the model's curvature, or false.
func (e *Engine) minimise() (length float64, ok bool) {
	from, x, weights := e.current.Point.X2, e.trial.X2, e.Weights
	fixed, right, step := e.scratch[0], e.scratch[1], e.scratch[2]
	e.model.first.setCurvature(e.tangent.Curvature, e.damping)
	if e.Steps == 0 && !e.Warm { // every row then gives every class the same curvature
		e.model.first.setCentres(0)
	} else {
		e.model.first.setCentres(centreShare)
	}
	ridge := 0.0
	for _, p := range e.penalties {
		p.rho = e.rhoFactor * modelRho * p.stiffness(e.model.first.typical())
		p.thresholder.Forget()
		p.thresholder.Tolerance = min(thresholdError*math.Sqrt(e.length/e.ScaleOf(e.current.Objective)), mostThresholdError)
		ridge += p.rho
	}
	if !e.model.factor(ridge, right, step) {
		return 0, false
	}
	kernel.Scale(fixed, -1/(1+e.bias), e.tangent.Gradient)
	kernel.Axpy(-ridge, from[:weights], fixed)
	for range e.mostIterations() {
		copy(right, fixed)
		for _, p := range e.penalties {
			kernel.Combine3(right[:weights], 1, right, p.rho, p.z, -1, p.u)
		}
		e.basis.toEigen(right)
		e.model.solve(step, right)
		ridged := kernel.Dot(right, step)
		length = ridged - ridge*kernel.Dot(step[:weights], step)
		e.basis.fromEigen(step)
		kernel.Combine(x, 1, from, 1, step)
		residual, v := 0.0, right[:weights]
		for _, p := range e.penalties {
			kernel.Combine(v, 1, x, -1, p.z)
			residual += p.rho * kernel.Dot(v, v)
			kernel.Combine3(v, relaxation, v, 1, p.z, 1/p.rho, p.u)
			p.prox(p.z, p.u, v, p.rho)
		}
		if e.Work += e.iterationWork(); !(residual > forcing*ridged) || e.Stopped() {
			break
		}
	}
	return max(length, 0), kernel.Finite(length)
}

// balance raises ADMM's parameter while the subgradients move far more than the weights, on their way to the trial. They do
// where the two penalties' patterns together leave the weights little freedom.
func (e *Engine) balance() {
	v := e.scratch[0][:e.Weights]
	kernel.Combine(v, 1, e.trial.X2, -1, e.current.Point.X2)
	moved, primal, dual := kernel.Dot(v, v), 0.0, 0.0
	for _, p := range e.penalties {
		kernel.Combine(v, 1, p.u, -1, p.block.Dual.Of(e.current.Point.Dual))
		primal, dual = primal+p.rho*moved, dual+kernel.Dot(v, v)/p.rho
	}
	if primal > 0 && len(e.penalties) > 1 {
		e.rhoFactor = min(max(e.rhoFactor*min(max(math.Pow(dual/primal/balanceRatio, 0.25), 0.5), 3), 1), mostRhoFactor)
	}
}

// iterationWork counts the two rotations as a pass over a row for each feature, and the rest as one over some rows for each class.
func (e *Engine) iterationWork() float64 {
	const rowsPerClass, otherRows = 6, 100
	return float64(e.Size) * float64(e.Linear.Features+rowsPerClass*e.Cols+otherRows) / 6
}

// mostIterations keeps a model's work to about that of the pass that follows.
func (e *Engine) mostIterations() int {
	return int(e.patience * min(max(e.Fit.Work()/e.iterationWork(), leastIterations), mostIterations))
}
