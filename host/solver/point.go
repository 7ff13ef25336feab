package solver

import (
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// enter turns a caller's start into an iterate. Parts that do not fit the problem start afresh.
func (r *run) enter(start *Point, last *newton) iterate {
	it := r.recycle(last)
	r.warm = start != nil && len(start.Weights) == r.weights
	if !r.warm {
		return it
	}
	copy(it.x2, start.Weights)
	copy(it.x2[r.weights:], start.Intercept)
	if r.linear != nil {
		r.linear.MoveIntercept(it.x2[r.weights:], start.Weights, 1)
	}
	for i := range r.blocks {
		if b := &r.blocks[i]; b.penalty {
			r.image(b.x1.of(it.x1), b, it.x2)
		}
	}
	if len(start.X1) == r.x1Size-r.added {
		copy(it.x1, start.X1)
	}
	if len(start.Dual) == r.dualSize-r.added {
		copy(it.dual, start.Dual)
	}
	return it
}

// leave shows an iterate as a caller's point, which shares its memory.
func (r *run) leave(it iterate) Point {
	p := Point{
		Weights:   it.x2[:r.weights],
		Intercept: make([]float64, r.cols),
		X1:        it.x1[:r.x1Size-r.added],
		Dual:      it.dual[:r.dualSize-r.added],
	}
	if r.size > r.weights {
		copy(p.Intercept, it.x2[r.weights:])
		r.linear.MoveIntercept(p.Intercept, p.Weights, -1)
		r.centreIntercept(p.Intercept)
	}
	if r.lift != nil {
		return r.lower(p)
	}
	return p
}

// centreIntercept removes the shift common to all classes, which softmax cannot see.
func (in *instance) centreIntercept(intercept []float64) {
	if len(intercept) == 0 || in.Loss.Traits().Coupling != loss.Simplex {
		return
	}
	mean := kernel.Sum(intercept) / float64(len(intercept))
	for c := range intercept {
		intercept[c] -= mean
	}
}
