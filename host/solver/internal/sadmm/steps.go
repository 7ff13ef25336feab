package sadmm

import (
	"math/bits"
	"math/rand/v2"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/method"
)

// stepper holds what every first-order method shares: the draws, the parameters and the two
// linearised steps. Nothing in a step allocates. Its arithmetic is that of method.Vector: it asks
// for a vector's entries only to hand them to the data, an operator or a prox.
type stepper struct {
	*engine.Run
	Parameters
	chosen
	precision
	sum    datafit.Datafit // the Fit as the steps read it, exact or rounded
	queue  *kernel.Queue   // nil for short vectors
	metric metric
	random *rand.PCG
	// draw fills a batch with term numbers, drawn with replacement.
	draw func(terms []int32)

	images      []images // one for each block
	pointLength int

	// vectors and scalars are all that a method carries from one epoch to the next, for checkpoints.
	vectors []method.Vector
	scalars []*float64

	terms, foreseen []int32
	gradient        method.Vector // of length x2: the estimate that step2 uses up
	residual        method.Vector // of the length of the dual
	spare           method.Vector // of the length of x1 or of x2, whichever is longer
}

// diskRun is the number of consecutive rows that a batch takes from data larger than memory.
const diskRun = 64

// longVector is the number of weights from which a step's vectors overflow the second cache.
const longVector = 1 << 15

func newStepper(r *engine.Run, p Parameters) *stepper {
	s := &stepper{Run: r, Parameters: p, random: rand.NewPCG(r.Seed, 0x61646d6d)}
	if s.exact = r.Fit; r.Linear != nil {
		s.exact, s.rounded = r.Linear.Stochastic(s.snapshotRoom()), r.Linear.Rounded(s.snapshotRoom())
	}
	if r.Weights >= longVector {
		s.queue = kernel.NewQueue(r.Team, r.Weights)
	}
	s.choosePrecision(nil)
	s.draw = func(terms []int32) { drawTerms(terms, s.random, r.Fit.Terms(), 1) }
	if r.OnDisk() {
		s.draw = s.drawRuns
	}
	s.images, s.pointLength = layOut(r.Instance)
	s.gradient, s.residual, s.spare = s.vector(r.Size), s.vector(r.DualSize), s.vector(max(r.Size, r.X1Size))
	return s
}

// drawTerms fills terms with runs of consecutive numbers below n, each from a random start.
func drawTerms(terms []int32, source *rand.PCG, n, run int) {
	for i := range terms {
		if run > 1 && i%run != 0 {
			terms[i] = (terms[i-1] + 1) % int32(n)
		} else { // Rand.IntN would cost a tenth of a small step, to remove a bias of n/2⁶⁴
			term, _ := bits.Mul64(source.Uint64(), uint64(n))
			terms[i] = int32(term)
		}
	}
}

// drawRuns draws from data on disk. A copy of the generator tells which rows the next batch will read.
func (s *stepper) drawRuns(terms []int32) {
	drawTerms(terms, s.random, s.Fit.Terms(), diskRun)
	later := *s.random
	s.foreseen = kernel.Sized(s.foreseen, len(terms))
	drawTerms(s.foreseen, &later, s.Fit.Terms(), diskRun)
	s.Linear.ReadAhead(s.Linear.OwnRows(s.foreseen))
}

// addResidual writes λ + p·r(first's x1, second's x2), where p is factor times each block's β.
func (s *stepper) addResidual(dst, lambda method.Vector, factor float64, first, second *method.Point) {
	for j := range s.Blocks {
		rows, p, im := s.Blocks[j].Dual, factor*s.beta[j], &s.images[j]
		cut(dst, rows).Combine3(1, cut(lambda, rows), p*im.sign, cut(first.All, im.a1), p, cut(second.All, im.a2))
	}
}

