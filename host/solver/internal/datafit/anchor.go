package datafit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// anchor is the last point at which a pass was made. With the whole Gram matrix, a quadratic loss
// follows from it everywhere, so that the solves of a path on many rows read none.
type anchor struct {
	x, gradient []float64
	value       float64
	// skipped is the point of the last expansion if that made no pass, with its value and the
	// product of its gradient with it.
	skipped       []float64
	mean, product float64
}

// gramError is how far the results of ByGram may be from those of a pass. A dual bound must allow for it.
type gramError struct {
	value float64 // at most
	// product is that of the point with the gradient's error, once findMargins has shown it. The margins are rounded
	// anew there, so their slopes are not quite those whose gradient the multipliers balance.
	product float64
}

// drop puts the anchor at a point where a pass has been made.
func (a *anchor) drop(x, gradient []float64, value float64) {
	*a = anchor{x: append(a.x[:0], x...), gradient: append(a.gradient[:0], gradient...), value: value}
}

// GramWork is the cost of the whole Gram matrix, or +Inf where it would not serve for passes.
func (e *Expansion) GramWork() float64 {
	f, height := e.f, e.f.Height()
	if !f.Loss.Traits().Quadratic || f.Tasks != nil || f.IsSignal() || height*height > f.Stored {
		return math.Inf(1)
	}
	if len(f.gram.features) == height && !f.gram.single {
		return 0
	}
	term, _, _ := termWork(f.Design, group{{rows: f.All, features: kernel.RowNumbers(height)}}, float64(height))
	return term * float64(f.Count)
}

// ByGram is Expand without a pass, for a finite GramWork. It reports false, and does nothing, if
// rounding could change the value by more than the given share.
func (e *Expansion) ByGram(gradient, x []float64, share float64) (value float64, ok bool) {
	f, a, height := e.f, &e.anchor, e.f.Height()
	if a.x == nil {
		return 0, false
	}
	if len(f.gram.features) < height || f.gram.single {
		f.gram = f.Hessians.newSampler(Request{}, nil).gramOf(kernel.RowNumbers(height), nil)
	}
	step, product := make([]float64, len(x)), make([]float64, len(x))
	kernel.Combine(step, 1, x, -1, a.x)
	curvature := f.Loss.Traits().Lipschitz
	f.gram.multiply(product, step)
	kernel.Scale(product, curvature, product)
	value = a.value + kernel.Dot(a.gradient, step) + kernel.Dot(product, step)/2
	var moved, size float64
	for i := range x {
		root := math.Sqrt(curvature * max(f.gram.h[i/f.Width*(height+1)], 0))
		moved, size = moved+root*math.Abs(step[i]), size+root*math.Abs(x[i])
	}
	noise := noise64
	if f.Sparse { // whose products are centred afterwards
		noise *= 100
	}
	if noise *= a.value + moved*(moved+size)/float64(f.Width); !(noise < share*value) {
		return 0, false
	}
	e.gramError = gramError{value: noise}
	kernel.Combine(gradient, 1, a.gradient, 1, product)
	a.skipped, a.mean, a.product = slices.Clone(x), value, kernel.Dot(gradient, x)
	return value, true
}

// findMargins makes the pass that the last expansion skipped, if it did.
func (e *Expansion) findMargins() {
	if x := e.anchor.skipped; x != nil {
		gradient, product, noise := make([]float64, len(x)), e.anchor.product, e.gramError.value
		e.expand(gradient, x)
		e.gramError = gramError{value: noise, product: product - kernel.Dot(gradient, x)}
	}
}

// Persist saves or restores the anchor, where the last expansion made no pass. It reports whether it
// has expanded the loss at x again in that way.
func (e *Expansion) Persist(a *state.Archive, gradient, x []float64) bool {
	skipped, from := e.anchor.skipped != nil, e.anchor.x
	if a.Mark("anchor.used", &skipped); !skipped {
		return false
	}
	if a.List("anchor.x", &from); !a.Loading || len(from) != len(x) {
		return false
	}
	e.expand(gradient, from)
	_, ok := e.ByGram(gradient, x, math.Inf(1))
	return ok
}
