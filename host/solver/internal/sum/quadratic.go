package sum

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// anchor is the last point at which a pass was made. With the whole Gram matrix, a quadratic loss
// follows from it everywhere, so that the solves of a path on many rows read none.
type anchor struct {
	x, gradient []float64
	value       float64
	// skipped is the point of the last Expand if that made no pass, with its value and the product
	// of its gradient with it.
	skipped       []float64
	mean, product float64
}

// GramWork is the cost of the whole Gram matrix, or +Inf where it would not serve for passes.
func (l *Linear) GramWork() float64 {
	height := l.height()
	if !l.loss.Traits().Quadratic || l.tasks != nil || l.IsSignal() || 4*float64(height*height*l.width) > l.Work() {
		return math.Inf(1)
	}
	if len(l.cache.features) == height {
		return 0
	}
	term, _, _ := l.termWork(group{{rows: l.all, features: kernel.RowNumbers(height)}}, float64(height))
	return term * float64(l.count)
}

// ExpandByGram is Expand without a pass, for a finite GramWork. It reports false, and does nothing,
// if the terms that it would add are over the given multiple of their sum.
func (l *Linear) ExpandByGram(gradient, x []float64, cancelling float64) (value float64, ok bool) {
	a, height := &l.anchor, l.height()
	if a.x == nil {
		return 0, false
	}
	if len(l.cache.features) < height {
		l.Dense(Request{Set: l.firstOutput()})
	}
	step, product := make([]float64, len(x)), make([]float64, len(x))
	kernel.Combine(step, 1, x, -1, a.x)
	curvature := l.loss.Traits().Lipschitz
	kernel.Gemm(false, false, height, l.width, height, curvature, l.cache.h, height, step, l.width, 0, product, l.width)
	value = a.value + kernel.Dot(a.gradient, step) + kernel.Dot(product, step)/2
	var moved, size float64
	for i := range x {
		root := math.Sqrt(curvature * max(l.cache.h[i/l.width*(height+1)], 0))
		moved, size = moved+root*math.Abs(step[i]), size+root*math.Abs(x[i])
	}
	if !(a.value+moved*(moved+size)/float64(l.width) < cancelling*value) {
		return 0, false
	}
	kernel.Combine(gradient, 1, a.gradient, 1, product)
	a.skipped, a.mean, a.product = slices.Clone(x), value, kernel.Dot(gradient, x)
	return value, true
}

// drop puts the anchor at a point where a pass has been made.
func (a *anchor) drop(x, gradient []float64, value float64) {
	*a = anchor{x: append(a.x[:0], x...), gradient: append(a.gradient[:0], gradient...), value: value}
}

// findMargins makes the pass that the last Expand skipped, if it did.
func (l *Linear) findMargins() {
	if x := l.anchor.skipped; x != nil {
		l.Expand(make([]float64, len(x)), x)
	}
}

// firstOutput lists the entries of the variable's first column.
func (d *Design) firstOutput() []int32 {
	set := make([]int32, d.height())
	for j := range set {
		set[j] = int32(j * d.width)
	}
	return set
}
