package sadmm

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/method"
)

// chosen holds the parameters in use: the user's, or else chosen from the data.
type chosen struct {
	batch, length int     // B and m
	lipschitz     float64 // L2, in units of the metric
	// One for each block: β, L1, ‖A1ᵀA1‖ and ‖A2ᵀA2‖. A β of its own is the same as scaling the block.
	beta, smoothness, norm1, norm2 []float64

	typicalWeight float64 // the size to expect of a weight
}

func (p *chosen) String() string {
	text := fmt.Sprintf("batch %d, %d steps an epoch, L2 %.3g", p.batch, p.length, p.lipschitz)
	if len(p.beta) > 0 {
		text += fmt.Sprintf(", beta %.3g", slices.Max(p.beta))
	}
	return text
}

// penaltyCurvature bounds the norm of Σ p·A2ᵀA2 over the blocks.
func (p *chosen) penaltyCurvature(factor float64) float64 {
	return factor * kernel.Dot(p.beta, p.norm2)
}

// chooseBatch makes a batch's work outweigh the vector updates of a step, where the data allow.
func (s *stepper) chooseBatch(least int) {
	n := s.Fit.Terms()
	perTerm := s.Fit.Work() / float64(n)
	batch := max(min(100, n/16), least, int(float64(s.Size+s.DualSize)/perTerm))
	s.batch = cmp.Or(s.Batch, max(min(batch, n), 1))
	s.length = max(cmp.Or(s.EpochLength, 2*n/s.batch), 3)
	s.terms = make([]int32, s.batch)
}

// choose sets the parameters for the published methods, at the start x2. They assume a Lipschitz
// gradient. Without one, a step that is safe for the widest column hardly moves the others or the
// intercept, so unless the user has set the step, it is scaled by column.
func (s *stepper) choose(x2 []float64) {
	s.chooseBatch(1)
	s.metric = &scalarMetric{stepper: s}
	if s.Lipschitz == 0 && s.Sigma == nil && s.Linear != nil && !curvatureIsBounded(s) && s.H2 == nil {
		s.metric = newDiagonalMetric(s, batchDiagonal(s))
	}
	s.chooseSteps(x2)
}

// chooseSteps sets L2 and β for the batch size and metric.
func (s *stepper) chooseSteps(x2 []float64) {
	s.typicalWeight, s.lipschitz = 1, s.Lipschitz
	if s.Linear != nil {
		s.typicalWeight = 1 / math.Sqrt(s.Linear.Trace()/float64(s.Cols))
	}
	if s.Lipschitz == 0 {
		s.lipschitz = safeCurvature(s, x2)
	}
	stiff := 0.0 // the sum's curvature in the weights' own units
	if s.Beta == 0 && len(s.Blocks) > 0 {
		stiff = s.lipschitz * s.metric.typical()
		s.takeSnapshot(s.gradient, method.VectorOf(x2))
		stiff = s.chooseTypicalWeight(x2, stiff)
	}
	if s.lipschitz == 0 { // the sum is flat here, and must not be what limits the step
		s.lipschitz = cmp.Or(flatShare*stiff/s.metric.typical(), 1)
	}
	for j := range s.Blocks {
		b := &s.Blocks[j]
		norm1, norm2 := b.A1.Norm(), b.A2.Norm()
		s.norm1, s.norm2 = append(s.norm1, cmp.Or(norm1*norm1, 1e-300)), append(s.norm2, norm2*norm2)
		s.smoothness = append(s.smoothness, s.smoothnessOf(b))
		if s.beta = append(s.beta, s.Beta); s.Beta == 0 {
			s.beta[j] = s.chooseBeta(b, stiff/cmp.Or(s.norm2[j], 1))
		}
	}
}

// flatShare is the L2 of a sum without curvature, as a part of what the other terms have.
const flatShare = 1e-3

const (
	// penaltyAllowance errs towards a large β, since with a small one a penalty holds the weights at
	// its kink, far from feasible, until the multiplier has grown.
	penaltyAllowance = 5
	// mostStiffening bounds the penalties' part, since the typical weight is mere rounding where the gradient vanishes.
	mostStiffening = 1e4
)

