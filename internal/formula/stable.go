package formula

import "math"

// stableLog is log(t) for a t made of exponentials, in a form that cannot overflow.
func (g *graph) stableLog(t term) (logarithm term, ok bool) {
	if !(t.scale > 0) {
		return term{}, false
	}
	switch n := t.node; n.op {
	case opOne:
		logarithm = g.number(0)
	case opExp:
		logarithm = n.a
	case opCosh:
		logarithm = g.apply(opLogCosh, n.a)
	case opSigmoid:
		logarithm = g.neg(g.apply(opSoftplus, g.neg(n.a)))
	case opAdd:
		first, second, ok := g.stableLogs(n)
		if !ok {
			return term{}, false
		}
		logarithm = g.add(first, g.apply(opSoftplus, g.sub(second, first)))
	default:
		return term{}, false
	}
	return g.add(logarithm, g.number(math.Log(t.scale))), true
}

// stableLogs are the logarithms of a sum's two parts.
func (g *graph) stableLogs(sum *node) (first, second term, ok bool) {
	if first, ok = g.stableLog(sum.a); ok {
		second, ok = g.stableLog(sum.b)
	}
	return first, second, ok
}

// stableQuotient writes a/(p + q), for exponentials p and q, as a/p times a sigmoid, where a/p is simple.
func (g *graph) stableQuotient(a, b term) (quotient term, ok bool) {
	if b.node.op != opAdd {
		return term{}, false
	}
	logP, logQ, ok := g.stableLogs(b.node)
	if !ok {
		return term{}, false
	}
	p, exponent := b.node.a, g.sub(logP, logQ)
	if a.node == b.node.b.node {
		p, exponent = b.node.b, g.neg(exponent)
	}
	if a.node == p.node {
		a = g.number(a.scale)
	} else if !p.constant() {
		return term{}, false
	}
	return g.times(1/(b.scale*p.scale), g.mul(a, g.apply(opSigmoid, exponent))), true
}
