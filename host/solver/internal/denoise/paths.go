package denoise

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/taut"
)

// paths are walks through a graph, laid end to end.
type paths struct {
	starts []int32 // of each path, and the end of the last
	nodes  []int32
	// edges gives the edge that leaves each place, by its index in the dual. It is complemented where
	// the path runs against the edge, and unused at a path's end.
	edges []int32
	// bounds are those edges', or nil where each is bound.
	bounds []float64
	bound  float64
}

func (p *paths) size() int { return len(p.nodes) }

func (p *paths) boundAt(place int) float64 {
	if p.bounds == nil {
		return p.bound
	}
	return p.bounds[place]
}

// strength compares the edges' bounds with the differences that the targets have along them.
func (p *paths) strength(y []float64) float64 {
	var bounds, differences float64
	p.each(nil, func(_, from, to int) {
		for k := from; k+1 < to; k++ {
			bounds, differences = bounds+p.boundAt(k), differences+math.Abs(y[p.nodes[k+1]]-y[p.nodes[k]])
		}
	})
	return bounds / differences
}

// each visits the places of every path. The threads get equal shares of those, in whole paths.
func (p *paths) each(team *kernel.Team, visit func(worker, from, to int)) {
	team.Run(func(worker int) {
		first, _ := slices.BinarySearch(p.starts, int32(p.size()*worker/team.Size()))
		for k := first; int(p.starts[k]) < p.size()*(worker+1)/team.Size(); k++ {
			visit(worker, int(p.starts[k]), int(p.starts[k+1]))
		}
	})
}

func indexOf(edge int32) int32 { return max(edge, ^edge) }

// cover divides the edges among paths. Those of the trunk visit each node exactly once, and the
// branches take the edges that are left. Both are nil for a graph that does not suit.
func cover(s *signal) (trunk, branches *paths) {
	grid := s.plainGrid()
	if grid.Lines <= 1 {
		return newGraph(s).cover(s.y)
	}
	return gridPaths(s, grid)
}

// gridPaths gives a picture's rows and its columns.
func gridPaths(s *signal, grid taut.Grid) (trunk, branches *paths) {
	// straight makes count paths of a length in each column of the signal. Their nodes and edges
	// start a given step apart from path to path, and move on by a stride.
	straight := func(count, length, nodeStep, edgeStep, stride, firstEdge int) *paths {
		v := &s.variations[0]
		p := &paths{nodes: make([]int32, s.Size), edges: make([]int32, s.Size), bound: s.rows * v.edge(0).bound}
		for k := range count*s.Cols + 1 {
			p.starts = append(p.starts, int32(k*length))
		}
		p.each(s.team(), func(_, from, _ int) {
			c, k := from/length/count, from/length%count
			for i := range length {
				p.nodes[from+i] = int32((k*nodeStep+i*stride)*s.Cols + c)
				p.edges[from+i] = int32(v.Dual.From + (firstEdge+k*edgeStep+i*stride)*s.Cols + c)
			}
		})
		return p
	}
	return straight(grid.Lines, grid.Length, grid.Length, grid.Length-1, 1, 0), straight(grid.Length, grid.Lines, 1, 1, grid.Length, grid.Across())
}
