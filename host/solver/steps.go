package solver

import (
	"math/rand/v2"

	"github.com/admmhost/admmhost/internal/kernel"
)

// stepper holds what every first-order method shares: the draws, the parameters and the two
// linearised steps. Nothing in a step allocates.
type stepper struct {
	*run
	parameters
	metric metric
	random *rand.PCG
	// draw fills a batch with term numbers, drawn with replacement.
	draw func(terms []int32)

	// vectors and scalars are all that a method carries from one epoch to the next, for checkpoints.
	vectors [][]float64
	scalars []*float64

	terms    []int32
	gradient []float64 // of length x2: the estimate that step2 uses up
	pull     []float64 // of the length of the dual
	spare    []float64 // of the length of x1 or of x2, whichever is longer
}

// point is (x1, x2) with its images under A1 and A2, all in one vector. An affine combination of
// points is a point, so no operator is applied twice.
type point struct {
	all, x1, x2 []float64
	images      []images
}

// images give a block's residual, sign·a1 + a2. Where an operator is ±I they share the variable.
type images struct {
	sign   float64
	a1, a2 []float64 // ±A1·x1 and A2·x2 - b
}

// diskRun is the number of consecutive rows that a batch takes from data larger than memory.
const diskRun = 64

func newStepper(r *run) *stepper {
	s := &stepper{run: r, random: rand.NewPCG(r.Seed, 0x61646d6d)}
	source, n := rand.New(s.random), int32(r.sum.Terms())
	s.draw = func(terms []int32) {
		for i := range terms {
			if r.onDisk && i%diskRun != 0 {
				terms[i] = (terms[i-1] + 1) % n
			} else {
				terms[i] = source.Int32N(n)
			}
		}
	}
	s.gradient, s.pull, s.spare = s.vector(r.size), s.vector(r.dualSize), s.vector(max(r.size, r.x1Size))
	return s
}

// vector returns zeros that count towards the method's memory and go into its checkpoints.
func (s *stepper) vector(length int) []float64 {
	v := make([]float64, length)
	s.memory, s.vectors = s.memory+8*length, append(s.vectors, v)
	return v
}

// carry puts numbers into the method's checkpoints.
func (s *stepper) carry(values ...*float64) { s.scalars = append(s.scalars, values...) }

func (s *stepper) newPoint() *point {
	length := s.x1Size + s.size
	for _, b := range s.blocks {
		length += b.storedImages() * (b.dual.to - b.dual.from)
	}
	p := &point{all: s.vector(length)}
	rest := p.all
	take := func(count int) []float64 {
		part := rest[:count]
		rest = rest[count:]
		return part
	}
	p.x1, p.x2 = take(s.x1Size), take(s.size)
	for _, b := range s.blocks {
		im := images{sign: -1, a1: b.x1.of(p.x1), a2: p.x2[:s.weights]}
		if !b.penalty {
			im.sign, im.a1 = 1, take(b.dual.to-b.dual.from)
		}
		if !b.identity {
			im.a2 = take(b.dual.to - b.dual.from)
		}
		p.images = append(p.images, im)
	}
	return p
}

func (b *block) storedImages() int {
	switch {
	case b.identity:
		return 0
	case b.penalty:
		return 1
	}
	return 2
}

// pointAt returns a new point at the iterate.
func (s *stepper) pointAt(it iterate) *point {
	p := s.newPoint()
	copy(p.x1, it.x1)
	copy(p.x2, it.x2)
	s.mapX1(p)
	s.mapX2(p)
	return p
}

func (s *stepper) mapX1(p *point) {
	for j := range s.blocks {
		if b := &s.blocks[j]; !b.penalty {
			b.A1.Apply(p.images[j].a1, b.x1.of(p.x1), s.cols)
		}
	}
}

func (s *stepper) mapX2(p *point) {
	for j := range s.blocks {
		if b := &s.blocks[j]; !b.identity {
			s.image(p.images[j].a2, b, p.x2)
		}
	}
}

