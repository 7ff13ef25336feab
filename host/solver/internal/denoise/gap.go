package denoise

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

const (
	// rounding is the error allowed for in a sum, as a share of its terms' magnitudes.
	rounding = 0x1p-50
	// chunk is the length of a temporary vector that stays in the nearest cache.
	chunk = 1024
)

// residuals shows visit each run of x - y, which it may change.
func (s *signal) residuals(x []float64, visit func(from int, residual []float64)) {
	buffer := make([]float64, min(chunk, len(x)))
	for from := 0; from < len(x); from += chunk {
		residual := buffer[:min(chunk, len(x)-from)]
		kernel.Combine(residual, 1, x[from:], -1, s.y[from:])
		visit(from, residual)
	}
}

func (s *signal) loss(x []float64) (total float64) {
	s.residuals(x, func(from int, residual []float64) {
		if s.weights == nil {
			total += kernel.Dot(residual, residual)
		} else {
			total += kernel.Dot3(residual, s.weights[from:], residual)
		}
	})
	return total / (2 * s.rows)
}

// gap bounds F - F* by weak duality, through the problem's own operators and conjugates, so that it
// rests on nothing that the methods did. It is the sum of each term's gap in Fenchel's inequality.
// Multipliers are first scaled into their domains. A callback has no conjugate, and its prox is trusted.
func (s *signal) gap(v *engine.Verdict) (gap float64, proven bool) {
	it, blocks := v.Point, slices.Concat(s.penalties.Split, s.penalties.Merged)
	gap, proven = v.Penalties, true
	size, largest := v.Objective, kernel.MaxAbs(it.X2)
	for i, b := range blocks {
		h, known := b.H1.(prox.Dual)
		if !known {
			return rounding * math.Abs(v.Objective), false
		}
		dual, argument, gain := b.Dual.Of(it.Dual), it.X2, 1.0
		if s.trend != nil && !b.Identity {
			size += s.trendMagnitude(dual, it.X2)
			argument, gain = b.X1.Of(it.X1), 0
		} else if !b.Identity {
			argument, gain = b.X1.Of(it.X1), s.variations[i].gain()
		}
		if t := h.Shrink(dual, s.Cols); t < 1 {
			kernel.Scale(dual, t, dual)
		}
		conjugate := h.Conjugate(dual, s.Cols)
		gap += conjugate - kernel.Dot(dual, argument)
		size += math.Abs(conjugate) + gain*largest*kernel.SumAbs(dual)
	}
	return max(gap+s.lossGap(it.X2, s.force(it, blocks)), 0) + rounding*size, proven
}

// force is the sum of Aᵀλ over the blocks.
func (s *signal) force(it instance.Iterate, blocks []instance.Penalty) []float64 {
	if len(blocks) == 1 && blocks[0].Identity {
		return blocks[0].Dual.Of(it.Dual)
	}
	s.spare = kernel.Sized(s.spare, s.Size)
	if len(blocks) == 0 {
		clear(s.spare)
	}
	for i, b := range blocks {
		switch dual := b.Dual.Of(it.Dual); {
		case i == 0:
			b.A2.Adjoint(s.spare, dual, s.Cols)
		case b.Identity:
			kernel.Axpy(1, dual, s.spare)
		default:
			part := make([]float64, s.Size)
			b.A2.Adjoint(part, dual, s.Cols)
			kernel.Axpy(1, part, s.spare)
		}
	}
	return s.spare
}

// lossGap is how far the loss plus force·x is above its minimum.
func (s *signal) lossGap(x, force []float64) (total float64) {
	if s.weights == nil {
		s.residuals(x, func(from int, slope []float64) {
			kernel.Axpy(s.rows, force[from:][:len(slope)], slope)
			total += kernel.Dot(slope, slope) / 2
		})
		return total / s.rows
	}
	// A row of weight 0 has no minimum, and a trend has no such row. But clipping to the range of the targets
	// raises no total variation, so some minimiser lies within it.
	least, most := slices.Min(s.y), slices.Max(s.y)
	for i, weight := range s.weights {
		slope := weight*(x[i]-s.y[i]) + s.rows*force[i]
		gap := max(slope*(x[i]-least), slope*(x[i]-most))
		if s.trend != nil {
			gap = math.Inf(1)
		}
		if weight > 0 {
			gap = min(gap, slope*slope/(2*weight))
		}
		total += gap
	}
	return total / s.rows
}
