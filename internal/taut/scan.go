package taut

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// fan is the range of slopes at which a straight string from the last bend stays in the tube so far.
// Sums are taken from the piece's first entry, so that an offset costs no digits and a plateau has no rounding.
type fan struct {
	next                int // the first entry not yet read
	origin, sum, weight float64
	// The limits on the slope are both kept as minima. Each has the entry that set it.
	minusLeast, most float64
	leastAt, mostAt  int
}

// scan finds the piece after the last, and how far it had to read.
func (c *Chain) scan(last piece) (next piece, reached int) {
	f := fan{next: last.end, origin: c.Y[last.end], sum: -last.flow, weight: weightless, minusLeast: math.Inf(1), most: math.Inf(1)}
	until := len(c.Y)
	if c.Weights == nil && c.Bounds == nil { // a piece that gets this far is likely to fill some blocks
		until = last.end + kernel.TubeBlock/2
	}
	side, closed := c.narrow(&f, until)
	if !closed {
		side = c.narrowByBlocks(&f)
	}
	switch side {
	case 1:
		return piece{f.mostAt + 1, f.origin + f.most, c.bound(f.mostAt)}, f.next
	case -1:
		return piece{f.leastAt + 1, f.origin - f.minusLeast, -c.bound(f.leastAt)}, f.next
	}
	return piece{len(c.Y), f.origin + f.sum/f.weight, 0}, f.next
}

// narrow reads up to the entry before until, or until no slope is left. It then says on which wall
// the string bends: 1 is the ceiling, -1 the floor, and 0 the chain's end.
//
// Which entries narrow the range cannot be predicted, so the loop is written to compile without
// branches for them: no place that it keeps is used as an index here.
func (c *Chain) narrow(f *fan, until int) (side int, closed bool) {
	y, bound, plain := c.Y, c.Bound, c.Weights == nil && c.Bounds == nil
	i, origin, sum, weight := f.next, f.origin, f.sum, f.weight
	minusLeast, most, leastAt, mostAt := f.minusLeast, f.most, f.leastAt, f.mostAt
	for ; i < until; i++ {
		if plain && uint(i) < uint(len(y)-1) {
			sum, weight = sum+(y[i]-origin), weight+1
		} else {
			sum, weight, bound = sum+c.weight(i)*(y[i]-origin), weight+c.weight(i), c.bound(i)
		}
		inverse := 1 / weight
		minusLow, high := (bound-sum)*inverse, (sum+bound)*inverse
		if minusLow+most < 0 {
			side = 1
			break
		}
		if high+minusLeast < 0 {
			side = -1
			break
		}
		if i == len(y)-1 {
			break
		}
		if minusLow <= minusLeast {
			leastAt = i
		}
		if high <= most {
			mostAt = i
		}
		minusLeast, most = min(minusLeast, minusLow), min(most, high)
	}
	f.next, f.sum, f.weight = i, sum, weight
	f.minusLeast, f.most, f.leastAt, f.mostAt = minusLeast, most, leastAt, mostAt
	return side, i < until
}

// narrowByBlocks goes on until no slope is left. Only two blocks are read entry by entry: the one where
// the range closes, and the one where the string then bends.
func (c *Chain) narrowByBlocks(f *fan) (side int) {
	floor, ceiling := block{first: -1}, block{first: -1} // that last set each limit
	for closed := false; !closed; side, closed = c.narrow(f, f.next+kernel.TubeBlock) {
		for f.next+kernel.TubeBlock < len(c.Y) {
			sum, least, most := kernel.TubeSlopes(c.Y[f.next:], f.origin, f.sum, f.weight, c.Bound)
			if !(least <= most && least <= f.most && -most <= f.minusLeast) {
				break
			}
			if -least <= f.minusLeast {
				f.minusLeast, f.leastAt, floor = -least, f.next, block{f.next, f.sum, f.weight}
			}
			if most <= f.most {
				f.most, f.mostAt, ceiling = most, f.next, block{f.next, f.sum, f.weight}
			}
			f.next, f.sum, f.weight = f.next+kernel.TubeBlock, sum, f.weight+kernel.TubeBlock
		}
	}
	if side > 0 && f.mostAt == ceiling.first {
		f.most, f.mostAt = c.locate(ceiling, f.origin, 1)
	} else if side < 0 && f.leastAt == floor.first {
		f.minusLeast, f.leastAt = c.locate(floor, f.origin, -1)
	}
	return side
}

// block is a run of entries that were read together, with the fan's sums before it.
type block struct {
	first       int
	sum, weight float64
}

// locate finds the limit that one wall sets within a block, and the entry that sets it.
func (c *Chain) locate(b block, origin, side float64) (limit float64, at int) {
	limit = math.Inf(1)
	for k, value := range c.Y[b.first:][:kernel.TubeBlock] {
		b.sum, b.weight = b.sum+(value-origin), b.weight+1
		allowed := (c.Bound + side*b.sum) / b.weight
		if allowed <= limit {
			at = k
		}
		limit = min(limit, allowed)
	}
	return limit, b.first + at
}
