package sadmm

import (
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/sdk/method"
)

// accSADMM is the method of Fang, Cheng and Lin (NIPS 2017): variance-reduced stochastic ADMM with
// momentum, whose output from the last epoch alone has O(1/epochs) error. An epoch costs a full
// gradient and m batches. Numbers in brackets are equations of the paper's supplement.
type accSADMM struct {
	*stepper
	x, xPrev, y *method.Point // xᵏ, and what the steps read of xᵏ⁻¹ and of the extrapolated point
	xTilde      *method.Point // the snapshot x̃
	xHat        *method.Point // the output x̂, and within an epoch the sum S = x¹ + ... + xᵐ⁻¹ that it is made of
	// Between epochs lambda is λ + p·r(xᵐ), which estimates the dual solution. Between steps it is λ̃, and within one λ.
	lambda   method.Vector
	full     method.Vector // ∇f2(x̃)
	s        float64       // epochs since the last restart
	guard    *safeguard
	balancer *balancer
}

const tau = 2

func newAccSADMM(s *stepper, from instance.Iterate) *accSADMM {
	s.choose(from.X2)
	a := startAccSADMM(s, from)
	a.balancer = newBalancer(s, a.xHat, a.lambda)
	return a
}

func startAccSADMM(s *stepper, from instance.Iterate) *accSADMM {
	a := &accSADMM{stepper: s, x: s.newPoint(), xPrev: s.newPoint(), y: s.newPoint(), xTilde: s.newPoint()}
	s.skipVector()
	a.xHat = s.pointAt(from)
	s.skipVector()
	s.skipVector()
	a.lambda, a.full = s.vector(s.DualSize), s.vector(s.Size)
	s.carry(&a.s)
	s.populate(a.x.All, a.xTilde.All, s.readBySteps(a.y), s.readBySteps(a.xPrev), a.lambda, a.full, s.gradient)
	a.restart(a.xHat, method.VectorOf(from.Dual))
	if s.Lipschitz == 0 {
		a.guard = newSafeguard(s, watched{a.xTilde, a.full, a.lambda, a.restart})
	}
	return a
}

// restart begins again at epoch 0.
func (a *accSADMM) restart(from *method.Point, multiplier method.Vector) {
	a.x.Set(from)
	a.xTilde.Set(from)
	a.readBySteps(a.y).Set(a.readBySteps(from))
	a.lambda.Set(multiplier)
	a.s = 0
}

func (a *accSADMM) epoch() outputs {
	if a.balancer.review(a.xHat, a.lambda) { // the momentum was built for the old β
		a.restart(a.xHat, a.lambda)
	}
	value := a.takeSnapshot(a.full, a.xTilde.X2)
	if a.guard != nil {
		a.guard.review(value, a.s)
	}
	m := float64(a.length)
	theta1, theta2 := 1/(2+tau*a.s), (m-tau)/(tau*(m-1))
	a.metric.set((1+1/(float64(a.batch)*theta2))*a.lipschitz, 1/theta1) // [15]
	a.queue.Hold()
	defer a.queue.Release()
	if a.s > 0 { // [30] λ̃ = λ + β(1-τ)·r(xᵐ), where the last epoch's 1/θ1 was τ less
		a.addResidual(a.lambda, a.lambda, 1-1/theta1, a.x, a.x)
	}
	sum := a.xHat
	sum.All.Zero()
	for k := 1; k <= a.length && !a.Stopped(); k++ {
		a.step(theta1, theta2)
		if a.Steps++; k < a.length {
			sum.Add(1, a.x)
		}
	}
	a.endEpoch(theta1, theta2)
	return outputs{point: a.xHat, pattern: a.x, dual: a.lambda}
}

// step has the penalty p = β/θ1. The steps and addResidual take it as a factor of β.
func (a *accSADMM) step(theta1, theta2 float64) {
	x, xPrev, y := a.readBySteps(a.x), a.readBySteps(a.xPrev), a.readBySteps(a.y)
	a.addResidual(a.lambda, a.lambda, theta2/theta1, a.x, a.x)            // [26] λ = λ̃ + pθ2·r(x)
	a.addResidual(a.lambda, a.lambda, -theta2/theta1, a.xTilde, a.xTilde) //          - pθ2·r(x̃)
	xPrev.Set(x)
	a.step1(a.x, a.y, a.lambda, 1/theta1)          // [11] x1 from y
	a.reducedGradient(a.y.X2, a.full)              // [10] g = mean of ∇f2,i(y2) - ∇f2,i(x̃2), plus ∇f2(x̃2)
	a.step2(a.x, a.y, a.lambda, 1/theta1)          // [15] x2 from (x1, y2) along g
	a.addResidual(a.lambda, a.lambda, 1, a.x, a.x) // [27] λ̃ = λ + β·r(x)
	momentum := 1 - theta1 - theta2
	y.Combine(1+momentum, x, -momentum, xPrev) // y = x + (1-θ1-θ2)(x - xᵏ⁻¹)
}

func (a *accSADMM) endEpoch(theta1, theta2 float64) {
	a.s++
	m, nextTheta1 := float64(a.length), 1/(2+tau*a.s)
	x, xTilde, sum, y := a.x, a.xTilde, a.xHat, a.readBySteps(a.y)
	ratio, shift := nextTheta1/theta1, (tau-1)*nextTheta1/theta2

	// The part of [48] that needs the old x̃ comes first.
	y.Combine3(1-theta2+ratio*(1-theta1), a.readBySteps(x), -ratio*(1-theta1-theta2), a.readBySteps(a.xPrev), -ratio*theta2, a.readBySteps(xTilde))
	xTilde.Combine((1-shift)/m, x, (1+shift/(m-1))/m, sum) // [43] the next x̃
	y.Add(theta2, a.readBySteps(xTilde))                   // [48] the next y

	share := 1 / (1 + (m-1)*(theta1+theta2))
	a.xHat.Combine(share, x, share*(theta1+theta2), sum) // [56] x̂
	a.addResidual(a.lambda, a.lambda, 1/theta1-1, x, x)  // λ + p·r(xᵐ), from the last step's λ̃
}
