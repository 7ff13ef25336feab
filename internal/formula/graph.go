package formula

type operation int

const (
	opOne operation = iota
	opZ
	opY
	opAdd
	opMul
	opDiv
	opMax
	opPow   // b is a constant
	opWhere // b where a > 0, else c
	opSide  // a, or b where a is 0
	opAbs
	opAtan
	opCosh
	opExp
	opExpm1
	opLog
	opLog1p
	opSinh
	opSqrt
	opTanh
	opSigmoid  // 1/(1 + exp(-a))
	opBell     // the sigmoid's derivative
	opSoftplus // log(1 + exp(a))
	opLogCosh

	// These occur only in programs.
	opScale
	opLogistic // a softplus that also writes the sigmoid to b
	opDone     // a sigmoid so written
)

// term is a multiple of a node. Keeping the factor apart lets signs and constants fold away.
type term struct {
	scale float64
	node  *node
}

func (t term) constant() bool { return t.node.op == opOne }

// unit is the node alone.
func (t term) unit() term { return term{1, t.node} }

type shape struct {
	op      operation
	a, b, c term
}

type node struct {
	shape
	id int // operands have lower ones
}

// graph builds simplified expressions, in which equal parts are one node.
type graph struct {
	nodes       []*node
	known       map[shape]*node
	derivatives map[*node]term
	one, z, y   term
}

func newGraph() *graph {
	g := &graph{known: map[shape]*node{}, derivatives: map[*node]term{}}
	g.one, g.z, g.y = g.intern(shape{op: opOne}), g.intern(shape{op: opZ}), g.intern(shape{op: opY})
	return g
}

func (g *graph) intern(s shape) term {
	n := g.known[s]
	if n == nil {
		n = &node{s, len(g.nodes)}
		g.known[s], g.nodes = n, append(g.nodes, n)
	}
	return term{1, n}
}

// fold is the node of that shape, or its value if the operands are constants.
func (g *graph) fold(s shape) term {
	var operands [3][]float64
	for k, t := range []term{s.a, s.b, s.c} {
		if t.node != nil && !t.constant() {
			return g.intern(s)
		}
		operands[k] = []float64{t.scale}
	}
	result := []float64{0}
	(&instruction{op: s.op, p: s.b.scale}).execute(result, operands[0], operands[1], operands[2])
	return g.number(result[0])
}

func (g *graph) number(v float64) term { return term{v, g.one.node} }

func (g *graph) times(factor float64, t term) term {
	if factor*t.scale == 0 {
		return g.number(0)
	}
	return term{factor * t.scale, t.node}
}

func (g *graph) neg(a term) term    { return g.times(-1, a) }
func (g *graph) sub(a, b term) term { return g.add(a, g.neg(b)) }

func ordered(a, b term) (first, second term) {
	if a.node.id > b.node.id {
		return b, a
	}
	return a, b
}

func (g *graph) add(a, b term) term {
	a, b = ordered(a, b)
	switch {
	case a.node == b.node:
		return g.times(a.scale+b.scale, a.unit())
	case a.scale == 0:
		return b
	case a.constant() && b.node.op == opSigmoid && a.scale == -b.scale:
		return g.times(a.scale, g.apply(opSigmoid, g.neg(b.node.a)))
	}
	return g.intern(shape{op: opAdd, a: a, b: b})
}

func (g *graph) mul(a, b term) term {
	a, b = ordered(a, b)
	if a.constant() {
		return g.times(a.scale, b)
	}
	return g.times(a.scale*b.scale, g.intern(shape{op: opMul, a: a.unit(), b: b.unit()}))
}

func (g *graph) div(a, b term) term {
	switch {
	case b.constant():
		return term{a.scale / b.scale, a.node}
	case a.scale == 0:
		return a
	}
	if quotient, ok := g.stableQuotient(a, b); ok {
		return quotient
	}
	return g.times(a.scale/b.scale, g.intern(shape{op: opDiv, a: a.unit(), b: b.unit()}))
}

func (g *graph) pow(a, b term) term {
	if !b.constant() {
		return g.apply(opExp, g.mul(b, g.apply(opLog, a)))
	}
	switch p := b.scale; p {
	case 0:
		return g.one
	case 0.5:
		return g.apply(opSqrt, a)
	case 1, 2, 3, 4:
		return g.mul(a, g.pow(a, g.number(p-1)))
	}
	return g.fold(shape{op: opPow, a: a, b: b})
}

func (g *graph) max(a, b term) term { return g.fold(shape{op: opMax, a: a, b: b}) }
func (g *graph) min(a, b term) term { return g.neg(g.max(g.neg(a), g.neg(b))) }

// where is then where test is above 0, and otherwise elsewhere.
func (g *graph) where(test, then, otherwise term) term {
	switch {
	case then == otherwise, test.constant() && test.scale > 0:
		return then
	case test.constant():
		return otherwise
	}
	return g.intern(shape{opWhere, test, then, otherwise})
}

// apply is a function of one argument.
func (g *graph) apply(op operation, a term) term {
	if op == opLog || op == opLog1p {
		whole := a
		if op == opLog1p {
			whole = g.add(g.one, a)
		}
		if logarithm, ok := g.stableLog(whole); ok && !a.constant() {
			return logarithm
		}
	}
	return g.fold(shape{op: op, a: a})
}
