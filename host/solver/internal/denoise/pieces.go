package denoise

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// pieces are the sets of nodes that the paths' answers tie together. With the flow over each jump on
// its bound, a piece's value follows exactly, so the weights are right as soon as the pieces are.
type pieces struct {
	parent instance.Forest // never after the node itself
	jumps  []jump
	// At a root: the piece's weight, and its weighted residuals plus the flows into it.
	weight, excess []float64
}

// jump is an edge whose flow pulls from up and to down, or the reverse if it is negative.
type jump struct {
	from, to int32
	flow     float64
}

// holds reports whether the values differ as the flow says, by more than their rounding.
func (j jump) holds(from, to float64) bool {
	return (to-from)*math.Copysign(1, j.flow) > rounding*(math.Abs(from)+math.Abs(j.flow))
}

func (p *pieces) reset(nodes int) {
	p.parent, p.weight, p.excess = kernel.Sized(p.parent, nodes), kernel.Sized(p.weight, nodes), kernel.Sized(p.excess, nodes)
	for i := range p.parent {
		p.parent[i] = int32(i)
	}
	p.jumps = p.jumps[:0]
	clear(p.weight)
	clear(p.excess)
}

// read takes the ties and jumps of an answer along some paths.
func (p *pieces) read(walks *paths, x, flows []float64) {
	walks.each(nil, func(_, from, to int) {
		root := p.parent.Root(walks.nodes[from])
		for k := from; k+1 < to; k++ {
			next := p.parent.Root(walks.nodes[k+1])
			if edge := walks.edges[k]; x[k] != x[k+1] {
				p.jumps = append(p.jumps, jump{root, next, along(edge, flows[indexOf(edge)])})
			} else {
				p.parent[max(root, next)], next = min(root, next), min(root, next)
			}
			root = next
		}
	})
}

// level replaces x by each piece's value. Pieces whose values contradict the jump between them are
// merged first, as that error would cost in the first order.
func (p *pieces) level(s *signal, x []float64) {
	const mostRounds = 10
	for i := range p.parent {
		root := p.parent[p.parent[i]]
		p.parent[i] = root
		p.weight[root] += s.weight(i)
		p.excess[root] += s.weight(i) * (s.y[i] - x[root])
	}
	for _, j := range p.jumps {
		p.excess[p.parent[j.from]] += j.flow
		p.excess[p.parent[j.to]] -= j.flow
	}
	value := func(root int32) float64 {
		if p.weight[root] == 0 {
			return x[root]
		}
		return x[root] + p.excess[root]/p.weight[root]
	}
	for round, merged := 0, true; merged && round < mostRounds; round++ {
		merged = false
		for _, j := range p.jumps {
			if a, b := p.parent.Root(j.from), p.parent.Root(j.to); a != b && !j.holds(value(a), value(b)) {
				a, b, merged = min(a, b), max(a, b), true
				p.parent[b] = a
				p.excess[a] += p.excess[b] + p.weight[b]*(x[b]-x[a])
				p.weight[a] += p.weight[b]
			}
		}
	}
	for i, parent := range p.parent {
		if int(parent) == i {
			x[i] = value(parent)
		} else {
			x[i] = x[parent]
		}
	}
}
