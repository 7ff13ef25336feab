package subproblem

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// interior solves a model whose terms are all separable by Mehrotra's interior-point method. It
// takes about twenty factorisations however badly the operator is conditioned, where ADMM can take
// thousands of steps: on a trend filter, or on unscaled columns.
type interior struct {
	*Split
	Model

	x, step, residual []float64
	cg                [4][]float64
	stiff             bool // some row is past safeStiffness
	// By row: A·x - b and its change, the multiplier, and the change that the step makes in that,
	// rise = weight·change + shift.
	image, change, multiplier, rise, weight, shift, curvature []float64
	stiffness                                                 float64

	ridges, equalities []rowTerm
	kinks, bounds      []rowTerm
	// pairs holds two for each kink, then one for each bound.
	pairs []pair
}

// rowTerm is one part of a row's Scalar: value·a²/2, the equality a = value, value·|a|, or the bound
// sign·(a - value) ≥ 0.
type rowTerm struct {
	row         int
	value, sign float64
}

// pair is a slack and its multiplier, whose product goes to 0. A kink's a is the difference of its
// two slacks, and its multiplier half the difference of theirs.
type pair struct {
	slack, dual, dSlack, dDual float64
	// aim is the wanted change in the product.
	aim float64
}

// solveInterior goes on from x, and reports whether every factorisation succeeded.
func solveInterior(s *Split, x []float64, m Model, accuracy Accuracy) bool {
	const mostSteps, mostStalls = 100, 8
	p, size := newInterior(s, x, m), accuracy.Size
	s.factored = false
	factorWork, stepWork := s.work(m)
	// The path must start wide enough to reach the solution, which a flat model puts far away.
	for try := 0; ; try++ {
		if p.start(size); !p.predict() {
			return false
		}
		if p.longest() > 0.05 || try == 12 {
			break
		}
		size *= 30
	}
	left := 1.0 // the share of the first residuals that remains
	least, lastLag, stalled := math.Inf(1), 0.0, 0
	for step := 0; step < mostSteps && !accuracy.Stopped(); step++ {
		gap := p.gapAfter(0)
		*accuracy.Spent += factorWork + 3*stepWork
		// Bounds and equalities start out lagging, by an amount that every step shrinks.
		settled := left < 1e-6
		lag := p.lag(settled)
		distance := max(gap, lag, left*size)
		if stalled++; distance < least/2 || !settled {
			least, stalled = distance, 0
		}
		if lag > max(gap/10, lastLag/4, accuracy.Gap, 1e-20*p.stiffness*accuracy.Size) && p.stiffness < mostStiffness {
			p.stiffness, stalled = min(30*p.stiffness, mostStiffness), 0
		}
		lastLag = lag
		if distance <= accuracy.Gap || stalled > mostStalls {
			break
		}
		if step > 0 && !p.predict() {
			return false
		}
		length := p.correct(gap, lag)
		left *= 1 - length
	}
	p.refresh()
	for row, curvature := range p.curvature {
		p.image[row] += p.multiplier[row] / curvature
	}
	s.project(s.Z, s.Dual, p.image, p.curvature)
	return true
}

func newInterior(s *Split, x []float64, m Model) *interior {
	entries, rows := func() []float64 { return make([]float64, len(x)) }, func() []float64 { return make([]float64, len(s.Z)) }
	p := &interior{
		Split: s, Model: m, x: x, step: entries(), residual: entries(), cg: [4][]float64{entries(), entries(), entries(), entries()},
		image: rows(), change: rows(), multiplier: rows(), rise: rows(), weight: rows(), shift: rows(), curvature: s.curvatures(m, false),
		stiffness: firstStiffness,
	}
	p.sortTerms()
	for _, e := range p.equalities {
		p.multiplier[e.row] = s.Dual[e.row]
	}
	return p
}

// start puts the pairs on the central path's point for x, with a gap of the given size.
func (p *interior) start(gap float64) {
	p.Split.image(p.image, p.x)
	p.pairs = p.pairs[:0]
	mu := gap / float64(2*len(p.kinks)+len(p.bounds)+1)
	for _, k := range p.kinks {
		w := p.image[k.row] * k.value / mu
		root := math.Hypot(1, w)
		near := k.value * (1 + 1/(root+math.Abs(w))) / (1 + root) // value - |multiplier|, without cancelling
		up, down := near, 2*k.value-near
		if w < 0 {
			up, down = down, up
		}
		p.pairs = append(p.pairs, pair{slack: mu / up, dual: up}, pair{slack: mu / down, dual: down})
	}
	for _, w := range p.bounds {
		slack := max(math.Abs(p.image[w.row]-w.value), math.Sqrt(mu/p.curvature[w.row]))
		p.pairs = append(p.pairs, pair{slack: slack, dual: mu / slack})
	}
}

