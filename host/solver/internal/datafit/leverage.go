package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// leverage gives each margin its odds: its leverage per unit of curvature. Finding them costs a
// pass, so with one output they serve later samples too, while those cover every column.
type leverage struct {
	diagonal []float64 // of the Hessian in the stored columns, before scaling
	inverse  []float64 // of that on the set's entries, and 0 elsewhere
	odds     []float64 // by row, with one output
	known    bool      // odds is filled in
}

// findLeverage makes half a pass over the squared entries for the Hessian's diagonal.
func (s drawer) findLeverage(groups []group) {
	width := s.outputs()
	weights := s.Features * width
	diagonal, inverse := make([]float64, weights+width), make([]float64, weights+width)
	s.Pass(diagonal, func(w *matrix.Worker, diagonal []float64, from, to int) {
		own := w.Slope[:(to-from)*width]
		s.ownCurvature(own, from, to)
		s.h.f.products.Squared(w, from, to).Accumulate(diagonal[:weights], own, width, s.All[:to-from])
		matrix.AddRows(diagonal[weights:], own)
	})
	for _, g := range groups {
		for _, p := range g {
			for _, j := range p.features {
				if at := int(j)*width + p.output; diagonal[at] > 0 {
					inverse[at] = 1 / diagonal[at]
				}
			}
		}
	}
	s.h.leverage = leverage{diagonal: diagonal, inverse: inverse, odds: s.h.leverage.odds}
	if width == 1 {
		s.h.leverage.odds = kernel.Sized(s.h.leverage.odds, s.Held)
	}
}

// assumeEvenRows gives every row the same odds. That spares two passes over dense data, which seldom
// have rare columns, and the sample is checked for those.
func (s drawer) assumeEvenRows() {
	l := leverage{make([]float64, s.Features+1), make([]float64, s.Features+1), slices.Repeat([]float64{1}, s.Held), true}
	for j, square := range s.Sizes.Squares() {
		if square > 0 {
			l.diagonal[j] = float64(s.Count) * square / (s.ScaleOf(j) * s.ScaleOf(j))
		}
	}
	l.inverse[s.Features] = 1
	s.h.leverage = l
}

// oddsOf returns the odds of a chunk of rows. They may lie in w.Z.
func (s drawer) oddsOf(w *matrix.Worker, from, to int) []float64 {
	l, width := &s.h.leverage, s.outputs()
	odds := w.Z[:(to-from)*width]
	if l.odds != nil {
		if odds = l.odds[from:to]; l.known {
			return odds
		}
	}
	weights := s.Features * width
	s.h.f.products.Squared(w, from, to).Margins(odds, l.inverse[:weights], width, s.All[:to-from])
	for c, intercept := range l.inverse[weights:] {
		for i := c; i < len(odds) && intercept != 0; i += width {
			odds[i] += intercept
		}
	}
	return odds
}

// totalLeverage adds up the old odds under the present curvature.
func (s drawer) totalLeverage() float64 {
	var total [1]float64
	s.h.leverage.odds = kernel.Sized(s.h.leverage.odds, s.Held)
	s.Pass(total[:], func(w *matrix.Worker, total []float64, from, to int) {
		s.ownCurvature(w.Slope, from, to)
		total[0] += kernel.Dot(s.oddsOf(w, from, to), w.Slope)
	})
	s.h.leverage.known = true
	return total[0]
}

// covers reports whether the sample finds the listed entries of the diagonal in about the
// proportions that its odds were made for.
func (s drawer) covers(features []int32) bool {
	const mostFall, mostRise = 5, 20 // a column whose share falls is short of terms
	t, found := s.drawn[0], make([]float64, s.Features+1)
	s.Divide(len(t.rows), found, func(w *matrix.Worker, found []float64, from, to int) {
		found[s.Features] = kernel.Sum(t.weights[from:to])
		if x, dense := s.Rows().(kernel.DenseMatrix); dense {
			x.Deviations(make([]float64, s.Features), found, s.Centres(), t.weights[from:to], t.rows[from:to])
			return
		}
		for k := from; k < to; k++ {
			index, values := s.Row(w, int(t.rows[k]))
			for at, value := range values {
				found[matrix.ColumnAt(index, at)] += t.weights[k] * value * value
			}
		}
	})
	var changes []float64
	for _, j := range features {
		if before := s.h.leverage.diagonal[j]; before > 0 || found[j] > 0 {
			changes = append(changes, found[j]/before)
		}
	}
	if slices.Sort(changes); len(changes) == 0 {
		return false
	}
	typical := changes[len(changes)/2]
	return mostFall*changes[0] > typical && changes[len(changes)-1] < mostRise*typical
}
