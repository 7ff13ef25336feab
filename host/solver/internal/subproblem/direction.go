package subproblem

import (
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file finds the interior-point method's direction: the pairs are eliminated row by row, which
// leaves a system like ADMM's.

// RowSolver is a Factorable that takes the rows' shifts apart from the right-hand side. Where the Hessian
// is next to nothing, as in a linear program, their sum would lose the multipliers of the equalities.
type RowSolver interface {
	// SolveRows turns step into the Δ with HΔ + Aᵀ·rise = step, where change is AΔ and rise is weight·change + shift.
	SolveRows(step, change, rise, weight, shift []float64)
}

// limit is the most weight that a part of the row may have.
func (p *interior) limit(row int) float64 { return p.stiffness * p.curvature[row] }

// kinkLine gives the change in kink i's multiplier as weight·(change in a + offset).
func (p *interior) kinkLine(i int) (weight, offset float64) {
	row, up, down := p.kinks[i].row, &p.pairs[2*i], &p.pairs[2*i+1]
	weight = 1 / (up.slack/up.dual + down.slack/down.dual + 1/p.limit(row))
	return weight, p.image[row] - up.slack + down.slack - up.aim/up.dual + down.aim/down.dual
}

// boundLine gives the change in bound i's multiplier as -weight·(sign·change in a + offset).
func (p *interior) boundLine(i int) (weight, offset float64) {
	w, q := p.bounds[i], &p.pairs[2*len(p.kinks)+i]
	return 1 / (q.slack/q.dual + 1/p.limit(w.row)), w.sign*(p.image[w.row]-w.value) - q.slack - q.aim/q.dual
}

// linearize eliminates the pairs, for their present aims, into each row's weight and shift.
func (p *interior) linearize() {
	clear(p.weight)
	clear(p.shift)
	for _, r := range p.ridges {
		p.weight[r.row] += r.value
	}
	for _, e := range p.equalities {
		p.weight[e.row] = p.limit(e.row)
		p.shift[e.row] = p.weight[e.row] * (p.image[e.row] - e.value)
	}
	for i, k := range p.kinks {
		weight, offset := p.kinkLine(i)
		p.weight[k.row] += weight
		p.shift[k.row] += weight * offset
	}
	for i, w := range p.bounds {
		weight, offset := p.boundLine(i)
		p.weight[w.row] += weight
		p.shift[w.row] += w.sign * weight * offset
	}
}

// solveSystem replaces p.step by the solution of the factored system. Stiff rows round the
// Hessian's flattest directions out of the factor, which then only preconditions conjugate gradients.
func (p *interior) solveSystem() {
	h := p.H.(hessian.Factorable)
	if !p.stiff {
		h.Solve(p.step)
		return
	}
	residual, guess, direction, product := p.cg[0], p.cg[1], p.cg[2], p.cg[3]
	copy(residual, p.step)
	clear(p.step)
	clear(direction)
	first, last := 0.0, 1.0
	for step := range 60 {
		copy(guess, residual)
		h.Solve(guess)
		size := kernel.Dot(guess, residual)
		if first = max(first, size); !(size > 1e-12*first) && step > 0 {
			return
		}
		kernel.Combine(direction, 1, guess, size/last, direction)
		p.a.Multiply(p.change, direction, 1)
		kernel.Mul(p.change, p.change, p.weight)
		p.transposed.Multiply(guess, p.change, 1)
		h.Mul(product, direction)
		kernel.Axpy(1, guess, product)
		length := size / kernel.Dot(direction, product)
		if !(length > 0) {
			return
		}
		kernel.Axpy(length, direction, p.step)
		kernel.Axpy(-length, product, residual)
		last = size
	}
}

// direct solves for the step in x, and from it finds the pairs' steps.
func (p *interior) direct() {
	if h, ok := p.H.(RowSolver); ok {
		p.transposed.Multiply(p.step, p.multiplier, 1)
		kernel.Combine(p.step, -1, p.step, -1, p.residual)
		h.SolveRows(p.step, p.change, p.rise, p.weight, p.shift)
	} else {
		kernel.Combine(p.change, 1, p.multiplier, 1, p.shift)
		p.transposed.Multiply(p.step, p.change, 1)
		kernel.Combine(p.step, -1, p.step, -1, p.residual)
		p.solveSystem()
		p.a.Multiply(p.change, p.step, 1)
		for _, e := range p.equalities {
			p.rise[e.row] = p.weight[e.row]*p.change[e.row] + p.shift[e.row]
		}
	}
	for i, k := range p.kinks {
		weight, offset := p.kinkLine(i)
		by := weight * (p.change[k.row] + offset)
		p.pairs[2*i].follow(-by)
		p.pairs[2*i+1].follow(by)
	}
	for i, w := range p.bounds {
		weight, offset := p.boundLine(i)
		p.pairs[2*len(p.kinks)+i].follow(-weight * (w.sign*p.change[w.row] + offset))
	}
}

func (q *pair) follow(dDual float64) { q.dDual, q.dSlack = dDual, (q.aim-q.slack*dDual)/q.dual }