func (p *interior) sortTerms() {
	for _, t := range p.Terms {
		for r := range t.Rows {
			s, row := t.Scalars.At(r), t.from+r
			if s.Lower == s.Upper {
				p.equalities = append(p.equalities, rowTerm{row: row, value: s.Lower})
				continue
			}
			if s.L2 > 0 {
				p.ridges = append(p.ridges, rowTerm{row: row, value: s.L2})
			}
			if s.L1 > 0 {
				p.kinks = append(p.kinks, rowTerm{row: row, value: s.L1})
			}
			if !math.IsInf(s.Lower, 0) {
				p.bounds = append(p.bounds, rowTerm{row, s.Lower, 1})
			}
			if !math.IsInf(s.Upper, 0) {
				p.bounds = append(p.bounds, rowTerm{row, s.Upper, -1})
			}
		}
	}
}

// refresh works out each row's multiplier. An equality's multiplier is kept from step
// to step; the others follow from their parts.
func (p *interior) refresh() {
	for _, terms := range [][]rowTerm{p.ridges, p.kinks, p.bounds} {
		for _, t := range terms {
			p.multiplier[t.row] = 0
		}
	}
	for _, r := range p.ridges {
		p.multiplier[r.row] += r.value * p.image[r.row]
	}
	for i, k := range p.kinks {
		p.multiplier[k.row] += (p.pairs[2*i+1].dual - p.pairs[2*i].dual) / 2
	}
	for i, w := range p.bounds {
		p.multiplier[w.row] -= w.sign * p.pairs[2*len(p.kinks)+i].dual
	}
}

// predict finds the step that aims at a gap of 0.
func (p *interior) predict() bool {
	p.refresh()
	kernel.Combine(p.step, 1, p.x, -1, p.Origin)
	p.H.Mul(p.residual, p.step)
	kernel.Axpy(1, p.Gradient, p.residual)

	for i := range p.pairs {
		p.pairs[i].aim = -p.pairs[i].slack * p.pairs[i].dual
	}
	p.linearize()
	p.stiff = false
	for row, weight := range p.weight {
		curvature := p.curvature[row]
		p.change[row], p.stiff = min(weight, mostFactored*curvature), p.stiff || weight > safeStiffness*curvature
	}
	if !p.H.(hessian.Factorable).Factor(p.a, p.change) {
		return false
	}
	p.direct()
	return true
}

// correct turns the predicted step back towards the path, takes it, and returns its length.
func (p *interior) correct(gap, lag float64) float64 {
	if gap > 0 {
		// The gap must not outrun the rows that their limit holds back, or the pairs would jam.
		target := max(math.Pow(p.gapAfter(p.longest())/gap, 3)*gap, min(lag/10, gap)) / float64(len(p.pairs))
		for i := range p.pairs {
			q := &p.pairs[i]
			q.aim += target - q.dSlack*q.dDual
		}
		p.linearize()
		p.direct()
	}
	length := min(1, 0.995*p.longest())
	kernel.Axpy(length, p.step, p.x)
	kernel.Axpy(length, p.change, p.image) // computed afresh, its rounding would unsettle the stiff rows
	for i := range p.pairs {
		q := &p.pairs[i]
		q.slack, q.dual = q.slack+length*q.dSlack, q.dual+length*q.dDual
	}
	for _, e := range p.equalities {
		p.multiplier[e.row] += length * p.rise[e.row]
	}
	return length
}

// longest is the length, up to a little over 1, at which the step first makes a pair's part 0.
func (p *interior) longest() float64 {
	length := 1.01
	for i := range p.pairs {
		q := &p.pairs[i]
		if q.slack+length*q.dSlack < 0 {
			length = -q.slack / q.dSlack
		}
		if q.dual+length*q.dDual < 0 {
			length = -q.dual / q.dDual
		}
	}
	return length
}

// lag is what it would cost to make the kinks' images agree with their slacks, or those of all the
// terms with their slacks and equalities.
func (p *interior) lag(all bool) float64 {
	lag := 0.0
	for i, k := range p.kinks {
		lag += k.value * math.Abs(p.image[k.row]-p.pairs[2*i].slack+p.pairs[2*i+1].slack)
	}
	if !all {
		return lag
	}
	for i, w := range p.bounds {
		q := &p.pairs[2*len(p.kinks)+i]
		lag += q.dual * math.Abs(w.sign*(p.image[w.row]-w.value)-q.slack)
	}
	for _, e := range p.equalities {
		lag += math.Abs(p.multiplier[e.row] * (p.image[e.row] - e.value))
	}
	return lag
}

// gapAfter sums the pairs' products after a step of the given length.
func (p *interior) gapAfter(length float64) float64 {
	gap := 0.0
	for i := range p.pairs {
		q := &p.pairs[i]
		gap += (q.slack + length*q.dSlack) * (q.dual + length*q.dDual)
	}
	return gap
}
