package formula

import "math"

// interval holds every value that an expression can take.
type interval struct{ least, most float64 }

func everything() interval { return interval{math.Inf(-1), math.Inf(1)} }

func (a interval) times(b interval) interval {
	product := func(x, y float64) float64 { return pick(x == 0 || y == 0, 0, x*y) }
	p, q, r, s := product(a.least, b.least), product(a.least, b.most), product(a.most, b.least), product(a.most, b.most)
	return interval{min(p, q, r, s), max(p, q, r, s)}
}

// Lipschitz bounds the second derivative for all z, and for y between -targets and targets, by
// interval arithmetic. It is 0 where that finds no bound.
func (f *Formula) Lipschitz(targets float64) float64 {
	ranges := make([]interval, f.curvature.node.id+1)
	of := func(t term) interval { return ranges[t.node.id].times(interval{t.scale, t.scale}) }
	for id := range ranges {
		ranges[id] = f.graph.nodes[id].enclose(of, targets)
	}
	if bound := of(f.curvature).most; finite(bound) {
		return max(bound, 0)
	}
	return 0
}

// enclose gives a node's range from those of its operands.
func (n *node) enclose(of func(term) interval, targets float64) interval {
	switch n.op {
	case opOne:
		return interval{1, 1}
	case opY:
		return interval{-targets, targets}
	case opAdd:
		return interval{of(n.a).least + of(n.b).least, of(n.a).most + of(n.b).most}
	case opMul:
		product := of(n.a).times(of(n.b))
		if n.a == n.b {
			product.least = max(product.least, 0)
		}
		return product
	case opDiv:
		if divisor := of(n.b); divisor.least > 0 {
			return of(n.a).times(interval{1 / divisor.most, 1 / divisor.least})
		}
	case opWhere:
		return interval{min(of(n.b).least, of(n.c).least), max(of(n.b).most, of(n.c).most)}
	case opSigmoid:
		return interval{0, 1}
	case opBell:
		return interval{0, 0.25}
	case opTanh:
		return interval{-1, 1}
	}
	return everything()
}
