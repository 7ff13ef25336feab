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
	// Both limits are minima: of minus the slopes that the floor allows, and of those that the ceiling does.
	floor, ceiling limit
}

// limit is one end of the range, and the entry that set it. If the entry is known only to lie in
// the block that starts there, sum is the running sum before that block.
type limit struct {
	slope   float64
	at      int
	inBlock bool
	sum     float64
}

// scan finds the piece after the last, and how far it had to read. A short piece is found entry by
// entry. A long one is read in blocks, but for the block where the range closes.
func (c *Chain) scan(last piece) (next piece, reached int) {
	open := limit{slope: math.Inf(1)}
	f := fan{next: last.end, origin: c.Y[last.end], sum: -last.flow, weight: weightless, floor: open, ceiling: open}
	until := len(c.Y)
	if c.Weights == nil && c.Bounds == nil {
		until = last.end + kernel.TubeBlock/2
	}
	side, closed := c.narrow(&f, until)
	for ; !closed; side, closed = c.narrow(&f, f.next+kernel.TubeBlock) {
		c.narrowByBlocks(&f)
	}
	if side == 0 {
		return piece{len(c.Y), f.origin + f.sum/f.weight, 0}, f.next
	}
	bend := f.ceiling
	if side < 0 {
		bend = f.floor
	}
	if bend.inBlock {
		bend = c.locate(bend, last.end, side)
	}
	return piece{bend.at + 1, f.origin + side*bend.slope, side * c.bound(bend.at)}, f.next
}

// narrow reads up to the entry before until, or until no slope is left. It then says on which wall
// the string bends: 1 is the ceiling, -1 the floor, and 0 the chain's end.
//
// Which entries narrow the range cannot be predicted, so the loop is written to compile without
// branches for them: no place that it keeps is used as an index here.
func (c *Chain) narrow(f *fan, until int) (side float64, closed bool) {
	y, bound, plain := c.Y, c.Bound, c.Weights == nil && c.Bounds == nil
	i, origin, sum, weight := f.next, f.origin, f.sum, f.weight
	minusLeast, most, leastAt, mostAt := f.floor.slope, f.ceiling.slope, -1, -1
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
	if f.next, f.sum, f.weight = i, sum, weight; leastAt >= 0 {
		f.floor = limit{slope: minusLeast, at: leastAt}
	}
	if mostAt >= 0 {
		f.ceiling = limit{slope: most, at: mostAt}
	}
	return side, i < until
}

// narrowByBlocks stops before a block that leaves no slope, or holds the last entry.
func (c *Chain) narrowByBlocks(f *fan) {
	for f.next+kernel.TubeBlock < len(c.Y) {
		sum, least, most := kernel.TubeSlopes(c.Y[f.next:], f.origin, f.sum, f.weight, c.Bound)
		if !(least <= most && least <= f.ceiling.slope && -most <= f.floor.slope) {
			return
		}
		if -least <= f.floor.slope {
			f.floor = limit{-least, f.next, true, f.sum}
		}
		if most <= f.ceiling.slope {
			f.ceiling = limit{most, f.next, true, f.sum}
		}
		f.next, f.sum, f.weight = f.next+kernel.TubeBlock, sum, f.weight+kernel.TubeBlock
	}
}

// locate finds the entry of its block that set a limit, in a piece that starts at first.
func (c *Chain) locate(block limit, first int, side float64) limit {
	slope, at, sum, origin := math.Inf(1), 0, block.sum, c.Y[first]
	for k, value := range c.Y[block.at:][:kernel.TubeBlock] {
		sum += value - origin
		allowed := (c.Bound + side*sum) / float64(block.at+k+1-first)
		if allowed <= slope {
			at = k
		}
		slope = min(slope, allowed)
	}
	return limit{slope: slope, at: block.at + at}
}
