package denoise

import (
	"math"
	"slices"
)

// neighbours sums the bounds of a node's edges by where they lead, and keeps the nearest other values.
type neighbours struct {
	below, level, above float64
	lower, upper        float64
}

func (n *neighbours) add(own, other, bound float64) {
	switch {
	case other < own:
		n.below, n.lower = n.below+bound, max(n.lower, other)
	case other > own:
		n.above, n.upper = n.above+bound, min(n.upper, other)
	default:
		n.level += bound
	}
}

// middle is that of the interval around own on which the node's edges cost the same.
func (n *neighbours) middle(own float64) float64 {
	lower, upper := own, own
	if n.below > 0 && n.below >= n.level+n.above {
		lower = n.lower
	}
	if n.above > 0 && n.above >= n.level+n.below {
		upper = n.upper
	}
	return lower + (upper-lower)/2
}

// centreAbsent moves each entry of weight 0 to the middle of the values that are as good for it, which
// is the best guess at a row that was held out. None moves over halfway to a neighbour, so none cross.
func (s *signal) centreAbsent(x []float64) {
	if !slices.Contains(s.weights, 0) {
		return
	}
	places, absent := make([]int32, len(x)), []neighbours(nil)
	for i, weight := range s.weights {
		if places[i] = int32(len(absent)); weight == 0 {
			absent = append(absent, neighbours{lower: math.Inf(-1), upper: math.Inf(1)})
		}
	}
	for _, v := range s.variations {
		for k := range v.edges() {
			e := v.edge(k)
			for _, ends := range [2][2]int32{{e.from, e.to}, {e.to, e.from}} {
				if s.weights[ends[0]] == 0 && e.bound > 0 {
					absent[places[ends[0]]].add(x[ends[0]], x[ends[1]], e.bound)
				}
			}
		}
	}
	for i, weight := range s.weights {
		if weight == 0 {
			x[i] = absent[places[i]].middle(x[i])
		}
	}
}
