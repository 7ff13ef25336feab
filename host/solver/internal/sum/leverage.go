package sum

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// leverage gives each margin its odds: its leverage per unit of curvature. Finding them costs a
// pass, so with one output they serve later samples too, while those cover every column.
type leverage struct {
	diagonal []float64 // of the Hessian in the stored columns, before scaling and centring
	inverse  []float64 // of that on the set's entries, and 0 elsewhere
	odds     []float64 // by row, with one output
	known    bool      // odds is filled in
}

// findLeverage makes half a pass over the squared entries for the Hessian's diagonal.
func (s *sampler) findLeverage(groups []group) {
	width := s.outputs()
	weights := s.features * width
	diagonal, inverse := make([]float64, weights+width), make([]float64, weights+width)
	s.pass(diagonal, func(w *worker, diagonal []float64, from, to int) {
		own := w.slope[:(to-from)*width]
		s.ownCurvature(own, from, to)
		s.squared(w, from, to).Accumulate(diagonal[:weights], own, width, s.all[:to-from])
		addRows(diagonal[weights:], own)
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
	s.leverage = leverage{diagonal: diagonal, inverse: inverse, odds: s.leverage.odds}
	if width == 1 {
		s.leverage.odds = kernel.Sized(s.leverage.odds, s.n)
	}
}

// oddsOf returns the odds of a chunk of rows. They may lie in w.z.
func (s *sampler) oddsOf(w *worker, from, to int) []float64 {
	l, width := &s.leverage, s.outputs()
	odds := w.z[:(to-from)*width]
	if l.odds != nil {
		if odds = l.odds[from:to]; l.known {
			return odds
		}
	}
	weights := s.features * width
	s.squared(w, from, to).Margins(odds, l.inverse[:weights], width, s.all[:to-from])
	for c, intercept := range l.inverse[weights:] {
		for i := c; i < len(odds) && intercept != 0; i += width {
			odds[i] += intercept
		}
	}
	return odds
}

// totalLeverage adds up the old odds under the present curvature.
func (s *sampler) totalLeverage() float64 {
	var total [1]float64
	s.leverage.odds = kernel.Sized(s.leverage.odds, s.n)
	s.pass(total[:], func(w *worker, total []float64, from, to int) {
		s.ownCurvature(w.slope, from, to)
		total[0] += kernel.Dot(s.oddsOf(w, from, to), w.slope)
	})
	s.leverage.known = true
	return total[0]
}

// covers reports whether the sample finds the listed entries of the diagonal in about the
// proportions that its odds were made for.
func (s *sampler) covers(features []int32) bool {
	const mostFall, mostRise = 5, 20 // a column whose share falls is short of terms
	t, found := s.drawn[0], make([]float64, s.features+1)
	s.divide(len(t.rows), found, func(w *worker, found []float64, from, to int) {
		for k := from; k < to; k++ {
			index, values := s.rowOf(w, int(t.rows[k]))
			for at, value := range values {
				found[columnAt(index, at)] += t.weights[k] * value * value
			}
			found[s.features] += t.weights[k]
		}
	})
	var changes []float64
	for _, j := range features {
		if before := s.leverage.diagonal[j]; before > 0 || found[j] > 0 {
			changes = append(changes, found[j]/before)
		}
	}
	if slices.Sort(changes); len(changes) == 0 {
		return false
	}
	typical := changes[len(changes)/2]
	return mostFall*changes[0] > typical && changes[len(changes)-1] < mostRise*typical
}

// ownCurvature writes the weighted diagonal of each row's Hessian.
func (s *sampler) ownCurvature(dst []float64, from, to int) {
	if s.curve == nil {
		for i := range dst {
			dst[i] = 1
		}
	} else {
		c := s.span(s.curve, from, to)
		copy(dst, c)
		if s.coupled {
			kernel.Mul(dst, c, c)
			kernel.Combine(dst, 1, c, -1, dst)
		}
	}
	s.weigh(dst, s.all[from:to])
}

// squared returns a chunk of rows with every entry squared, numbered from 0.
func (d *Design) squared(w *worker, from, to int) kernel.Matrix {
	if x, ok := d.x.(*kernel.CSR); ok {
		first, last := x.Start[from], x.Start[to]
		chunk := &w.sparseChunk
		*chunk = kernel.CSR{
			Rows: to - from, Cols: x.Cols, Index: x.Index[first:last],
			Start: kernel.Sized(chunk.Start, to-from+1), Value: kernel.Sized(chunk.Value, last-first),
		}
		for i := range chunk.Start {
			chunk.Start[i] = x.Start[from+i] - first
		}
		kernel.Mul(chunk.Value, x.Value[first:last], x.Value[first:last])
		return d.inOrder(w, chunk, from, to)
	}
	chunk := &w.denseChunk
	*chunk = kernel.Dense{Rows: to - from, Cols: d.features, Data: kernel.Sized(chunk.Data, (to-from)*d.features)}
	if x, ok := d.x.(*kernel.Dense); ok {
		values := x.Data[from*x.Cols : to*x.Cols]
		kernel.Mul(chunk.Data, values, values)
		return chunk
	}
	for i := from; i < to; i++ {
		_, values := d.rowOf(w, i)
		kernel.Mul(chunk.Data[(i-from)*d.features:][:d.features], values, values)
	}
	return chunk
}
