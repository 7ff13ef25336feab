package spline

import (
	"math"
	"slices"
)

// knot is an entry where the line may bend, or one of its ends.
type knot struct {
	at int
	// multiplier is the bound there, with the sign that the bend must have. It is 0 at the ends.
	multiplier float64
	sums       sums // up to the next knot
	// value is the line's, less Y[0]. bend is the change of slope times the multiplier, when that last was not negative.
	value, bend float64
	// ratio is the elimination's, and newBend and share are dropReversed's.
	ratio, newBend, share float64
}

// polyline is a trend's current answer.
type polyline struct {
	*Trend
	knots, spare []knot
}

// span is the time from knot k to the next.
func (p *polyline) span(k int) float64 { return p.Times[p.knots[k+1].at] - p.Times[p.knots[k].at] }

func (p *polyline) slope(k int) float64 { return (p.knots[k+1].value - p.knots[k].value) / p.span(k) }

// fit finds the best line, and drops knots until each bends the way that it should.
func (p *polyline) fit() {
	for p.solve(); p.dropReversed(); {
		p.solve()
	}
}

// solve sets the values as if each bend had its knot's sign, by elimination in the tridiagonal normal equations.
func (p *polyline) solve() {
	knots, last := p.knots, len(p.knots)-1
	var diagonal, right float64 // what the segments before add to a knot's equation
	for k := range last {
		s, inverse := knots[k].sums, 1/p.span(k)
		far, farY := s.wuu*inverse*inverse, s.wuy*inverse
		cross, pull := s.wu*inverse-far, (knots[k+1].multiplier-knots[k].multiplier)*inverse
		pivot := 1 / (diagonal + s.w - 2*cross - far)
		knots[k].value, knots[k].ratio = (right+s.wy-farY-pull)*pivot, cross*pivot
		diagonal, right = far-cross*knots[k].ratio, farY+pull-cross*knots[k].value
	}
	knots[last].value = (right + knots[last].sums.wy) / (diagonal + knots[last].sums.w)
	for k := last - 1; k >= 0; k-- {
		knots[k].value -= knots[k].ratio * knots[k+1].value
	}
}

// dropReversed reports whether any bend had the wrong sign. On the way from the last proper line to this one, some bend
// would vanish first, and the textbook drops only that knot. A knot hardly acts on those far away, so here every
// one goes that would vanish before its neighbours.
func (p *polyline) dropReversed() bool {
	const neighbours = 2
	knots, first := p.knots, 1.0
	knots[0].share, knots[len(knots)-1].share = 1, 1
	for k, before := 1, p.slope(0); k+1 < len(knots); k++ {
		after := p.slope(k)
		knots[k].newBend, knots[k].share, before = knots[k].multiplier*(after-before), 1, after
		if bend := knots[k].newBend; bend < 0 {
			knots[k].share = min(knots[k].bend/(knots[k].bend-bend), math.Nextafter(1, 0))
			first = min(first, knots[k].share)
		}
	}
	kept := append(slices.Grow(p.spare[:0], len(knots)), knots[0])
	for k := 1; k < len(knots); k++ {
		own, share := knots[k], 1.0
		for j := max(k-neighbours, 0); j <= min(k+neighbours, len(knots)-1); j++ {
			share = min(share, knots[j].share)
		}
		if before := &kept[len(kept)-1]; own.share < 1 && own.share == share {
			before.sums.join(own.sums, p.Times[own.at]-p.Times[before.at])
			continue
		}
		own.bend = max(own.bend+share*(own.newBend-own.bend), 0)
		kept = append(kept, own)
	}
	p.knots, p.spare = kept, knots
	return first < 1
}

// insert adds knots, which rise and have no bend yet.
func (p *polyline) insert(added []violator) {
	merged := slices.Grow(p.spare[:0], len(p.knots)+len(added))
	for _, next := range p.knots {
		split := len(merged) - 1
		for ; len(added) > 0 && added[0].at < next.at; added = added[1:] {
			merged = append(merged, knot{at: added[0].at, multiplier: added[0].bound})
		}
		if merged = append(merged, next); split+2 < len(merged) {
			for k := split; k+1 < len(merged); k++ {
				merged[k].sums = p.sumsOver(merged[k].at, merged[k+1].at)
			}
		}
	}
	p.knots, p.spare = merged, p.knots
}
