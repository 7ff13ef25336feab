package quasinewton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Advance implements engine.Engine. There is no line search: a step that fails corrects the model, and the point stays.
func (e *Engine) Advance() {
	v, size, goal := &e.current, e.ScaleOf(e.current.Objective), e.Goal(e.current.Objective)
	if !e.model.pinned && e.length < scaleLength*size && (e.MaxPasses == 0 || e.Passes+2 <= e.MaxPasses) {
		e.learnScale()
	}
	length, ok := e.minimise()
	if v.Doubtful = !ok; !ok || e.Stopped() {
		return
	}
	e.Steps, e.length = e.Steps+1, length
	e.balance()
	// A point that may be the last needs its whole pattern, and its pass in double precision.
	proving := length <= min(e.proofAt, firstProof*goal) || e.MaxPasses > 0 && e.Passes+1 >= e.MaxPasses
	relative := min(length, e.shortest) / size
	if e.finish(proving); proving {
		relative = 0
	} else if e.stalls >= roundedStalls {
		relative /= 100
	}
	noise := e.pass(e.next, e.trial.X2, relative)
	measures, ratio := e.Measure(e.trial), e.learn()/length
	fall := v.Objective - e.next.Value - measures.Penalties + e.bias*(v.Penalties-measures.Penalties)
	if e.stalls++; length < e.shortest/2 || fall > max(slowFall, noise)*size {
		e.stalls, e.shortest = 0, min(e.shortest, length)
	}
	v.Doubtful = e.stalls >= mostStalls
	if !e.accepts(fall >= -max(noise, e.noise)*size-firstProof*goal, ratio) {
		return
	}
	v.Point, e.trial, e.tangent, e.next, e.noise = e.trial, v.Point, e.next, e.tangent, noise
	v.Measures, v.Objective = measures, e.tangent.Value+measures.Penalties
	if proving {
		e.prove()
	}
	if v.Gap, v.Bounded = max(v.Objective-e.lower, 0), proving; math.IsInf(v.Gap, 1) {
		v.Gap, v.Bounded = 10*(length+math.Abs(fall)), false
	}
	if !v.Bounded { // the point is unfinished, or its objective rounded
		v.Gap = max(v.Gap, 2*goal)
	}
}

// accepts judges a step by whether the objective fell, and by the ratio of the loss's curvature along it to the model's.
func (e *Engine) accepts(fell bool, ratio float64) bool {
	switch {
	case !fell && !(ratio <= flatRatio):
		e.damping *= 2
		return false
	case !fell: // the model was not solved well enough
		e.patience = min(2*e.patience, mostPatience)
	case e.Steps == 1 && !e.Warm:
		e.damping = 1
	case ratio > 0:
		e.damping = max(e.damping*math.Pow(min(max(ratio/aimedRatio, 0.25), 4), dampingPower), 1)
	}
	return true
}

// finish makes the trial from the penalties' outputs. To give it a rank beside another pattern takes many singular
// value decompositions, so that is left to a point that may be the last.
func (e *Engine) finish(last bool) {
	for _, p := range e.penalties {
		if last && p.Traits().LowRank && p.thresholder.Tolerance > 0 { // whose errors hide the rank
			v := e.scratch[0][:e.Weights]
			kernel.Combine(v, 1, p.z, 1/p.rho, p.u)
			p.thresholder.Tolerance = 0
			p.prox(p.z, p.u, v, p.rho)
		}
		copy(p.block.Dual.Of(e.trial.Dual), p.u)
	}
	copy(e.trial.X2, e.penalties[0].z)
	e.CentreIntercept(e.trial.X2[e.Weights:])
	if len(e.penalties) > 1 && (last || !e.penalties[1].Traits().LowRank) {
		for i := range e.Blocks { // those that are 0 must show no other pattern
			e.Image(e.Blocks[i].X1.Of(e.trial.X1), &e.Blocks[i], e.trial.X2)
		}
		copy(e.penalties[1].block.X1.Of(e.trial.X1), e.penalties[1].z)
		instance.Finish(e.Instance, e.trial.X2, e.trial.X1, nil)
	}
}

// learn gives the model the step to the trial, and returns its squared length in the loss's own curvature.
func (e *Engine) learn() float64 {
	step, change := e.scratch[0], e.scratch[1]
	kernel.Combine(step, 1, e.trial.X2, -1, e.current.Point.X2)
	kernel.Combine(change, 1, e.next.Gradient, -1, e.tangent.Gradient)
	e.basis.toEigen(step)
	e.basis.toEigen(change)
	e.model.record(step, change)
	return kernel.Dot(step, change)
}

// learnScale spends a pass on the curvature along the weights themselves. The model has too much there, since scaling them
// changes no row's order of classes, and the bound is most sensitive to an error in their scale.
func (e *Engine) learnScale() {
	kernel.Scale(e.trial.X2, 1-scaleStep, e.current.Point.X2)
	e.pass(e.next, e.trial.X2, min(e.length, e.shortest)/e.ScaleOf(e.current.Objective))
	e.learn()
	e.model.pinned = true
}

// prove raises the bound, and plans the next attempt for when the gap should have met its goal.
func (e *Engine) prove() {
	const near, furthest = 100, 1e-4
	objective, goal := e.current.Objective, e.Goal(e.current.Objective)
	before := objective - e.lower
	if lower := e.lowerBound(objective - goal); lower > e.lower {
		e.lower = lower
	}
	gap := objective - e.lower
	if before/2 < gap && gap < near*goal { // rows with a large loss make the bias cost more
		e.bias /= 4
	}
	share := min(goal/gap, 1)
	if len(e.penalties) == 1 || e.Linear.Intercept { // the gap is then of first order in the step
		share *= share
	}
	e.proofAt = e.length * max(share, furthest)
}