// chooseTypicalWeight sets the typical weight from the gradient at x2, and returns the curvature to which β is
// scaled. A constraint must hold against the penalties too, so there their slope over the typical weight counts.
func (s *stepper) chooseTypicalWeight(x2 []float64, curvature float64) float64 {
	slope, typicalWeight := s.gradient.Slice(0, s.Weights).Norm(), max(kernel.MaxAbs(x2[:s.Weights]), s.infeasibility(x2))
	if curvature > 0 {
		typicalWeight = max(typicalWeight, slope/curvature)
	}
	s.typicalWeight = cmp.Or(typicalWeight, s.typicalWeight)
	if !s.Constrained() {
		return cmp.Or(curvature, 1)
	}
	probe := s.NewIterate()
	direction := s.randomVector(s.Weights)
	kernel.Scale(probe.X2[:s.Weights], s.typicalWeight/kernel.Norm(direction), direction)
	if rise := math.Abs(s.Measure(probe).Penalties - s.Measure(s.NewIterate()).Penalties); kernel.Finite(rise) {
		slope += penaltyAllowance * rise / s.typicalWeight
	}
	if curvature == 0 {
		return cmp.Or(slope/s.typicalWeight, 1)
	}
	return min(max(curvature, slope/s.typicalWeight), mostStiffening*curvature)
}

// infeasibility is a distance that x2 must move at least to meet the constraints, if a free x1 stays at 0.
func (s *stepper) infeasibility(x2 []float64) float64 {
	distance := 0.0
	for j := range s.Blocks {
		b := &s.Blocks[j]
		if !b.Constrains() || b.A2.Norm() == 0 || b.H1 != nil && b.H1.Traits().Barrier { // whose edge says nothing of scale
			continue
		}
		residual := b.Dual.Of(s.residual.Entries())
		if s.Image(residual, b, x2); b.Penalty {
			nearest := s.spare.Entries()[:len(residual)]
			b.H1.Prox(nearest, residual, s.Cols, instance.ProjectionStep)
			kernel.Axpy(-1, nearest, residual)
		}
		distance = max(distance, kernel.Norm(residual)/b.A2.Norm())
	}
	return distance
}

// chooseBeta aims at the ratio of the multiplier's size to x1's. For a penalty that is h(v)/‖v‖²
// at a typical v. At the ceiling, the penalty term would shorten the step as much as the sum does.
func (s *stepper) chooseBeta(b *instance.Block, ceiling float64) float64 {
	if b.Constrains() {
		return ceiling / 30
	}
	probe, v := s.randomVector(s.Weights), b.Dual.Of(s.residual.Entries())
	kernel.Scale(probe, s.typicalWeight, probe)
	b.A2.Apply(v, probe, s.Cols)
	beta := 0.0
	if b.H1 != nil {
		beta = math.Abs(b.H1.Value(v, s.Cols)) / cmp.Or(kernel.Dot(v, v), 1)
	}
	if b.F1 != nil {
		beta += s.smoothnessOf(b) / 10
	}
	return min(max(beta, 1e-9*ceiling), ceiling/10)
}

func (s *stepper) randomVector(length int) []float64 {
	source, v := rand.New(rand.NewPCG(s.Seed, uint64(s.Steps))), make([]float64, length)
	for i := range v {
		v[i] = source.NormFloat64()
	}
	return v
}

// smoothnessOf is the block's L1: as stated, or twice the curvature measured at 0.
func (s *stepper) smoothnessOf(b *instance.Block) float64 {
	if b.F1 == nil {
		return 0
	}
	if stated := b.F1.Lipschitz(); stated > 0 {
		return stated
	}
	size := b.X1.Len()
	gradient := func(dst, x []float64) { b.F1.Eval(dst, x, s.Cols) }
	return 2 * powerMethod(gradient, func([]float64) {}, make([]float64, size), s.randomVector(size), localProbe*s.typicalWeight, 30)
}