// step1 writes next's x1: the linearised step from u, with multiplier λ and penalty factor·β.
// next may be u.
func (s *stepper) step1(next, u *method.Point, lambda method.Vector, factor float64) {
	for j := range s.Blocks {
		b, p := &s.Blocks[j], factor*s.beta[j]
		x1, c := cut(next.X1, b.X1), s.smoothness[j]+p*s.norm1[j]
		if isPlainPenalty(b) {
			x1.Combine(1, s.a2(u, j), 1/p, cut(lambda, b.Dual))
		} else {
			u1, force, part := cut(u.X1, b.X1), cut(s.residual, b.Dual), s.spare.Slice(0, x1.Len())
			force.Combine3(1, cut(lambda, b.Dual), p*s.images[j].sign, s.a1(u, j), p, s.a2(u, j))
			if b.F1 != nil {
				b.F1.Eval(part.Entries(), u1.Entries(), s.Cols)
				x1.Combine(1, u1, -1/c, part)
				u1 = x1
			}
			b.A1.Adjoint(part.Entries(), force.Entries(), s.Cols)
			x1.Combine(1, u1, -1/c, part)
		}
		if b.H1 != nil {
			s.prox(b.H1, x1, 1/c)
		}
	}
	s.mapX1(next)
}

// isPlainPenalty reports whether the block's step of x1 is exact, and so does not read the old x1.
func isPlainPenalty(b *instance.Block) bool { return b.Penalty && b.F1 == nil }

// readBySteps is the part of u that step1 and step2 read.
func (s *stepper) readBySteps(u *method.Point) method.Vector {
	for j := range s.Blocks {
		if !isPlainPenalty(&s.Blocks[j]) {
			return u.All
		}
	}
	return u.All.Slice(s.X1Size, s.pointLength)
}

// step2 writes next's x2: the step from (next's x1, u's x2) along s.gradient, in the metric as it
// was last set. next may be u.
func (s *stepper) step2(next, u *method.Point, lambda method.Vector, factor float64) {
	weights, adjoint := s.gradient.Slice(0, s.Weights), s.spare.Slice(0, s.Weights)
	for j := range s.Blocks {
		b, p := &s.Blocks[j], factor*s.beta[j]
		if b.Identity {
			weights.Combine3(1, weights, 1, cut(lambda, b.Dual), p*s.images[j].sign, s.a1(next, j))
			weights.Add(p, s.a2(u, j))
			continue
		}
		force := cut(s.residual, b.Dual)
		force.Combine3(1, cut(lambda, b.Dual), p*s.images[j].sign, s.a1(next, j), p, s.a2(u, j))
		b.A2.Adjoint(adjoint.Entries(), force.Entries(), s.Cols)
		weights.Add(1, adjoint)
	}
	s.metric.step(next.X2, u.X2, s.gradient)
	s.mapX2(next)
}

// nextBatch draws a batch and counts its reading.
func (s *stepper) nextBatch() []int32 {
	s.draw(s.terms)
	return s.reading(s.terms)
}

// reading counts the terms as read.
func (s *stepper) reading(terms []int32) []int32 {
	s.Passes += float64(len(terms)) / float64(s.Fit.Terms())
	return terms
}

// takeSnapshot writes the full gradient at x2 and returns the sum's value.
func (s *stepper) takeSnapshot(full, x2 method.Vector) float64 {
	s.Passes++
	return s.sum.Snapshot(full.Entries(), x2.Entries())
}

// reducedGradient sets s.gradient to the variance-reduced estimate at x2.
func (s *stepper) reducedGradient(x2, full method.Vector) {
	s.sum.Correction(s.gradient.Entries(), x2.Entries(), s.nextBatch())
	s.gradient.Add(1, full)
}

// useEveryTerm makes each batch the whole sum, so that there is no noise.
func (s *stepper) useEveryTerm() {
	s.Batch = s.Fit.Terms()
	s.draw = func(terms []int32) {
		for i := range terms {
			terms[i] = int32(i)
		}
	}
}
