package backfit

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// This file bounds the gap by strong convexity: it is at most the squared length of a subgradient, over
// twice the least curvature. That is of second order in the subgradient, where a duality gap under an l1 penalty is
// of first order, so it spares a path most of its sweeps.

// subgradient holds one factor's, by code and in the units of the margins, with the interval that each entry may lie in.
type subgradient struct{ entries, low, high, ridge []float64 }

// squaredLength is that of a short subgradient at x, in the inverse of the convexity's quadratic form, or
// +Inf. It takes the loss's gradient, whose sums by slot must be in the descent's.
func (d *descent) squaredLength(c *convexity, x, gradient []float64) float64 {
	ofIntercept := gradient[d.Features]
	total := ofIntercept * ofIntercept / c.total
	for k, j := range d.others {
		least, most := d.terms[j].Slopes(x[j])
		slope := gradient[j] - ofIntercept*c.means[k]
		total += squareOver(min(max(0, slope+least), slope+most), c.least*c.variances[k])
	}
	var s subgradient
	for k := range d.factors {
		f := &d.factors[k]
		sums, curvatures := f.of(d.sums), f.of(c.ofSlots)
		for _, v := range []*[]float64{&s.entries, &s.low, &s.high, &s.ridge} {
			*v = kernel.Sized(*v, len(sums))
			clear(*v)
		}
		size := 0.0
		for j, code := f.from, 1; j < f.to; j, code = j+1, code+1 {
			least, most := d.terms[j].Slopes(x[j])
			slope, scale := sums[code]-ofIntercept*curvatures[code]/c.total, d.scale[j]
			switch {
			case scale > 0:
				s.low[code], s.high[code], s.ridge[code] = slope+least/scale, slope+most/scale, d.terms[j].L2/(scale*scale)
			case least <= 0 && most >= 0: // a constant column, whose effect stays 0
				s.low[code], s.high[code] = math.Inf(-1), math.Inf(1)
			default:
				return math.Inf(1)
			}
			s.entries[code], size = min(max(0, s.low[code]), s.high[code]), size+math.Abs(slope)
		}
		total += s.balance(curvatures, size)
		for code, entry := range s.entries {
			total += squareOver(entry, c.least*curvatures[code])
		}
	}
	return total
}

func squareOver(slope, curvature float64) float64 {
	if slope == 0 {
		return 0
	}
	return slope * slope / curvature
}

// balance makes the entries add up to 0, since the loss has no curvature in the factor's common effect.
// Levels at a kink take what they can, and then the rows without a level, or a ridge. It returns the
// ridge's share of the squared length, or +Inf if more is left than the rounding in terms of the given size.
func (s *subgradient) balance(curvatures []float64, size float64) float64 {
	const rounds, rounding = 4, 0x1p-48
	excess := kernel.Sum(s.entries)
	for round := 0; round < rounds && math.Abs(excess) > rounding*size; round++ {
		room := 0.0
		for code, entry := range s.entries {
			if excess > 0 && entry > s.low[code] || excess < 0 && entry < s.high[code] {
				room += curvatures[code]
			}
		}
		for code := 0; code < len(s.entries) && room > 0; code++ {
			s.entries[code] = min(max(s.entries[code]-excess*curvatures[code]/room, s.low[code]), s.high[code])
		}
		excess = kernel.Sum(s.entries)
	}
	switch ridge := kernel.Sum(s.ridge); {
	case math.Abs(excess) <= rounding*size:
	case curvatures[0] > ridge:
		s.entries[0] = -excess
	case ridge > 0:
		kernel.Axpy(-excess/ridge, s.ridge, s.entries)
		return excess * excess / ridge
	default:
		return math.Inf(1)
	}
	return 0
}

// shareLeft is the least share of its measured curvature that any row now has, up to 1.
func (c *convexity) shareLeft(curvature []float64) float64 {
	share := 1.0
	for i, measured := range c.curvature {
		if !(curvature[i] >= share*measured) {
			share = curvature[i] / measured
		}
	}
	return share
}

// gap is the bound for a subgradient's squared length, where the rows have the given share of their curvature
// left. Unless the loss is quadratic, a curvature falls by at most exp(-r) as its margin moves by r. A minimiser
// then has its margins within r if the objective has risen again by there, and the bound is otherwise +Inf.
func (c *convexity) gap(squaredLength, share float64, quadratic bool) float64 {
	if quadratic {
		return squaredLength / 2
	}
	r := 2 * math.E * math.Sqrt(squaredLength*c.reach) / share
	if !(r < 1) {
		return math.Inf(1)
	}
	return math.Exp(r) * squaredLength / share / 2
}
