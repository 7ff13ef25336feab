package solver

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// updateModel chooses a new working set and Hessian when the old ones no longer serve.
func (n *newton) updateModel() {
	stale := n.set.entries == nil || n.stale()
	switch {
	case n.plan == byCoordinates:
		s := n.survey()
		n.crowded = s.outside > 0
		_, free := n.hessian.(*qp.Columns) // which cost almost nothing to build
		if stale = stale || free && n.crowded && n.admm == nil; !stale && s.outside <= s.inside/2 && n.set.holds(s.moving) {
			return
		}
		var entries []int32
		if entries, n.crowded = s.choose(n.room()); len(entries) == 0 {
			entries = []int32{0}
		}
		n.setEntries(entries)
	case n.set.entries == nil:
		n.setEntries(kernel.RowNumbers(n.size))
	case !stale:
		return
	}
	n.buildHessian()
}

func (n *newton) setEntries(entries []int32) {
	n.set.assign(entries, n.size, n.width())
	if n.admm == nil {
		return
	}
	if n.plan != bySparseFactor {
		n.flat = n.flatten(n.set.entries, n.splitsOwn())
	}
	n.admm.SetOperator(n.flat)
}

// stale reports whether a new Hessian is worth its cost.
func (n *newton) stale() bool {
	if n.quadratic() && n.exact {
		return false
	}
	last := len(n.lengths) - 1
	if n.age >= 3 && n.lengths[last] > 0.03*n.lengths[last-2] && float64(n.age)*n.stepWork() > n.buildWork {
		n.care *= 2 // it converges too slowly
		return true
	}
	return n.outdated()
}

// outdated reports whether the curvature has changed enough to pay for a new Hessian.
func (n *newton) outdated() bool {
	const mostDrift = 0.3
	return !n.quadratic() && (!n.whole || n.drift > mostDrift || n.buildWork < n.stepWork())
}

// solveModel returns the finished minimiser of the model.
func (n *newton) solveModel() iterate {
	point := n.current.point
	m := qp.Model{H: n.hessian, Origin: n.set.gather(point.x2), Gradient: n.set.gather(n.gradient)}
	if n.plan == byCoordinates {
		m.Own = make([]prox.Scalar, len(n.set.entries))
		for at, i := range n.set.entries {
			m.Own[at] = n.ownAt(int(i))
		}
		n.confine(m)
	}
	if n.admm != nil {
		m.Scale = n.yardstick()
	}
	x := make([]float64, len(n.set.entries))
	if n.admm == nil {
		qp.Descend(x, m, n.effort(m))
	} else if !n.admm.Solve(x, m, n.effort(m)) {
		copy(x, m.Origin)
		n.damping = min(100*n.damping, 1)
	}
	trial := iterate{x1: n.spare.x1, x2: n.spare.x2, dual: point.dual}
	clear(trial.x2)
	for at, i := range n.set.entries {
		trial.x2[i] = x[at]
	}
	n.centreIntercept(trial.x2[n.weights:])
	if n.admm != nil && finite(kernel.Sum(x)) {
		n.finishSplit(trial)
	}
	return trial
}

// confine keeps each entry from moving any row's class score further than the model holds. In
// sparse data, a rare column whose rows are all well fitted has almost no curvature, and its wild
// step would make the line search cut everyone's.
func (n *newton) confine(m qp.Model) {
	const mostMove = 2
	_, ok := m.H.(*qp.Columns)
	if !ok || n.steps == 0 || n.Loss.Traits().Targets == loss.Numbers {
		return
	}
	for at, x := range m.Origin {
		reach := mostMove / n.linear.Peak(n.set.entries[at])
		m.Own[at].Lower, m.Own[at].Upper = max(m.Own[at].Lower, x-reach), min(m.Own[at].Upper, x+reach)
	}
}

// effort spends about as much on a model as on the pass and the Hessian around it.
func (n *newton) effort(m qp.Model) qp.Effort {
	size := math.Abs(n.current.objective)
	for i, curvature := range m.H.Diagonal() {
		size += curvature * m.Origin[i] * m.Origin[i]
	}
	e := qp.Effort{Least: 0.01, Most: 1e-4, Work: n.urgency * (n.sum.Work()/float64(2*n.team.Size()) + 2e4), Noise: 1e-31 * size, Stopped: n.stopped, Team: n.team}
	if n.plan == byCoordinates {
		e.Least = 0.04
	}
	if n.exact {
		e.Most = 1e-6
	}
	if n.rough() && n.admm == nil {
		e.Least, e.Most = 0.3, 0.01
	}
	if n.exact && n.quadratic() && !n.rough() {
		e.Most, e.Work = 1e-20, 2*e.Work
		if n.admm == nil {
			e.Least = 1e-3
		}
	}
	if short := n.shortfall(); n.admm == nil && short > 1 {
		e.Least = max(e.Least, min(0.1/(short*short), 0.1)) // the last step need not go far past the goal
	}
	e.Size, e.Struggling = cmp.Or(n.scaleOf(n.current.objective), 1), n.urgency > 8 || n.steps > 30
	if e.Gap = 1e-16 * e.Size; !n.exact || !n.quadratic() {
		e.Gap = max(e.Gap, 1e-6*min(n.length, e.Size)/(n.urgency*n.urgency))
	} else if n.steps < 3 {
		e.Gap = max(e.Gap, 1e-4*n.Tol*e.Size)
	}
	return e
}

// finishSplit gives the trial ADMM's multipliers, and the pattern of its prox outputs.
func (n *newton) finishSplit(trial iterate) {
	own := trial.x2
	if n.splitsOwn() {
		own = n.admm.Terms[len(n.split)].Of(n.admm.Z)
	}
	for i := range trial.x1 {
		trial.x1[i] = 1 // no pattern, for a block whose penalty vanishes
	}
	for _, b := range n.merged {
		copy(b.x1.of(trial.x1), own)
	}
	for _, b := range n.split {
		copy(b.x1.of(trial.x1), b.term.Of(n.admm.Z))
		copy(b.dual.of(trial.dual), b.term.Of(n.admm.Dual))
	}
	n.finish(trial.x2, trial.x1, nil)
}
