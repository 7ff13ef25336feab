package kinks

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// solve is what both methods work on: a point, the loss's multipliers, and a bound on the optimum.
type solve struct {
	*engine.Run
	products *matrix.Products
	current  engine.Verdict
	margins  []float64 // at the current point, with their offsets
	value    float64   // of the loss there
	slopes   []float64 // a multiplier for each margin, without the row weights; nil for zeros
	bound    certify.Bound
}

// evaluate finds the margins and the objective at the current point.
func (s *solve) evaluate() {
	v := &s.current
	s.findMargins()
	s.Passes += 0.5
	v.Measures = s.Measure(v.Point)
	v.Objective = s.value + v.Penalties
}

// findMargins also finds the loss.
func (s *solve) findMargins() {
	f := s.Linear
	s.products.FoldForPass(s.current.Point.X2)
	s.value = s.meanOfRows(func(w *matrix.Worker, from, to int) {
		z := f.Span(s.margins, from, to)
		if s.products.Margins(s.products.Chunk(w, from, to), z, f.All[from:to]); f.Offsets != nil {
			kernel.Axpy(1, f.Span(f.Offsets, from, to), z)
		}
		s.Loss.Eval(w.Value, nil, z, f.Span(f.Targets(), from, to), f.Width)
	})
}

// meanOfRows is the weighted mean of what fill writes to w.Value for each chunk of rows.
func (s *solve) meanOfRows(fill func(w *matrix.Worker, from, to int)) float64 {
	f := s.Linear
	var total [1]float64
	f.Pass(total[:], func(w *matrix.Worker, total []float64, from, to int) {
		fill(w, from, to)
		f.Weigh(w.Value, f.All[from:to])
		total[0] += kernel.Sum(w.Value)
	})
	return total[0] / float64(f.Count)
}

// meanOfMargins is the weighted mean, over the rows, of a term summed over each row's margins.
func (s *solve) meanOfMargins(term func(margin int) float64) float64 {
	width := s.Linear.Width
	return s.meanOfRows(func(w *matrix.Worker, from, to int) {
		clear(w.Value)
		for i := from; i < to; i++ {
			for c := range width {
				w.Value[i-from] += term(i*width + c)
			}
		}
	})
}

// lossAfter is the loss with every margin moved by the shift.
func (s *solve) lossAfter(shift float64) float64 {
	f := s.Linear
	return s.meanOfRows(func(w *matrix.Worker, from, to int) {
		for k, z := range f.Span(s.margins, from, to) {
			w.Z[k] = z + shift
		}
		s.Loss.Eval(w.Value, nil, w.Z, f.Span(f.Targets(), from, to), f.Width)
	})
}

// residualScale is about the size of a residual at the current point.
func (s *solve) residualScale() float64 {
	if s.Loss.Traits().Targets == loss.TwoClasses {
		return 1 // the margin that the hinge asks for
	}
	return cmp.Or(s.value/float64(s.Linear.Width), 1)
}

func (s *solve) converged() bool {
	v := &s.current
	return v.Gap <= s.Goal(v.Objective) && v.Violation <= s.Tol
}

// raiseBound keeps the better of the bound and those before it. A proof is better than any estimate.
func (s *solve) raiseBound(b certify.Bound) {
	if kernel.Finite(b.Lower) && (b.Proven && !s.bound.Proven || b.Proven == s.bound.Proven && b.Lower > s.bound.Lower) {
		s.bound = b
	}
}

// findGap gives the current point its gap from the bound.
func (s *solve) findGap() {
	v := &s.current
	v.Gap, v.Bounded = max(v.Objective-s.bound.Lower, 0)+math.Abs(v.Slack), s.bound.Proven
	// The intercept is rounded as it is saved, which at a corner costs a term of first order.
	shift := rounding / 4 * s.Linear.Moved(v.Point.X2)
	if shift > s.Goal(v.Objective)/1000 {
		v.Gap += max(s.lossAfter(shift), s.lossAfter(-shift), s.value) - s.value
	}
	if s.NearZero(v.Objective) && v.Gap <= shift+rounding*matrix.SumScaledRows(v.Point.X2, s.Linear.Sizes.Magnitudes()) {
		v.Gap = 0 // an objective that is only the rounding of the margins counts as 0
	}
}
