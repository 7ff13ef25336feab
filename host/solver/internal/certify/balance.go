package certify

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// balanced reports whether the residual on the free entries is only rounding already, as it is on
// the intercept of least squares.
func (d *dualPoint) balanced() bool {
	if !d.Linear.Loss.Traits().Quadratic || !d.onlyIntercepts() {
		return false
	}
	// The intercept's curvature is 1, and its optimum differs from it by less than the targets do.
	residual := d.Residual[d.Weights:]
	further := kernel.Norm(residual) * 2 * math.Sqrt(2*math.Abs(d.Verdict.Objective))
	d.leftover = kernel.Dot(residual, d.x()[d.Weights:]) + further
	return further <= 1e-4*d.goal()
}

func (d *dualPoint) onlyIntercepts() bool {
	return int(d.free[0]) >= d.Weights && d.Linear.Outputs() == d.Linear.Width
}

// shiftSuffices reports whether a step in the intercepts can do without a pass. Bounding its effect on
// the other residuals costs the gap a term of first order, which an l1 penalty has anyway.
func (d *dualPoint) shiftSuffices() bool {
	term := d.Separable[0]
	if len(d.Separable) > 1 || term.Lower != -term.Upper || d.taken != nil || !d.onlyIntercepts() {
		return false
	}
	const spread = 30 // of the rows' curvatures about their mean, with room to spare
	return term.L2 == 0 || spread*kernel.MaxAbs(d.Residual[d.Weights:])*d.termSizes() <= d.goal()
}

// balance changes the multipliers, as a Newton step in the free entries would, so that the residual
// on those vanishes. It returns the change in the rows' slopes, or nil with the reason in a, or nil
// and sets unchanged if none is needed.
func (d *dualPoint) balance(a *Attempt) []float64 {
	if d.onlyIntercepts() {
		return d.balanceWith(a, 0)
	}
	// The loss takes a change at a cost of second order, and a norm at one of first order, so the
	// split terms get a small share. But they may be all that holds a weight that the loss lets run.
	const small, large = 1e-4, 1e6
	change := d.balanceWith(a, small)
	if a.Outcome == Running && d.Split != nil {
		var again Attempt
		if change = d.balanceWith(&again, large); change != nil {
			a.Outcome = Open
		}
		a.Passes += again.Passes
	}
	return change
}

func (d *dualPoint) balanceWith(a *Attempt, share float64) []float64 {
	s := newSystem(d.Point, d.free, share, !d.shiftSuffices())
	if s == nil {
		a.Outcome = Unavailable
		return nil
	}
	defer func() { a.Passes += s.passes }()
	if !d.onlyIntercepts() {
		if a.Outcome, a.Direction = s.checkFlat(); a.Outcome != Open {
			return nil
		}
	}
	if d.Linear.Loss.Traits().Quadratic && d.Split == nil { // whose steps are often exact
		if d.leftover = s.cost(d.Residual, s.solve(d.Residual)); d.leftover <= d.goal()/100 {
			d.unchanged = true
			return nil
		}
	}
	lent := scratch.Get(2 * len(d.x()))
	defer lent.Release()
	step, rest := lent.Data[:len(d.x())], lent.Data[len(d.x()):]
	clear(step)
	copy(rest, d.Residual)
	var change []float64
	for last := math.Inf(1); ; {
		s.addSolution(step, rest)
		copy(rest, d.Residual)
		if d.shiftSuffices() {
			change = d.Linear.Curvature.Shift(rest, step[d.Weights:])
		} else if change = d.shiftByColumns(s, rest, step); change == nil {
			copy(rest, d.Residual)
			change = s.subtractProduct(rest, step)
		}
		if d.leftover = s.cost(rest, step); d.leftover <= d.goal()/100 {
			break
		}
		if !(d.leftover < last/4) {
			return nil // a row that would have to take it has no curvature yet
		}
		last = d.leftover
	}
	if s.runs(step) {
		a.Outcome, a.Direction = Running, s.purify(step)
		return nil
	}
	for j, change := range s.splitChanges(step) {
		kernel.Axpy(1, d.split[j], change)
		d.split[j] = change
	}
	for _, span := range d.taken {
		kernel.Axpy(-1, span.Of(d.Residual), span.Of(rest)) // which the taker has already
	}
	copy(d.separable, rest)
	for _, i := range d.free {
		d.separable[i] = 0
	}
	d.handOver()
	return change
}

// shiftByColumns is subtractProduct without a pass, for a step in a few free entries. Each other entry's
// residual moves away from 0 by the most that its product could be. It returns nil where that might not be
// the worse way, or would keep the gap from closing.
func (d *dualPoint) shiftByColumns(s *system, rest, step []float64) []float64 {
	if s.few == nil || d.Split != nil {
		return nil
	}
	change, size := s.few.Shift(rest, step)
	free, cost, excess := d.free, 0.0, 0.0
	for i, square := range d.Linear.Sizes.Squares()[:d.Weights] {
		if len(free) > 0 && int(free[0]) == i {
			free = free[1:]
			continue
		}
		term, most := &d.Separable[min(i, len(d.Separable)-1)], size*math.Sqrt(square)
		// A conjugate is 0 from -L1 to L1 and rises on each side, if the term allows 0.
		if term.Lower != -term.Upper && (term.Lower > 0 || term.Upper < 0 || most > term.L1+math.Abs(rest[i])) {
			return nil
		}
		before := rest[i]
		if rest[i] += math.Copysign(most, before); math.Abs(rest[i]) <= term.L1 {
			continue
		}
		if lowest, highest := subproblem.Relaxed(*term, d.x()[i]).Domain(); rest[i] < lowest || rest[i] > highest {
			excess = max(excess, most/term.L1) // by which all multipliers must shrink
		} else {
			cost += term.Conjugate(rest[i]) - term.Conjugate(before)
		}
	}
	if !(cost+excess*d.Verdict.Penalties <= d.goal()/4) {
		return nil
	}
	return change
}
