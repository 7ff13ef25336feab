package newton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// setGap is about the gap that a bound would show from the set's entries alone, in parts.
type setGap struct {
	// local is each weight times its own excess. scaling is the cost of shrinking the dual point until
	// the worst entry fits its conjugate's domain, which every weight pays.
	local, scaling float64
	// smooth is that of the entries under a ridge, which is of second order in their excess.
	smooth float64
	// oneSided says that some weight's residual must have a sign, and lacks it. No scaling mends that.
	oneSided bool
}

func (it *iteration) gapOnSet() (g setGap) {
	if it.Groups != nil {
		return it.groupGap()
	}
	x, worst, size := it.current.Point.X2, 0.0, 0.0
	for _, i := range it.set.entries {
		term, residual := it.TermOf(int(i)), -it.gradient[i]
		over := max(subproblem.Excess(term, x[i], residual), 0)
		if term.L2 > 0 {
			g.smooth += over * over / (2 * term.L2)
			continue
		}
		least, most := subproblem.Relaxed(term, x[i]).Domain()
		if worst = max(worst, residual-most, least-residual); int(i) < it.Weights {
			size, g.local = size+math.Abs(x[i]), g.local+over*math.Abs(x[i])
			g.oneSided = g.oneSided || least != most && (most == 0 && residual > 0 || least == 0 && residual < 0)
		}
	}
	g.scaling = worst * size
	return g
}

// shortfall is the factor by which the residual on the set must still fall.
func (it *iteration) shortfall() float64 {
	g, goal := it.gapOnSet(), it.Goal(it.current.Objective)
	return 1.1*(g.local/2+g.scaling)/goal + math.Sqrt(2*g.smooth/goal)
}

// wantsRepair reports whether the point is near enough to the optimum, and only its dual point's
// infeasibility keeps a bound from showing that.
func (it *iteration) wantsRepair() bool {
	if it.plan != byCoordinates || it.Linear == nil || it.Split != nil || it.growing || !it.fullStep || it.repairing {
		return false
	}
	g, goal := it.gapOnSet(), it.Goal(it.current.Objective)
	const rounded = 1e3 // times the goal, which the rounding of an exact Hessian may leave
	return 2*(g.local+g.smooth) < goal && (g.oneSided || g.scaling > goal) || g.oneSided && it.Quadratic() && g.local < rounded*goal
}

// repair turns the model into one for a step that makes the dual point feasible. The step only moves
// weights outwards, until each residual is within its conjugate's domain. That is quick even where
// nearly equal columns make the true model slow, and costs the gap only each weight's own excess.
// Where that is too much, the weights stay free.
func (it *iteration) repair(m *subproblem.Model) {
	it.clearOfZero(m)
	if g := it.gapOnSet(); !(2*(g.local+g.smooth) < it.Goal(it.current.Objective)) {
		return
	}
	m.Factors = &subproblem.Factors{} // nearly every entry is on a bound now, which would spoil the cached ones
	for at := range m.Separable {
		x, term := m.Origin[at], &m.Separable[at]
		switch least, most := term.Domain(); {
		case least == most || x <= term.Lower || x >= term.Upper:
		case most == 0, least != 0 && x > 0:
			term.Lower = x
		case least == 0, x < 0:
			term.Upper = x
		}
	}
}

// clearOfZero makes a model take each residual that must have a sign a little further, clear of rounding.
func (it *iteration) clearOfZero(m *subproblem.Model) {
	margin := it.Goal(it.current.Objective) / (4 * kernel.SumAbs(m.Origin))
	for at, term := range m.Separable {
		switch least, most := term.Domain(); {
		case least == most || m.Origin[at] <= term.Lower || m.Origin[at] >= term.Upper:
		case most == 0:
			m.Gradient[at] -= margin
		case least == 0:
			m.Gradient[at] += margin
		}
	}
}
