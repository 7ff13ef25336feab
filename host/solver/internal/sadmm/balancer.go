package sadmm

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/sdk/method"
)

// balancer revises β for the published methods where no first choice can be trusted. The best β is
// the multiplier's distance from its optimum over that of the weights, and the distances moved stand
// in for these. A penalty's slope bounds its multiplier, but nothing bounds a constraint's.
type balancer struct {
	*stepper
	anchor, anchorDual method.Vector // x2 and the multiplier at the last revision
	firstBeta          []float64
	due                float64 // the step count of the next revision
	mostFall           float64 // of β below its first value, as a factor
}

const (
	// firstRevision is the number of steps that give the distances some meaning.
	firstRevision = 50
	// Revisions are some epochs apart, and ever rarer, so that momentum has time to build between them.
	leastEpochsApart, revisionGrowth = 3, 1.5
	// mostBetaChange bounds one revision, whose estimate is infinite while the weights rest on a kink.
	mostBetaChange = 10.0
	// overSizes bounds the estimate by the ratio of the sizes themselves. A β too large slows the
	// weights and not the multiplier's jitter, so it would otherwise go on raising itself.
	overSizes = 10
	// betaRange keeps β finite where the problem is infeasible, or the distances are rounding.
	betaRange = 1e9
)

// newBalancer is nil where β stays as it is. Besides constraints it serves steps that are scaled by
// column, where a β that suits the wide columns would hold the narrow ones still.
func newBalancer(s *stepper, from *method.Point, dual method.Vector) *balancer {
	_, scaled := s.metric.(*diagonalMetric)
	if s.Beta != 0 || !slices.ContainsFunc(s.Blocks, func(b instance.Block) bool { return scaled || b.Constrains() }) {
		return nil
	}
	b := &balancer{
		stepper: s, anchor: s.vector(s.Size), anchorDual: s.vector(s.DualSize), firstBeta: s.vector(len(s.beta)).Entries(),
		due: firstRevision, mostFall: betaRange,
	}
	s.carry(&b.due)
	b.anchor.Set(from.X2)
	b.anchorDual.Set(dual)
	copy(b.firstBeta, s.beta)
	return b
}

// onlyRaise suits plain batch gradients. Their noise moves the weights, and would pass for a β too large.
func (b *balancer) onlyRaise() {
	if b != nil {
		b.mostFall = 1
	}
}

// review moves each β half-way, in logarithms, to its estimate. It reports whether that was due.
func (b *balancer) review(at *method.Point, dual method.Vector) bool {
	if b == nil || float64(b.Steps) < b.due || !at.All.Finite() || !dual.Finite() {
		return false
	}
	b.due = max(revisionGrowth*float64(b.Steps), float64(b.Steps+leastEpochsApart*b.length))
	b.anchor.Add(-1, at.X2)
	b.anchorDual.Add(-1, dual)
	moved, size := b.anchor.Slice(0, b.Weights).Norm(), at.X2.Slice(0, b.Weights).Norm()
	for j, block := range b.Blocks {
		gain := math.Sqrt(b.norm2[j])
		ceiling := max(b.firstBeta[j], overSizes*cut(dual, block.Dual).Norm()/(gain*size))
		estimate := min(cut(b.anchorDual, block.Dual).Norm()/(gain*moved), ceiling)
		if change := math.Sqrt(estimate / b.beta[j]); change > 0 {
			b.beta[j] *= subproblem.Balance{Step: mostBetaChange, Least: 1 / b.mostFall, Most: betaRange}.Factor(change, b.beta[j]/b.firstBeta[j])
		}
	}
	b.anchor.Set(at.X2)
	b.anchorDual.Set(dual)
	return true
}
