package matrix

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Sizes measures a design's columns as the variable sees them, each way once.
type Sizes struct {
	d                                    *Design
	squares, roots, magnitudes, greatest []float64
	largest                              float64
}

// Squares returns each column's mean square.
func (s *Sizes) Squares() []float64 {
	d := s.d
	switch {
	case s.squares != nil:
	case d.IsSignal():
		s.squares = make([]float64, d.Features)
		for i := range s.squares {
			s.squares[i] = d.WeightOf(i) / float64(d.Count)
		}
	default:
		mean, variance := MomentsOf(d, d.x)
		for j, mean := range mean {
			variance[j] = (variance[j] + mean*mean) * d.ScaleOf(j) * d.ScaleOf(j)
		}
		s.squares = variance
	}
	return s.squares
}

// Roots returns each column's root mean square.
func (s *Sizes) Roots() []float64 {
	if s.roots == nil {
		s.roots = slices.Clone(s.Squares())
		for j, square := range s.roots {
			s.roots[j] = math.Sqrt(square)
		}
	}
	return s.roots
}

// Magnitudes bounds the root mean square of each column as passes read it: scaled, but before the
// centre is taken off. Rounding in a product is relative to that.
func (s *Sizes) Magnitudes() []float64 {
	s.magnitudes = slices.Grow(s.magnitudes, len(s.Squares())-len(s.magnitudes))
	for j := len(s.magnitudes); j < len(s.Squares()); j++ {
		size := math.Sqrt(s.squares[j])
		if j < s.d.Features {
			size += math.Abs(s.d.CentreOf(j) * s.d.ScaleOf(j))
		}
		s.magnitudes = append(s.magnitudes, size)
	}
	return s.magnitudes
}

// Largest bounds every column's magnitude, or is +Inf where Magnitudes costs no more.
func (s *Sizes) Largest() float64 {
	if x, ok := s.d.x.(*kernel.CSR); ok && s.squares == nil && s.d.scale == nil && s.d.Peers == nil && s.largest == 0 {
		s.largest = kernel.MaxAbs(x.Value)
	}
	return cmp.Or(s.largest, math.Inf(1))
}

// Peaks bounds each column's largest weighted square.
func (s *Sizes) Peaks() []float64 { return s.peaks(s.d.WeightOf, max(kernel.MaxAbs(s.d.weight), 1)) }

func (s *Sizes) peaks(weightOf func(row int) float64, heaviest float64) []float64 {
	d := s.d
	peaks := make([]float64, d.Height())
	for j := range peaks {
		peaks[j] = heaviest * d.CentreOf(j) * d.CentreOf(j) // for the intercept and unstored zeros
	}
	for i := range d.Held {
		index, values := d.Row(&d.Workers[0], i)
		weight := weightOf(i)
		for k, value := range values {
			j := ColumnAt(index, k)
			if square := weight * (value - d.CentreOf(j)) * (value - d.CentreOf(j)); square > peaks[j] {
				peaks[j] = square
			}
		}
	}
	d.Reduce(peaks) // a sum bounds the largest
	for j := range peaks {
		peaks[j] *= d.ScaleOf(j) * d.ScaleOf(j)
	}
	return peaks
}

// Greatest bounds the largest magnitude in each column, whatever its row's weight.
func (s *Sizes) Greatest() []float64 {
	if s.greatest == nil {
		s.greatest = s.peaks(func(int) float64 { return 1 }, 1)
		for j, square := range s.greatest {
			s.greatest[j] = math.Sqrt(square)
		}
	}
	return s.greatest
}
