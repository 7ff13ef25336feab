package pursuit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
)

// edge is the penalty limit·|factor·(x[a] - x[b])|, whose multiplier is entry dual of a point's.
type edge struct {
	a, b          int32
	dual          int
	factor, limit float64
}

func (e *edge) capacity() float64 { return e.limit * math.Abs(e.factor) }

// edgesOf lists the split penalties entry by entry. It is nil unless they are all l1 norms of differences.
func edgesOf(p *instance.Penalties, cols int) (edges []edge) {
	for _, b := range p.Split {
		if b.Terms == nil || b.Terms.Bounded() || b.B != nil {
			return nil
		}
		for row := range b.Entries.Rows {
			index, values := b.Entries.Row(row, nil)
			if len(index) != 2 || values[0] != -values[1] || values[0] == 0 {
				return nil
			}
			for c := range cols {
				term := b.Terms.At(row*cols + c)
				if term.L2 != 0 {
					return nil
				}
				edges = append(edges, edge{index[0]*int32(cols) + int32(c), index[1]*int32(cols) + int32(c), b.Dual.From + row*cols + c, values[0], term.L1})
			}
		}
	}
	return edges
}
