package newton

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/cone"
)

// This file has what differs under a penalty on groups: they join and leave the working set whole.

// scanGroups is scan with groups for its candidates.
func (it *iteration) scanGroups() scan {
	s := scan{candidates: it.candidates[:0], moving: append([]int32(nil), it.Groups.Outside...), groups: it.Groups.Norms}
	ridgeOnly := it.Separable.RidgeOnly()
	for k, norm := range s.groups {
		over, moving := it.groupExcess(norm, ridgeOnly)
		if it.set.has(int(norm.Entries[0])) {
			s.inside = max(s.inside, over)
		} else {
			s.outside = max(s.outside, over)
		}
		if moving {
			s.moving = append(s.moving, norm.Entries...)
		} else if over > -nearness*norm.Weight {
			s.add(k, over/norm.Weight)
		}
	}
	it.candidates = s.candidates
	return s
}

// groupExcess is how far minus the gradient lies outside the norm's subdifferential; it is negative
// inside. It also reports whether the group is away from 0.
func (it *iteration) groupExcess(norm cone.Norm, ridgeOnly bool) (over float64, moving bool) {
	x := it.current.Point.X2
	length := instance.LengthOn(x, norm.Entries)
	if length == 0 && ridgeOnly {
		return instance.LengthOn(it.gradient, norm.Entries) - norm.Weight, false
	}
	for _, i := range norm.Entries {
		term, residual := it.Separable.At(int(i)), -it.gradient[i]
		if x[i] != 0 {
			residual -= x[i] * norm.Weight / length
		}
		excess := max(subproblem.Excess(term, x[i], residual), 0)
		over += excess * excess
	}
	if length == 0 {
		return math.Sqrt(over) - norm.Weight, false
	}
	return math.Sqrt(over), true
}

// groupsOfSet lists the set's groups by their places in it. An entry that is in none is a group of
// its own, without a weight. Those that were in the old set keep their eigenvectors.
func (it *iteration) groupsOfSet(old []int32) []subproblem.Group {
	var groups []subproblem.Group
	known := make(map[int32]*subproblem.Group, len(it.groups))
	for k := range it.groups {
		known[old[it.groups[k].Entries[0]]] = &it.groups[k]
	}
	places := make([]int32, 0, len(it.set.entries))
	add := func(entries []int32, outputs int, weight float64) {
		first := len(places)
		for c := range outputs {
			for k := c; k < len(entries); k += outputs {
				places = append(places, it.set.place[entries[k]]-1)
			}
		}
		groups = append(groups, subproblem.Group{Entries: places[first:], Run: len(entries) / outputs, Weight: weight})
		if before := known[entries[0]]; before != nil {
			groups[len(groups)-1].Inherit(before)
		}
	}
	for _, norm := range it.Groups.Norms {
		if it.set.has(int(norm.Entries[0])) {
			add(norm.Entries, it.Cols, norm.Weight)
		}
	}
	for k := range it.Groups.Outside {
		add(it.Groups.Outside[k:k+1], 1, 0)
	}
	return groups
}

// groupGap is gapOnSet under groups.
func (it *iteration) groupGap() setGap {
	x, g, plain := it.current.Point.X2, setGap{}, it.Separable.Vanishes()
	size, worst := 0.0, 0.0
	for k := range it.groups {
		group := &it.groups[k]
		var length, slopes, product float64
		for _, at := range group.Entries {
			i := it.set.entries[at]
			length, slopes, product = length+x[i]*x[i], slopes+it.gradient[i]*it.gradient[i], product+it.gradient[i]*x[i]
		}
		if length = math.Sqrt(length); !plain {
			slopes, product = it.afterSeparable(group, length)
		}
		slopes = math.Sqrt(slopes)
		size, worst, g.local = size+length, max(worst, slopes-group.Weight), g.local+math.Abs(group.Weight*length+product)
	}
	g.scaling = worst * size
	return g
}

// afterSeparable gives the squared length of what the separable terms leave of a group's gradient, and the
// product with x of the gradient and of their slopes.
func (it *iteration) afterSeparable(group *subproblem.Group, length float64) (slopes, product float64) {
	for _, at := range group.Entries {
		i := it.set.entries[at]
		term, x := it.TermOf(int(i)), it.current.Point.X2[i]
		residual := subproblem.Relieved(term, x, -it.gradient[i], group.Weight/length)
		rest := subproblem.Overflow(term, residual, term.L1)
		slopes, product = slopes+rest*rest, product-residual*x+term.L1*math.Abs(x)
	}
	return slopes, product
}
