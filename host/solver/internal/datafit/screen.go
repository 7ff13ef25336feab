package datafit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Screen estimates the whole gradient of a loss with one output after OnSet, for much less than a pass. By
// Cauchy and Schwarz, a change in the rows' slopes or in a column moves their product by at most its length
// times the other's. That bounds the error of two shortcuts:
//
//   - A quantized copy stands in for the data.
//   - Along a path, the slopes stay close to the span of earlier ones, whose gradients are known.
type Screen struct {
	f *Linear
	// Slack bounds the error of each entry of the last estimate. The caller may change it.
	Slack []float64

	basis, images []float64 // orthonormal slopes and their gradients, one after another
	count         int
	along, rest   []float64 // the present slopes' coordinates in the basis, and what remains
	errors        []float64 // the length of each column's in the copy
}

// mostBasis keeps an estimate from the basis far cheaper than a pass.
func (s *Screen) mostBasis() int {
	return min(max(s.f.Stored/(4*(2*s.f.Held+s.f.Features)), 4), 12)
}

// Scan estimates the gradient from the quantized copy, which there must be.
func (s *Screen) Scan(gradient []float64) {
	s.sumRows(gradient, s.f.Point.slopes)
	s.setSlack(0, kernel.Norm(s.f.Point.slopes))
}

// Recall estimates the gradient from the basis alone, and reports false if that is empty.
func (s *Screen) Recall(gradient []float64) bool {
	slopes := s.f.Point.slopes
	s.along, s.rest = kernel.Sized(s.along, s.count), append(s.rest[:0], slopes...)
	for k := range s.along {
		direction := s.basis[k*len(slopes):][:len(slopes)]
		s.along[k] = kernel.Dot(direction, s.rest)
		kernel.Axpy(-s.along[k], direction, s.rest)
	}
	if s.count > 0 {
		s.combine(gradient, s.weighedLength(s.rest))
	}
	return s.count > 0
}

// Learn follows Recall, and estimates the gradient again once what remained of the slopes has joined the
// basis. That takes a scan, or a pass where there is no copy.
func (s *Screen) Learn(gradient []float64) {
	slopes, size := s.f.Point.slopes, len(gradient)
	if s.count == s.mostBasis() {
		s.count, s.along, s.rest = 0, s.along[:0], append(s.rest[:0], slopes...)
	}
	if length := kernel.Norm(s.rest); length != 0 {
		s.basis, s.images = kernel.Sized(s.basis, s.mostBasis()*len(slopes)), kernel.Sized(s.images, s.mostBasis()*size)
		direction := s.basis[s.count*len(slopes):][:len(slopes)]
		kernel.Scale(direction, 1/length, s.rest)
		s.sumRows(s.images[s.count*size:][:size], direction)
		s.count, s.along = s.count+1, append(s.along, length)
	}
	clear(s.rest)
	s.combine(gradient, 0)
}

func (s *Screen) sumRows(sum, slopes []float64) {
	f := s.f
	if f.Quantized() == nil {
		f.products.SumRows(sum, slopes)
		return
	}
	if f.Quantized().SumRows(sum[:f.Features], slopes, f.Team); f.Intercept {
		sum[f.Features] = kernel.Sum(slopes)
	}
	f.products.Unfold(sum, sum, 1)
}

// combine writes the gradient of the slopes' part in the basis, given the weighed length of the rest.
func (s *Screen) combine(gradient []float64, rest float64) {
	const rounding = 1e-9
	slopes := s.f.Point.slopes
	clear(gradient)
	(&kernel.Dense{Rows: s.count, Cols: len(gradient), Data: s.images}).Accumulate(gradient, s.along, 1, kernel.RowNumbers(s.count))
	s.setSlack(rest+rounding*s.weighedLength(slopes), kernel.Norm(slopes)+kernel.Norm(s.rest))
}

// weighedLength is that under the inverse row weights. Slopes are 0 in rows of no weight.
func (s *Screen) weighedLength(slopes []float64) float64 {
	if s.f.Source.Weights == nil {
		return kernel.Norm(slopes)
	}
	total := 0.0
	for i, slope := range slopes {
		if weight := s.f.WeightOf(i); weight > 0 {
			total += slope * slope / weight
		}
	}
	return math.Sqrt(total)
}

// setSlack takes the lengths of the slopes that were left out, and of those that met the copy.
func (s *Screen) setSlack(omitted, scanned float64) {
	f := s.f
	if s.errors == nil {
		if s.errors = make([]float64, f.Size()); f.Quantized() != nil {
			copyErrors(s.errors, f.Design)
		}
	}
	if s.Slack = kernel.Sized(s.Slack, f.Size()); omitted == 0 {
		kernel.Scale(s.Slack, scanned, s.errors)
		return
	}
	kernel.Combine(s.Slack, omitted*math.Sqrt(float64(f.Count)), f.Sizes.Roots(), scanned, s.errors)
}

func copyErrors(dst []float64, d *matrix.Design) {
	for j, length := range d.Quantized().Errors {
		dst[j] = length * math.Abs(d.ScaleOf(j))
	}
}