// addResidual writes λ + p·r(first's x1, second's x2), where p is factor times each block's β.
func (s *stepper) addResidual(dst, lambda []float64, factor float64, first, second *point) {
	for j := range s.blocks {
		rows, p, im := s.blocks[j].dual, factor*s.beta[j], &first.images[j]
		kernel.Combine3(rows.of(dst), 1, rows.of(lambda), p*im.sign, im.a1, p, second.images[j].a2)
	}
}

// step1 writes next's x1: the linearised step from u, with multiplier λ and penalty factor·β.
// next may be u.
func (s *stepper) step1(next, u *point, lambda []float64, factor float64) {
	for j := range s.blocks {
		b, p, im := &s.blocks[j], factor*s.beta[j], &u.images[j]
		x1, c := b.x1.of(next.x1), s.smoothness[j]+p*s.norm1[j]
		if b.penalty && b.F1 == nil {
			kernel.Combine(x1, 1, im.a2, 1/p, b.dual.of(lambda))
		} else {
			u1, pull, part := b.x1.of(u.x1), b.dual.of(s.pull), s.spare[:len(x1)]
			kernel.Combine3(pull, 1, b.dual.of(lambda), p*im.sign, im.a1, p, im.a2)
			if b.F1 != nil {
				b.F1.Eval(part, u1, s.cols)
				kernel.Combine(x1, 1, u1, -1/c, part)
				u1 = x1
			}
			b.A1.Adjoint(part, pull, s.cols)
			kernel.Combine(x1, 1, u1, -1/c, part)
		}
		if b.H1 != nil {
			b.H1.Prox(x1, x1, s.cols, 1/c)
		}
	}
	s.mapX1(next)
}

// step2 writes next's x2: the step from (next's x1, u's x2) along s.gradient, in the metric as it
// was last set. next may be u.
func (s *stepper) step2(next, u *point, lambda []float64, factor float64) {
	s.addResidual(s.pull, lambda, factor, next, u)
	weights := s.gradient[:s.weights]
	for j := range s.blocks {
		b := &s.blocks[j]
		part := b.dual.of(s.pull)
		if !b.identity {
			b.A2.Adjoint(s.spare[:s.weights], part, s.cols)
			part = s.spare[:s.weights]
		}
		kernel.Axpy(1, part, weights)
	}
	s.metric.step(next.x2, u.x2, s.gradient)
	s.mapX2(next)
	s.steps++
}

// alternate makes a plain ADMM step in place: x1, then x2 with the given curvature, then λ.
func (s *stepper) alternate(x *point, lambda []float64, factor, curvature float64) {
	s.metric.set(curvature, factor)
	s.step1(x, x, lambda, factor)
	s.step2(x, x, lambda, factor)
	s.addResidual(lambda, lambda, factor, x, x)
}

// nextBatch draws a batch and counts its reading.
func (s *stepper) nextBatch() []int32 {
	s.draw(s.terms)
	s.passes += float64(len(s.terms)) / float64(s.sum.Terms())
	return s.terms
}

// takeSnapshot writes the full gradient at x2 and returns the sum's value.
func (s *stepper) takeSnapshot(full, x2 []float64) float64 {
	s.passes++
	return s.sum.Snapshot(full, x2)
}

// reducedGradient sets s.gradient to the variance-reduced estimate at x2.
func (s *stepper) reducedGradient(x2, full []float64) {
	s.sum.Correction(s.gradient, x2, s.nextBatch())
	kernel.Axpy(1, full, s.gradient)
}

// useEveryTerm makes each batch the whole sum, so that there is no noise.
func (s *stepper) useEveryTerm() {
	s.Batch = s.sum.Terms()
	s.draw = func(terms []int32) {
		for i := range terms {
			terms[i] = int32(i)
		}
	}
}
