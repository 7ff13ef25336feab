package datafit

import (
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file replaces the slopes of a loss with one output by those that a Newton model predicts. They meet
// the optimality conditions as well as the model was solved, however inexact its curvatures. As a dual
// point they cost the gap only the square of their error, where the true slopes cost the error itself.

// tangents are the rows' slopes as linear functions of their margins.
type tangents struct {
	base, curvature []float64 // with the rows' shares of the mean
	weighted        []float64 // storage
	// change is what has been added to each row's own slope, or is empty.
	change []float64
}

// TakeTangents remembers the slopes here, and the weighted curvatures by which a model moves them.
func (e *Expansion) TakeTangents(curvature []float64) {
	e.OwnSlopes()
	t := &e.tangents
	t.base, t.curvature = append(t.base[:0], e.slopes...), curvature
	kernel.AxpyMul(-1, curvature, e.z, t.base)
}

// Linearise replaces the slopes after OnSet by the tangents' values, if that costs a dual bound at most
// the limit. Gradients and conjugates are then of those. It returns about that cost.
func (e *Expansion) Linearise(limit float64) (cost float64) {
	// A slope that moves by less than its curvature stays in the conjugate's domain.
	const mostMove = 0.5
	t := &e.tangents
	t.weighted = e.f.Curvature.Weighted(t.weighted, 0)
	moves := t.base // of the margins, that would change the slopes as much
	kernel.AxpyMul(1, t.curvature, e.z, moves)
	kernel.Axpy(-1, e.slopes, moves)
	kernel.BoundedRatio(moves, moves, t.weighted, mostMove)
	if cost = kernel.Dot3(moves, t.weighted, moves) / 2; cost <= limit {
		kernel.AxpyMul(1, moves, t.weighted, e.slopes)
		t.change = kernel.Sized(t.change, len(moves))
		kernel.Mul(t.change, moves, e.f.Curvature.damped(0))
	}
	return cost
}

// OwnSlopes brings back those of the loss.
func (e *Expansion) OwnSlopes() {
	if !e.sloped || len(e.tangents.change) > 0 {
		e.tangents.change = e.tangents.change[:0]
		e.f.sum.evaluateMargins(e.z)
	}
}
