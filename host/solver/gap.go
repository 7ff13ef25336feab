package solver

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// judge works out the gap at the current point: by a dual bound where there is one, and by an
// estimate where there is none or rounding keeps it from closing.
func (n *newton) judge() {
	v := &n.current
	v.objective = n.value + v.penalties
	if b := n.selector(); b != nil {
		n.balanceUnselected(b)
	}
	copy(n.pull, n.gradient)
	for _, b := range n.split {
		b.entries.Accumulate(n.pull[:n.weights], b.dual.of(v.point.dual), n.cols, kernel.RowNumbers(b.entries.Rows))
	}
	kernel.Scale(n.pull, -1, n.pull)
	n.shareDual(v.point, n.pull)

	previous, goal := v.gap, n.goal(v.objective)
	b := n.findBound(goal)
	v.gap, v.bounded = v.objective-b.lower, true
	if !(v.gap <= goal) {
		caution := 10.0
		if b.exists {
			caution = 1000
		}
		estimate := caution * n.estimate()
		if estimate > goal && finite(b.forecast) {
			estimate = max(b.forecast, min(estimate/caution, math.Abs(v.objective)))
		}
		if estimate < v.gap {
			v.gap, v.bounded = estimate, false
		}
	}
	v.gap = max(v.gap, 0) + math.Abs(v.slack)
	if !n.whole {
		v.gap, v.bounded = max(v.gap, 2*goal), false
	}
	if n.steps > 3 && v.gap > previous/2 && n.drift < 0.1 {
		n.urgency = min(1.5*n.urgency, mostUrgency)
	}
}

// estimate adds up what each optimality condition that fails could cost: the split penalties'
// complementarity, and each entry's unbalanced pull over a move as long as the weights themselves.
func (n *newton) estimate() float64 {
	if n.steps == 0 {
		return math.Inf(1)
	}
	point, total := n.current.point, n.length/10
	for _, b := range n.split {
		x1, z, dual := b.x1.of(point.x1), b.term.Of(n.admm.Z), b.dual.of(point.dual)
		apart := make([]float64, len(z))
		kernel.Combine(apart, 1, x1, -1, z)
		total += math.Abs(b.H1.Value(x1, n.cols) - b.H1.Value(z, n.cols) - kernel.Dot(dual, apart))
	}
	diagonal, radius := n.yardstick(), math.Abs(n.current.objective)
	for at, i := range n.set.entries {
		radius += diagonal[at] * point.x2[i] * point.x2[i]
	}
	unbalanced := 0.0
	for at, i := range n.set.entries {
		over := max(excess(n.ownAt(int(i)), point.x2[i], n.pull[i]), 0)
		unbalanced += over * over / diagonal[at]
	}
	rounding := 1e-30 * float64(len(diagonal)) * radius
	total += math.Sqrt(max(unbalanced-rounding, 0) * radius)
	if total <= n.goal(n.current.objective) && n.plan == byCoordinates && n.survey().outside > 0 {
		return math.Inf(1)
	}
	return total
}

// yardstick gives each entry of the set a curvature, by which pulls and moves are compared. It is
// the Hessian's diagonal, unless split penalties can hold entries that have none of their own.
func (n *newton) yardstick() []float64 {
	diagonal := n.hessian.Diagonal()
	if n.admm == nil || n.linear == nil {
		return diagonal
	}
	squares := n.set.gather(n.stiffness())
	kernel.Scale(squares, kernel.Sum(diagonal)/kernel.Sum(squares), squares)
	return squares
}

// rounding is the noise in the objective. A penalty on differences of large weights has much more
// than its own size suggests.
func (n *newton) rounding() float64 {
	point, size := n.current.point, 10*math.Abs(n.current.objective)
	for _, b := range n.split {
		size += kernel.SumAbs(b.dual.of(point.dual)) * kernel.MaxAbs(b.entries.Value) * kernel.MaxAbs(point.x2[:n.weights])
	}
	return 1e-15 * size
}
