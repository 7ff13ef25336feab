package solver

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/host/solver/internal/sum"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// newton is proximal Newton's method: each epoch minimises a quadratic model of the sum under the
// true penalties, and makes one pass to check the step. The gradient is always exact, so a Hessian
// that is sampled, stale or corrected by BFGS changes only the speed. It needs about ten passes.
type newton struct {
	*run
	penalties
	curved sum.Curved
	plan   plan

	current  verdict
	spare    iterate   // storage for the next trial
	retired  iterate   // storage for the next solve's start
	value    float64   // of the sum
	gradient []float64 // of the sum
	pull     []float64 // minus the gradient of the sum and of the split penalties

	set        workingSet
	candidates []candidate // storage for each survey
	crowded    bool        // the set had no room for some entry that wants to move
	copied     bool        // the data's copy by columns is paid for
	narrow     bool        // the last pass read only the set's columns
	hessian    qp.Hessian
	exact      bool // when it was built
	buildWork  float64
	age        int     // steps since it was built
	drift      float64 // how far the margins have gone since, in the loss's own scale
	damping    float64
	care       float64
	admm       *qp.Split   // nil where no penalty is split
	flat       *kernel.CSR // its operator

	lengths []float64 // ΔᵀHΔ of each step
	length  float64   // of the last step, or of a shorter one refused since
	whole   bool      // the last step was taken in full, so the point has its pattern
	urgency float64   // multiplies the work spent on a model
}

const (
	firstDamping, leastDamping = 1e-6, 1e-16
	mostUrgency                = 100
)

// newNewton reports false where the problem's structure or size does not suit the method.
func newNewton(r *run, from iterate, last *newton) (*newton, bool) {
	p, ok := sortPenalties(r.instance)
	n := &newton{run: r, penalties: p, curved: r.sum.(sum.Curved), length: math.Inf(1), damping: firstDamping, care: 1, urgency: 1}
	if !ok || !n.choosePlan() {
		return nil, false
	}
	n.current.point, n.whole = from, true
	if n.linear != nil && n.linear.Robust() && !n.warm {
		n.damping = 1 // most rows start where the loss is straight
	}
	for i := range n.weights {
		own := n.own.at(i)
		if own.Lower > own.Upper {
			n.current.ended = Infeasible
			break
		}
		from.x2[i] = min(max(from.x2[i], own.Lower), own.Upper)
	}
	if len(n.split) > 0 {
		n.admm = n.newSplit(from, n.splitsOwn())
	}
	if !n.inherit(last) {
		n.gradient, n.pull = make([]float64, n.size), make([]float64, n.size)
		n.spare = iterate{x1: make([]float64, n.x1Size), x2: make([]float64, n.size)}
		n.value = n.expand(from.x2)
	}
	n.current.measures = n.measure(from)
	n.judge()
	return n, true
}

func (n *newton) verdict() *verdict { return &n.current }

func (n *newton) defaultPasses() float64 { return 1000 }

func (n *newton) quadratic() bool { return n.linear != nil && n.Loss.Traits().Quadratic }

// advance takes a step, or several while they are cheap beside the whole gradient.
func (n *newton) advance() {
	const mostSteps = 8
	n.updateModel()
	for began, step := n.passes, 1; ; step++ {
		trial := n.solveModel()
		if n.stopped() {
			return
		}
		n.takeStep(trial)
		if n.steps++; n.stopped() {
			return
		}
		if !n.narrow || n.admm != nil || n.crowded || n.passes >= began+1 || step == mostSteps || !(n.shortfall() > 1) {
			break
		}
		if n.stale() {
			n.buildHessian()
		}
	}
	if n.narrow {
		n.passes += 0.5
		n.linear.Complete(n.gradient)
	}
	n.judge()
}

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

// takeStep moves to the trial, or part of the way if the sum curves up more than the model said.
func (n *newton) takeStep(trial iterate) {
	point := n.current.point
	before := n.set.gather(n.gradient)
	step, product := n.set.gather(trial.x2), make([]float64, len(before))
	kernel.Axpy(-1, n.set.gather(point.x2), step)
	slope := kernel.Dot(step, before)
	var length float64
	if columns, ok := n.hessian.(*qp.Columns); ok && n.admm == nil {
		length = columns.Length()
	} else {
		n.hessian.Mul(product, step)
		length = kernel.Dot(step, product)
	}
	measured := n.measure(trial)
	linear := slope + measured.penalties - n.current.penalties
	if !n.improves(linear + length/2) {
		// ADMM has not yet beaten the current point on this model, and goes on in the next epoch.
		n.passes, n.urgency = n.passes+1, min(2*n.urgency, mostUrgency)
		n.length = min(n.length, length)
		return
	}
	// The objective must fall. Where constraints or rounding hide that, the exact minimiser's
	// guarantee stands in: linear is at most -length.
	allowed := -0.99 * linear
	if n.constrained() || length < 100*n.rounding() {
		allowed = max(allowed, 0.9*length)
	}

	const mostTries = 40
	share, change := 1.0, make([]float64, len(before))
	var value float64
	for try := 1; ; try++ {
		value = n.expand(trial.x2)
		kernel.Combine(change, 1, n.set.gather(n.gradient), -1, before)
		bend := value - n.value - share*slope
		if math.Abs(bend) < 1e-9*math.Abs(n.value) { // the values cancel, but the gradients do not
			bend = share * kernel.Dot(step, change) / 2
		}
		if bend <= share*allowed || length < 1e-26*math.Abs(n.value) || try == mostTries || n.stopped() {
			break
		}
		cut := 0.1
		if finite(bend) {
			cut = min(max(share*length/(2*bend), 0.1), 0.6)
		}
		share *= cut
		kernel.Combine(trial.x2, 1-cut, point.x2, cut, trial.x2)
	}
	if n.stopped() {
		return
	}
	if n.whole = share == 1; n.whole {
		n.damping = max(n.damping/5, leastDamping)
	} else {
		n.damping, measured = min(max(n.damping, firstDamping)*max(1/share, 5), 1), n.measure(trial)
	}
	n.current.point, n.spare, n.current.measures, n.value = trial, point, measured, value
	n.lengths, n.length, n.age = append(n.lengths, length), length, n.age+1
	n.drift += share * math.Sqrt(length/math.Abs(value))
	n.learn(step, product, change, share)
}

// improves reports whether a change in the model's value is a step forward. Meeting a constraint
// may cost more than it saves.
func (n *newton) improves(change float64) bool {
	if n.admm == nil {
		return finite(change)
	}
	if n.constrained() {
		n.current.measures = n.measure(n.current.point) // with the new multipliers
	}
	return change <= 2*math.Abs(n.current.slack)+n.rounding() || finite(change) && n.current.violation > n.Tol
}

// learn corrects a dense Hessian that is not exact by the change in the gradient along a step.
func (n *newton) learn(step, product, change []float64, share float64) {
	dense, ok := n.hessian.(*qp.Dense)
	if !ok || n.exact && n.quadratic() || n.outdated() || n.length < 1e-24*math.Abs(n.value) {
		return
	}
	kernel.Scale(change, 1/share, change)
	dense.Learn(step, product, change)
	if n.admm != nil {
		n.admm.HessianChanged()
	}
}
