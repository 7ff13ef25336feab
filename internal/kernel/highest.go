package kernel

import "math"

// Scored is an index with its score.
type Scored struct {
	Index int32
	Score float64
}

// Highest puts the count highest scores first, in linear time, and returns those.
func Highest(c []Scored, count int) []Scored {
	highest := c[:min(count, len(c))]
	for count > 0 && count < len(c) {
		// The best of a few lies near the cut, which makes the comparisons below predictable.
		looks, pivot := min(max(len(c)/count/2, 1), 64), math.Inf(-1)
		for look := range looks {
			pivot = max(pivot, c[(2*look+1)*len(c)/(2*looks)].Score)
		}
		above, next, below := 0, 0, len(c)
		for next < below {
			switch score := c[next].Score; {
			case score > pivot:
				c[above], c[next] = c[next], c[above]
				above, next = above+1, next+1
			case score < pivot:
				below--
				c[below], c[next] = c[next], c[below]
			default:
				next++
			}
		}
		if count <= above {
			c = c[:above]
		} else {
			c, count = c[below:], count-below
		}
	}
	return highest
}
