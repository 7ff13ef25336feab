package taut

// corner is a point of the tube's wall after so many entries: the sums of their weights, and of
// their weighted data plus the flow.
type corner struct {
	end            int
	across, height float64
	flow           float64
}

// turn is positive if b is above the line from the corner through a. Neither product is fused with
// the difference, so it is exactly 0 where a and b coincide.
func (o corner) turn(a, b corner) float64 {
	return float64((b.height-o.height)*(a.across-o.across)) - float64((a.height-o.height)*(b.across-o.across))
}

// hull is the string as it would lie along one wall, from its last known bend.
type hull struct {
	corners []corner
	first   int
	side    float64 // 1 for the ceiling, -1 for the floor
}

// add extends the hull to a corner, and drops those that the string then passes by.
func (h *hull) add(bend, next corner) {
	n := len(h.corners)
	for ; n > h.first; n-- {
		before := bend
		if n-1 > h.first {
			before = h.corners[n-2]
		}
		if h.side*before.turn(h.corners[n-1], next) > 0 {
			break
		}
	}
	if n == h.first {
		n, h.first = 0, 0
	}
	h.corners = append(h.corners[:n], next)
}

// pull finishes the answer after the last piece. It keeps the hulls of both walls, which each entry
// joins and leaves once.
func (c *Chain) pull(x []float64, last piece) {
	bend, origin := corner{end: last.end, height: last.flow}, c.Y[last.end]
	floor, ceiling := &hull{side: -1}, &hull{side: 1}
	var across, height float64
	for i := last.end; i < len(x); i++ {
		across, height = across+c.weight(i), height+c.weight(i)*(c.Y[i]-origin)
		for _, walls := range [2][2]*hull{{floor, ceiling}, {ceiling, floor}} {
			own, other := walls[0], walls[1]
			flow := own.side * c.bound(i)
			next := corner{i + 1, across, height + flow, flow}
			own.add(bend, next)
			for len(own.corners) == 1 && other.first < len(other.corners) {
				touched := other.corners[other.first]
				if touched.across == across || !(other.side*bend.turn(touched, next) > 0) {
					break
				}
				bend, last = touched, c.between(last, touched.end, touched.flow).write(x, last)
				other.first++
			}
		}
	}
	c.between(last, len(x), 0).write(x, last)
}

// between is the piece from the last to a known bend. Its own sums are more exact than the corners'.
func (c *Chain) between(last piece, end int, flow float64) piece {
	origin, sum, weight := c.Y[last.end], flow-last.flow, weightless
	for i := last.end; i < end; i++ {
		sum, weight = sum+c.weight(i)*(c.Y[i]-origin), weight+c.weight(i)
	}
	return piece{end, origin + sum/weight, flow}
}
