package sadmm

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/method"
)

// This file measures the curvature from which the first-order methods take L2.

func curvatureIsBounded(s *stepper) bool { return s.Linear != nil && s.Loss.Traits().Lipschitz > 0 }

// The lengths, relative to the weights, over which differences of the gradient are taken.
const (
	localProbe = 1e-6
	// quadraticProbe is exact for a quadratic, and its differences are not lost in rounding.
	quadraticProbe = 1
)

// safeCurvature is a first L2. It holds wherever the iterates go if the loss has a bound, and
// otherwise for the first step. It is 0 for a sum that is flat.
func safeCurvature(s *stepper, x2 []float64) float64 {
	length := unitMove(s) + kernel.Norm(x2)
	if curvatureIsBounded(s) || isKinked(s) {
		plain := loss.Squared()
		if _, masked := s.Loss.(problem.Masked); masked { // some targets are NaN
			plain = problem.Mask(plain)
		}
		squares := datafit.NewLinear(s.Linear.Dataset, plain)
		return lossCurvature(s, x2) * measureCurvature(s, squares, x2, quadraticProbe*length, 8)
	}
	return backtrack(s, x2, measureCurvature(s, s.Fit, x2, localProbe*length, 8), length)
}

func isKinked(s *stepper) bool { return s.Linear != nil && s.Loss.Traits().Kinked }

// lossCurvature is the loss's bound. A kinked loss has none, and counts as one whose slope turns over
// half a typical residual at x2. Halving or doubling that changes little.
func lossCurvature(s *stepper, x2 []float64) float64 {
	if !isKinked(s) {
		return s.Loss.Traits().Lipschitz
	}
	s.Passes++
	return 2 * float64(s.Linear.Width) / cmp.Or(s.Fit.Value(x2), 1)
}

// unitMove is the length of a typical step, in the metric, that moves the margins by about 1.
func unitMove(s *stepper) float64 {
	v := s.randomVector(s.Size)
	s.metric.whiten(v)
	kernel.Mul(v, v, v)
	return math.Sqrt(kernel.Sum(v) / kernel.Dot(v, s.Diagonal()))
}

// backtrack raises a curvature until a gradient step of that length gains what its quadratic model
// promises. Poisson's curvature at 0 is 1, whatever the counts that the step will head for.
func backtrack(s *stepper, x2 []float64, measured, length float64) float64 {
	const (
		factor, mostTries = 4, 30 // as far as 1e18, at a pass each
		rounding          = 1e-12 // of the sum's value
		far               = 1e6   // lengths: a sum that is straight for so long is flat
	)
	value := s.takeSnapshot(s.gradient, method.VectorOf(x2))
	direction, trial := slices.Clone(s.gradient.Entries()), make([]float64, s.Size)
	s.metric.whiten(direction)
	slope := kernel.Dot(s.gradient.Entries(), direction)
	if !(slope > 0) {
		return measured
	}
	found, curvature := measured, cmp.Or(measured, kernel.Norm(direction)/(far*length))
	for range mostTries {
		kernel.Combine(trial, 1, x2, -1/curvature, direction)
		if s.Passes++; s.Fit.Value(trial) <= value-slope/(2*curvature)+rounding*math.Abs(value) {
			break
		}
		curvature *= factor
		found = curvature
	}
	return found
}

// measureCurvature returns the greatest curvature, in the metric, that a few batches have at x2.
// A batch's curvature, not the whole sum's, is what limits a stochastic step.
func measureCurvature(s *stepper, terms datafit.Datafit, x2 []float64, step float64, iterations int) float64 {
	greatest := 0.0
	batches := 2 + 16/s.batch
	if s.batch >= terms.Terms() {
		batches, iterations = 1, 2*iterations
	}
	for range batches {
		batch := s.nextBatch()
		s.Passes += float64(iterations*len(batch)) / float64(terms.Terms())
		gradient := func(dst, x []float64) { terms.Batch(dst, x, batch) }
		greatest = max(greatest, powerMethod(gradient, s.metric.whiten, x2, s.randomVector(s.Size), step, iterations))
	}
	return greatest
}

// powerMethod estimates the largest eigenvalue of whiten∘Hessian at x, from differences of the
// gradient over that step, starting from v.
func powerMethod(gradient func(dst, x []float64), whiten func([]float64), x, v []float64, step float64, iterations int) float64 {
	base, moved, change := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	gradient(base, x)
	value := 0.0
	whiten(v)
	for range iterations {
		kernel.Scale(v, step/kernel.Norm(v), v)
		kernel.Combine(moved, 1, x, 1, v)
		gradient(change, moved)
		kernel.Axpy(-1, base, change)
		along := kernel.Dot(v, change)
		copy(v, change)
		whiten(v)
		next := kernel.Dot(v, change) / along
		if !(next > 0) || !kernel.Finite(next) {
			break
		}
		value = next
	}
	return value
}
