package newton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// takeStep moves to the trial, or part of the way if the loss curves up more than the model said.
// length is ΔᵀHΔ, where the model's solver knows it.
func (n *Newton) takeStep(trial instance.Iterate, length float64) {
	point := n.current.Point
	before := n.set.gather(n.gradient)
	step, product := n.set.gather(trial.X2), make([]float64, len(before))
	kernel.Axpy(-1, n.set.gather(point.X2), step)
	slope := kernel.Dot(step, before)
	if n.admm != nil || !n.byColumns() && n.plan != byProducts && !n.modelIsExact() { // learn needs the product
		n.hessian.Mul(product, step)
		length = kernel.Dot(step, product)
	}
	measured := n.Measure(trial)
	linear := slope + measured.Penalties - n.current.Penalties
	if !n.improves(linear + length/2) {
		// ADMM has not yet beaten the current point on this model, and goes on in the next epoch.
		n.Passes, n.workScale = n.Passes+1, min(2*n.workScale, mostWorkScale)
		n.length = min(n.length, length)
		return
	}
	// The objective must fall. Where constraints or rounding hide that, the exact minimiser's
	// guarantee stands in: linear is at most -length.
	allowed := -0.99 * linear
	if n.Constrained() || length < 100*n.rounding() {
		allowed = max(allowed, 0.9*length)
	}
	if n.repairing { // which may go a little past the minimiser
		allowed = max(allowed, length)
	}
	if n.current.Violation <= n.Tol { // a rough minimiser has no such guarantee
		allowed = min(allowed, max(math.Abs(n.current.Objective), n.AtZero)+2*math.Abs(n.current.Slack)-linear)
	}

	n.length = length
	const mostTries = 40
	share, change := 1.0, make([]float64, len(before))
	var value float64
	for try := 1; ; try++ {
		value = n.expand(trial.X2)
		rise := value - n.value - share*slope
		cancelled := math.Abs(rise) < 1e-9*math.Abs(n.value) // the values have, but the gradients do not
		if cancelled || n.curvature == nil {                 // else the model's own slopes may serve
			n.readSet()
			kernel.Combine(change, 1, n.set.gather(n.gradient), -1, before)
		}
		if cancelled {
			rise = share * kernel.Dot(step, change) / 2
		}
		if rise <= share*allowed || length < leastCheckedLength*math.Abs(n.value) || try == mostTries || n.Stopped() {
			break
		}
		cut := 0.1
		if size := math.Abs(n.current.Objective) + n.AtZero; rise > 10*size && size > 0 && n.Linear != nil && n.Loss.Traits().Lipschitz > 0 {
			cut = max(size/rise, 1e-4) // a wild step, along which the loss has long been straight
		} else if kernel.Finite(rise) {
			cut = min(max(share*length/(2*rise), 0.1), 0.6)
		}
		share *= cut
		kernel.Combine(trial.X2, 1-cut, point.X2, cut, trial.X2)
	}
	if n.Stopped() {
		return
	}
	if n.fullStep = share == 1; n.fullStep {
		n.damping = max(n.damping/dampingFactor, leastDamping)
	} else {
		// A model that should lie above the loss fails only because its sample missed rows that matter.
		above := n.Quadratic() || n.damping == 1
		if n.wasCut = n.Linear != nil && n.Linear.Sparse; !n.exact && (above || n.byColumns()) {
			n.sampleSize *= 2
		}
		n.damping, measured = min(max(n.damping, firstDamping)*max(1/share, dampingFactor), 1), n.Measure(trial)
	}
	n.current.Point, n.spare, n.current.Measures, n.value = trial, point, measured, value
	n.lengths, n.age = append(n.lengths, length), n.age+1
	n.drift += share * math.Sqrt(length/math.Abs(value))
	n.learn(step, product, change, share)
}

// improves reports whether a change in the model's value is a step forward. Meeting a constraint
// may cost more than it saves.
func (n *Newton) improves(change float64) bool {
	if n.admm == nil {
		return kernel.Finite(change)
	}
	if n.Constrained() {
		n.current.Measures = n.Measure(n.current.Point) // with the new multipliers
	}
	return change <= 2*math.Abs(n.current.Slack)+n.rounding() || kernel.Finite(change) && n.current.Violation > n.Tol
}
