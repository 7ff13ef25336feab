package formula

import "fmt"

// derivative differentiates in z.
func (g *graph) derivative(t term) term {
	d, ok := g.derivatives[t.node]
	if !ok {
		d = g.differentiate(t.node)
		g.derivatives[t.node] = d
	}
	return g.times(t.scale, d)
}

func (g *graph) differentiate(n *node) term {
	a, b, self := n.a, n.b, term{1, n}
	switch n.op {
	case opOne, opY:
		return g.number(0)
	case opZ:
		return g.one
	case opAdd:
		return g.add(g.derivative(a), g.derivative(b))
	case opMul:
		return g.add(g.mul(g.derivative(a), b), g.mul(a, g.derivative(b)))
	case opDiv:
		return g.div(g.sub(g.derivative(a), g.mul(self, g.derivative(b))), b)
	case opMax:
		return g.where(g.justRight(g.sub(a, b)), g.derivative(a), g.derivative(b))
	case opWhere:
		return g.where(g.justRight(a), g.derivative(b), g.derivative(n.c))
	}
	return g.mul(g.outerDerivative(n), g.derivative(a))
}

// justRight has the sign that test takes just right of z. Where branches meet, every choice then
// takes the same side, so that kinks which cancel each other do so at the meeting point too.
func (g *graph) justRight(test term) term {
	if test.node.op == opSide || g.derivative(test).scale == 0 {
		return test
	}
	return g.intern(shape{op: opSide, a: test, b: g.derivative(test)})
}

// outerDerivative differentiates a function of one argument in that argument.
func (g *graph) outerDerivative(n *node) term {
	a, self := n.a, term{1, n}
	switch n.op {
	case opPow:
		return g.mul(n.b, g.pow(a, g.sub(n.b, g.one)))
	case opAbs:
		return g.where(g.justRight(a), g.one, g.number(-1))
	case opAtan:
		return g.div(g.one, g.add(g.one, g.mul(a, a)))
	case opCosh:
		return g.apply(opSinh, a)
	case opSinh:
		return g.apply(opCosh, a)
	case opExp, opExpm1:
		return g.apply(opExp, a)
	case opLog:
		return g.div(g.one, a)
	case opLog1p:
		return g.div(g.one, g.add(g.one, a))
	case opSqrt:
		return g.div(g.number(0.5), self)
	case opTanh:
		return g.times(4, g.apply(opBell, g.times(2, a)))
	case opSigmoid:
		return g.apply(opBell, a)
	case opBell:
		return g.neg(g.mul(self, g.apply(opTanh, g.times(0.5, a))))
	case opSoftplus:
		return g.apply(opSigmoid, a)
	case opLogCosh:
		return g.apply(opTanh, a)
	}
	panic(fmt.Sprintf("formula: operation %d has no derivative", n.op))
}
