package sadmm

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/sdk/method"
)

// adaptiveSADMM is ACC-SADMM with a preconditioned step, restarts, and penalties that are balanced
// at each restart. These replace its O(1/epochs) tail with a linear rate. It serves every problem.
type adaptiveSADMM struct {
	*accSADMM
	anchor, last *method.Point // the outputs at the last restart and of the last epoch
	anchorDual   method.Vector // the multiplier at the last restart
	firstBeta    []float64
	firstMove    float64 // of the first epoch after the last restart
}

func newAdaptiveSADMM(s *stepper, from instance.Iterate) *adaptiveSADMM {
	least := leastBatch(s)
	if s.Batch == 0 && s.Fit.Terms() <= 4*max(least, 50) {
		s.useEveryTerm()
	}
	if s.Peers() != nil { // every step ends in a sum over the peers, so steps must be few
		least = max(least, s.Fit.Terms()/50)
	}
	s.chooseBatch(least)
	s.length = max(cmp.Or(s.EpochLength, max(s.length/2, 20)), 3)
	s.metric = newPreconditioner(s)
	s.chooseSteps(from.X2)
	a := &adaptiveSADMM{
		accSADMM: startAccSADMM(s, from), anchor: s.pointAt(from), last: s.pointAt(from),
		anchorDual: s.vector(s.DualSize), firstBeta: s.vector(len(s.beta)).Entries(),
	}
	a.anchorDual.Set(method.VectorOf(from.Dual))
	copy(a.firstBeta, s.beta)
	s.carry(&a.firstMove)
	return a
}

// epoch restarts once the outputs have slowed down enough since the last restart, or that is a
// good part of the whole run ago.
func (a *adaptiveSADMM) epoch() outputs {
	out := a.accSADMM.epoch()
	move := a.movement()
	out.doubt = a.dualResidual()
	a.last.Set(a.xHat)
	if a.s == 1 {
		a.firstMove = move
	} else if move <= a.firstMove/10 || a.s > float64(2+a.Epoch/4) {
		a.balance()
		a.restart(a.xHat, a.lambda)
	}
	return out
}

// movement is the squared distance from the last output to this one, and from this one to the
// constraint, in the units of the objective.
func (a *adaptiveSADMM) movement() float64 {
	moved := a.spare.Slice(0, a.Size)
	moved.Combine(1, a.xHat.X2, -1, a.last.X2)
	moved.Mul(moved, moved)
	total := a.lipschitz * moved.Dot(method.VectorOf(a.Diagonal()))
	for j := range a.Blocks {
		part := a.blockResidual(a.xHat, j)
		squares := part.Dot(part)
		part.Combine(1, a.a1(a.xHat, j), -1, a.a1(a.last, j))
		total += 4 * a.beta[j] * (squares + part.Dot(part))
	}
	return total
}

// dualResidual is the decrease that the sum would allow if the penalties stopped holding x2 back. Where
// they dominate the step, x2 creeps and the objective hardly moves, however far off it is.
func (a *adaptiveSADMM) dualResidual() float64 {
	const safety = 30
	force, part := a.gradient, a.spare.Slice(0, a.Size)
	force.Zero()
	for j, b := range a.Blocks {
		p, rows := a.beta[j]*2*a.s/float64(a.length), cut(a.residual, b.Dual)
		rows.Combine(p, a.a2(a.xHat, j), -p, a.a2(a.last, j))
		b.A2.Adjoint(part.Slice(0, a.Weights).Entries(), rows.Entries(), a.Cols)
		force.Slice(0, a.Weights).Add(1, part.Slice(0, a.Weights))
	}
	part.Set(force)
	a.metric.whiten(part.Entries())
	return safety * force.Dot(part) / a.lipschitz
}

// balance moves each block's β half-way, in logarithms, to where its penalty would have been the
// ratio of the multiplier's movement to x1's.
func (a *adaptiveSADMM) balance() {
	for j, b := range a.Blocks {
		part := cut(a.residual, b.Dual)
		part.Combine(1, cut(a.lambda, b.Dual), -1, cut(a.anchorDual, b.Dual))
		dual := part.Norm()
		part.Combine(1, a.a2(a.xHat, j), -1, a.a2(a.anchor, j))
		ratio := math.Sqrt(dual / part.Norm() / (a.beta[j] * (a.s + 1)))
		if a.Beta == 0 {
			a.beta[j] *= subproblem.Balance{Step: 5, Least: 1e-6, Most: 1e12}.Factor(ratio, a.beta[j]/a.firstBeta[j])
		}
	}
	a.anchor.Set(a.xHat)
	a.anchorDual.Set(a.lambda)
}
