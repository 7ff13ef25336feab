package qp

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// polisher finishes a model whose terms are all separable, where ADMM crawls. It is the method of
// multipliers with z eliminated: each round minimises a piecewise quadratic in x by Newton steps,
// in which the rows on a kink or a bound are stiff and the others are free.
type polisher struct {
	*Split
	Model
	effort Effort

	x, smooth, step, product        []float64 // smooth is the model's gradient at x
	sigma, v, along, weights, trial []float64
	z, dual                         []float64
}

// polish goes on from x and reports whether every factorisation succeeded.
func (s *Split) polish(x []float64, m Model, effort Effort) bool {
	const rounds, firstStiffness, mostStiffness = 12, 10, 1e7
	entries, rows := func() []float64 { return make([]float64, len(x)) }, func() []float64 { return make([]float64, len(s.Z)) }
	p := &polisher{
		Split: s, Model: m, effort: effort, x: x, smooth: entries(), step: entries(), product: entries(),
		sigma: rows(), v: rows(), along: rows(), weights: rows(), trial: rows(), z: rows(), dual: rows(),
	}
	kernel.Combine(p.step, 1, x, -1, m.Origin)
	m.H.Mul(p.smooth, p.step)
	kernel.Axpy(1, m.Gradient, p.smooth)
	s.stiffness, s.factored = max(s.stiffness/10, firstStiffness), false
	first, last := -1.0, 0.0
	for range rounds {
		kernel.Scale(p.sigma, s.stiffness, s.rho)
		steps, ok := p.minimize()
		if !ok {
			return false
		}
		residual, noise := 0.0, effort.Noise
		for row, sigma := range p.sigma {
			residual += (p.dual[row] - s.Dual[row]) * (p.dual[row] - s.Dual[row]) / sigma
			noise += 1e-30 * sigma * p.v[row] * p.v[row]
		}
		copy(s.Z, p.z)
		copy(s.Dual, p.dual)
		if first < 0 {
			first = residual
		}
		if !(residual > 1e-8*first && residual > noise) || effort.Stopped() {
			break
		}
		if steps < 15 && last > 0 && residual > last/100 {
			s.stiffness = min(s.stiffness*10, mostStiffness)
		}
		last = residual
	}
	return true
}

// minimize runs one round, until a full step keeps every row on its piece.
func (p *polisher) minimize() (steps int, ok bool) {
	const mostSteps = 60
	h := p.H.(Factorable)
	p.image(p.v, p.x)
	for row, sigma := range p.sigma {
		p.v[row] += p.Dual[row] / sigma
	}
	p.project(p.z, p.dual, p.v, p.sigma)
	p.stiffRows(p.weights)
	for ; steps < mostSteps && !p.effort.Stopped(); steps++ {
		if !h.Factor(p.a, p.weights) {
			return steps, false
		}
		p.transposed.Multiply(p.product, p.dual, 1)
		kernel.Combine(p.step, -1, p.product, -1, p.smooth)
		copy(p.product, p.step)
		h.Solve(p.step)
		decrease := kernel.Dot(p.step, p.product)
		if !(decrease > 0) {
			break
		}
		length := p.search(decrease)
		kernel.Axpy(length, p.step, p.x)
		kernel.Axpy(length, p.product, p.smooth)
		kernel.Axpy(length, p.along, p.v)
		p.stiffRows(p.trial)
		exact := math.Abs(length-1) < 1e-3 && slices.Equal(p.trial, p.weights)
		if copy(p.weights, p.trial); exact || decrease < p.effort.Noise {
			break
		}
	}
	return steps, true
}

// stiffRows writes each row's curvature on the piece that z lies on.
func (p *polisher) stiffRows(weights []float64) {
	for _, t := range p.Terms {
		for row, z := range t.Of(p.z) {
			s, sigma := t.scalar(row), p.sigma[t.from+row]
			if least, most := s.Slopes(z); least == most {
				sigma *= s.L2 / (s.L2 + sigma)
			}
			weights[t.from+row] = sigma
		}
	}
}

// search returns the length that about minimises along the step, and leaves z and dual there.
// The derivative is piecewise linear and rising, and is -decrease at 0.
func (p *polisher) search(decrease float64) float64 {
	p.H.Mul(p.product, p.step)
	p.a.Multiply(p.along, p.step, 1)
	slope, curvature := kernel.Dot(p.smooth, p.step), kernel.Dot(p.product, p.step)
	derivative := func(length float64) float64 {
		kernel.Combine(p.trial, 1, p.v, length, p.along)
		p.project(p.z, p.dual, p.trial, p.sigma)
		return slope + length*curvature + kernel.Dot(p.dual, p.along)
	}
	low, atLow, length := 0.0, -decrease, 1.0
	at := derivative(length)
	if at <= 1e-6*decrease {
		return length
	}
	high, atHigh := length, at
	for try := 0; try < 60 && math.Abs(at) > 0.02*decrease; try++ {
		// The secant alone stalls where a stiff row's kink lies close by.
		if length = low + (high-low)*atLow/(atLow-atHigh); try%2 == 1 && low > 0 {
			length = math.Sqrt(low * high)
		}
		if at = derivative(length); at > 0 {
			high, atHigh = length, at
		} else {
			low, atLow = length, at
		}
	}
	return length
}
