package quasinewton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// plane lies below the loss, and is level in the intercept. So does the one with any share of its slope.
type plane struct {
	slope []float64 // in the weights
	// tangent is the share that the last pass's slopes have in it.
	tangent float64
	// charge covers rounding, and what that leaves of the intercept's slope.
	charge float64
}

// lowerBound returns a value that the optimum is not below, from the last pass alone, which must have been in double
// precision. It is the least value of a plane plus the penalties, and it stops improving once that is enough.
func (e *Engine) lowerBound(enough float64) float64 {
	p := e.levelPlane(e.scratch[0])
	if len(e.penalties) == 1 {
		kernel.Scale(p.slope, -1, p.slope)
		return e.dualValue(p, p.slope)
	}
	return e.bestSplit(p, enough)
}

// levelPlane mixes the tangent with the plane of rows that all have the same probabilities. The intercept's slope there is
// those less the classes' shares, so they can be chosen to cancel the tangent's.
func (e *Engine) levelPlane(slope []float64) plane {
	x, gradient, p := e.current.Point.X2, e.tangent.Gradient, plane{slope: slope[:e.Weights], tangent: 1}
	ratio := 0.0
	for c, g := range gradient[e.Weights:] {
		ratio = max(ratio, g/e.basis.shares[c])
	}
	if copy(slope, gradient); ratio > 0 {
		probabilities := slices.Clone(e.basis.shares)
		kernel.Axpy(-1/ratio, gradient[e.Weights:], probabilities)
		e.basis.gradientAt(slope, probabilities)
		p.tangent = 1 / (1 + ratio)
		kernel.Combine(slope, p.tangent, gradient, ratio/(1+ratio), slope)
	}
	sizes := e.tangent.Value + math.Abs(e.current.Penalties) + math.Log(float64(e.Cols)) + matrix.SumScaledRows(x, e.Linear.Sizes.Magnitudes())/float64(e.Cols)
	p.charge = rounding*sizes + kernel.SumAbs(slope[e.Weights:])*(furthestIntercept+kernel.MaxAbs(x[e.Weights:]))
	return p
}

// dualValue is the bound from a multiplier for each penalty, which add up to minus the plane's slope. It overwrites them.
func (e *Engine) dualValue(p plane, multipliers ...[]float64) float64 {
	share, conjugates := 1.0, 0.0
	for j, h := range e.penalties {
		share = min(share, h.Shrink(multipliers[j], e.Cols))
	}
	if !(share > 0) {
		return math.Inf(-1)
	}
	for j, h := range e.penalties {
		kernel.Scale(multipliers[j], share, multipliers[j])
		conjugates += h.Conjugate(multipliers[j], e.Cols)
	}
	return p.tangent*e.Linear.PlaneHeight(e.tangent, share) - conjugates - rounding*math.Abs(conjugates) - p.charge
}

// bestSplit divides the slope between two penalties, by ADMM on their sum with the plane. The model's multipliers leave a
// residual, which costs in proportion to its size. Where the penalties' patterns together fix the weights up to a factor, as
// zeros and singular vectors do, the best split takes it up, and the gap is of second order.
func (e *Engine) bestSplit(p plane, enough float64) float64 {
	first, last, x := e.penalties[0], e.penalties[1], e.current.Point.X2[:e.Weights]
	z, firstU, lastU := e.trial.X2[:e.Weights], first.block.Dual.Of(e.trial.Dual), last.block.Dual.Of(e.trial.Dual)
	v, other := e.scratch[1][:e.Weights], e.scratch[2][:e.Weights]
	// Under norms, the sum has a minimum other than 0 only if it is level along the weights.
	scale := -(kernel.Dot(first.u, x) + kernel.Dot(last.u, x)) / kernel.Dot(p.slope, x)
	if !(scale > 0.5 && scale < 2) {
		scale = 1
	}
	copy(z, x)
	copy(lastU, last.u)
	last.thresholder.Tolerance = 0
	rho, best, before := splitRho*math.Sqrt(first.rho*last.rho)/modelRho, math.Inf(-1), math.Inf(-1)
	for round := 0; round < mostSplitRounds && !e.Stopped(); round++ {
		for range splitRound {
			kernel.Combine3(v, 1, z, -scale/rho, p.slope, -1/rho, lastU)
			first.prox(other, firstU, v, rho)
			kernel.Combine3(v, relaxation, other, 1-relaxation, z, 1/rho, lastU)
			last.prox(z, lastU, v, rho)
		}
		e.Work += splitRound * e.iterationWork() / 2
		// Each penalty in turn takes the residual.
		kernel.Scale(v, 1/scale, firstU)
		kernel.Combine(other, -1, p.slope, -1, v)
		a := e.dualValue(p, v, other)
		kernel.Scale(v, 1/scale, lastU)
		kernel.Combine(other, -1, p.slope, -1, v)
		b := e.dualValue(p, other, v)
		previous := best
		// It goes on only if, at the last two rounds' pace, four more would be enough.
		if best = max(best, a, b); best >= enough || 2*(best-before) < enough-best {
			break
		}
		before = previous
	}
	return best
}
