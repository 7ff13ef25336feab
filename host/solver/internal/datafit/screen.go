package datafit

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// screen bounds the gradient from earlier passes. Along a path, the rows' slopes stay close to the span
// of those that earlier passes saw. Their part in that span has a known gradient, and the rest can
// move an entry by at most its length times the column's, by Cauchy and Schwarz.
type screen struct {
	basis, images []float64 // orthonormal slopes and their gradients, one after another
	count         int
	spent         int       // on single columns since the last pass
	along, rest   []float64 // the present slopes' coordinates in the basis, and what remains
	lengths       []float64 // of the columns
	doubtful      []int32
}

// mostScreenBasis keeps a bound far cheaper than a pass.
const mostScreenBasis = 12

// Screen is Gradient for a model with one output, where only entries of magnitude limit or more need
// be exact. Another may be replaced by a bound on its magnitude, unless it is in the set. Once the
// columns that it has read one by one have cost as much as a pass, it makes one, and is exact.
func (e *Expansion) Screen(gradient []float64, set []int32, limit float64) (exact bool) {
	f, s := e.f, &e.screen
	if slack := s.project(f, e.slopes); s.count > 0 && s.bound(f, gradient, slack, limit) {
		f.Columns.Hold(s.doubtful)
		e.GradientOn(gradient, s.doubtful)
		e.GradientOn(gradient, set)
		return false
	}
	s.learn(f, e.slopes)
	s.combine(gradient)
	return true
}

// project splits the slopes, and returns the length of the rest under the inverse row weights, with
// room for rounding.
func (s *screen) project(f *Linear, slopes []float64) (slack float64) {
	s.along, s.rest = kernel.Sized(s.along, s.count), append(s.rest[:0], slopes...)
	for k := range s.along {
		direction := s.basis[k*len(slopes):][:len(slopes)]
		s.along[k] = kernel.Dot(direction, s.rest)
		kernel.Axpy(-s.along[k], direction, s.rest)
	}
	whole := 0.0
	for i, rest := range s.rest {
		if weight := f.WeightOf(i); weight > 0 {
			slack, whole = slack+rest*rest/weight, whole+slopes[i]*slopes[i]/weight
		}
	}
	return math.Sqrt(slack) + 1e-9*math.Sqrt(whole)
}

// bound writes every entry's bound, and lists those that reach the limit. It reports whether reading those still pays.
func (s *screen) bound(f *Linear, gradient []float64, slack, limit float64) bool {
	for _, square := range f.Sizes.Squares()[len(s.lengths):] {
		s.lengths = append(s.lengths, math.Sqrt(square*float64(f.Count)))
	}
	s.combine(gradient)
	s.doubtful = s.doubtful[:0]
	for j, length := range s.lengths {
		gradient[j] += math.Copysign(slack*length, gradient[j])
		if !(math.Abs(gradient[j]) < limit) {
			s.doubtful = append(s.doubtful, int32(j))
		}
	}
	const readCost, copyCost = 3, 30 // of a column, over its cost in a pass
	s.spent += readCost*len(s.doubtful) + copyCost*f.Columns.Missing(s.doubtful)
	return s.spent < len(gradient)
}

// learn makes a pass for the rest, which then joins the basis.
func (s *screen) learn(f *Linear, slopes []float64) {
	if s.spent = 0; s.count == mostScreenBasis {
		s.count, s.along, s.rest = 0, s.along[:0], append(s.rest[:0], slopes...)
	}
	length := kernel.Norm(s.rest)
	if length == 0 {
		return
	}
	s.basis, s.images = kernel.Sized(s.basis, mostScreenBasis*len(slopes)), kernel.Sized(s.images, mostScreenBasis*f.Size())
	direction := s.basis[s.count*len(slopes):][:len(slopes)]
	kernel.Scale(direction, 1/length, s.rest)
	f.products.SumRows(s.images[s.count*f.Size():][:f.Size()], direction)
	s.count, s.along = s.count+1, append(s.along, length)
}

// combine writes the gradient of the slopes' part in the basis.
func (s *screen) combine(gradient []float64) {
	clear(gradient)
	(&kernel.Dense{Rows: s.count, Cols: len(gradient), Data: s.images}).Accumulate(gradient, s.along, 1, kernel.RowNumbers(s.count))
}
