package solver

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/sum"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// parameters are the paper's, as the user gave them or as chosen from the data.
type parameters struct {
	batch, length int     // B and m
	lipschitz     float64 // L2, in units of the metric
	// One for each block: β, L1, ‖A1ᵀA1‖ and ‖A2ᵀA2‖. A β of its own is the same as scaling the block.
	beta, smoothness, norm1, norm2 []float64

	reach float64 // the size to expect of a weight
}

func (p *parameters) String() string {
	text := fmt.Sprintf("batch %d, %d steps an epoch, L2 %.3g", p.batch, p.length, p.lipschitz)
	if len(p.beta) > 0 {
		text += fmt.Sprintf(", beta %.3g", slices.Max(p.beta))
	}
	return text
}

// chooseBatch makes a batch's work outweigh the vector updates of a step, where the data allow.
func (s *stepper) chooseBatch(least int) {
	n := s.sum.Terms()
	perTerm := s.sum.Work() / float64(n)
	batch := max(min(100, n/16), least, int(float64(s.size+s.dualSize)/perTerm))
	s.batch = cmp.Or(s.Batch, max(min(batch, n), 1))
	s.length = max(cmp.Or(s.EpochLength, 2*n/s.batch), 3)
	s.terms = make([]int32, s.batch)
}

// choose sets the parameters for the published methods, at the start x2.
func (s *stepper) choose(x2 []float64) {
	s.chooseBatch(1)
	s.metric = &scalarMetric{stepper: s}
	s.chooseSteps(x2)
}

// chooseSteps sets L2 and β for the batch size and metric.
func (s *stepper) chooseSteps(x2 []float64) {
	s.reach, s.lipschitz = 1, s.Lipschitz
	if s.linear != nil {
		s.reach = 1 / math.Sqrt(kernel.Sum(s.stiffness())/float64(s.cols))
	}
	if s.Lipschitz == 0 {
		s.lipschitz = s.safeCurvature(x2)
	}
	stiff := 0.0 // the sum's curvature in the weights' own units
	if s.Beta == 0 && len(s.blocks) > 0 {
		stiff = s.lipschitz * s.metric.typical()
		s.takeSnapshot(s.gradient, x2)
		s.reach = cmp.Or(max(norm(s.gradient[:s.weights])/stiff, kernel.MaxAbs(x2[:s.weights])), s.reach)
	}
	for j := range s.blocks {
		b := &s.blocks[j]
		norm1, norm2 := b.A1.Norm(), b.A2.Norm()
		s.norm1, s.norm2 = append(s.norm1, cmp.Or(norm1*norm1, 1e-300)), append(s.norm2, norm2*norm2)
		s.smoothness = append(s.smoothness, s.smoothnessOf(b))
		if s.beta = append(s.beta, s.Beta); s.Beta == 0 {
			s.beta[j] = s.chooseBeta(b, stiff/cmp.Or(s.norm2[j], 1))
		}
	}
}

// chooseBeta aims at the ratio of the multiplier's size to x1's. For a penalty that is h(v)/‖v‖²
// at a typical v. At the ceiling, the penalty term would shorten the step as much as the sum does.
func (s *stepper) chooseBeta(b *block, ceiling float64) float64 {
	if b.constrains() {
		return ceiling / 30
	}
	probe, v := s.randomVector(s.weights), b.dual.of(s.pull)
	kernel.Scale(probe, s.reach, probe)
	b.A2.Apply(v, probe, s.cols)
	beta := 0.0
	if b.H1 != nil {
		beta = math.Abs(b.H1.Value(v, s.cols)) / cmp.Or(kernel.Dot(v, v), 1)
	}
	if b.F1 != nil {
		beta += s.smoothnessOf(b) / 10
	}
	return min(max(beta, 1e-9*ceiling), ceiling/10)
}

func (s *stepper) randomVector(length int) []float64 {
	source, v := rand.New(rand.NewPCG(s.Seed, uint64(s.steps))), make([]float64, length)
	for i := range v {
		v[i] = source.NormFloat64()
	}
	return v
}

// smoothnessOf is the block's L1: as stated, or twice the curvature measured at 0.
func (s *stepper) smoothnessOf(b *block) float64 {
	if b.F1 == nil {
		return 0
	}
	if stated := b.F1.Lipschitz(); stated > 0 {
		return stated
	}
	size := b.x1.to - b.x1.from
	gradient := func(dst, x []float64) { b.F1.Eval(dst, x, s.cols) }
	return 2 * powerMethod(gradient, func([]float64) {}, make([]float64, size), s.randomVector(size), s.reach, 30)
}

// safeCurvature is a first L2 that holds wherever the iterates go, if the loss has a bound.
func (s *stepper) safeCurvature(x2 []float64) float64 {
	terms, bound := s.sum, 1.0
	if s.linear != nil && s.Loss.Traits().Lipschitz > 0 {
		terms, bound = sum.NewLinear(s.linear.Design, loss.Squared()), s.Loss.Traits().Lipschitz
	}
	if measured := bound * s.measureCurvature(terms, x2, 8); measured > 0 {
		return measured
	}
	return 1
}

// measureCurvature returns the greatest curvature, in the metric, that a few batches have at x2.
// A batch's curvature, not the whole sum's, is what limits a stochastic step.
func (s *stepper) measureCurvature(terms sum.Sum, x2 []float64, iterations int) float64 {
	greatest := 0.0
	batches := 2 + 16/s.batch
	if s.batch >= terms.Terms() {
		batches, iterations = 1, 2*iterations
	}
	for range batches {
		batch := s.nextBatch()
		s.passes += float64(iterations*len(batch)) / float64(terms.Terms())
		gradient := func(dst, x []float64) { terms.Batch(dst, x, batch) }
		greatest = max(greatest, powerMethod(gradient, s.metric.whiten, x2, s.randomVector(s.size), s.reach, iterations))
	}
	return greatest
}

// powerMethod estimates the largest eigenvalue of whiten∘Hessian at x, from differences of the
// gradient, starting from v.
func powerMethod(gradient func(dst, x []float64), whiten func([]float64), x, v []float64, reach float64, iterations int) float64 {
	base, moved, change := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	gradient(base, x)
	step, value := 1e-6*(reach+norm(x)), 0.0
	whiten(v)
	for range iterations {
		kernel.Scale(v, step/norm(v), v)
		kernel.Combine(moved, 1, x, 1, v)
		gradient(change, moved)
		kernel.Axpy(-1, base, change)
		along := kernel.Dot(v, change)
		copy(v, change)
		whiten(v)
		next := kernel.Dot(v, change) / along
		if !(next > 0) || !finite(next) {
			break
		}
		value = next
	}
	return value
}
