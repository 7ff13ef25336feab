package solver

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/sum"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// lift is a general two-block problem rewritten for Newton's method, which knows only penalties.
// Each general block's x1 joins the weights, as rows that the sum ignores. Its h1 and f1 become
// penalties on those rows, and its constraint an equality.
type lift struct {
	original *instance
	// rows gives, for each original block, its x1 within the new x2, if it has joined that.
	rows []span
	// heir gives, for each original block, the new one with the same multiplier.
	heir []int
}

// newtonOnLift makes the lifted problem the run's, if Newton's method can take it.
func (r *run) newtonOnLift(from iterate) (*newton, bool) {
	original, lifted := r.instance, r.lifted()
	if lifted == nil {
		return nil, false
	}
	var start *Point
	if r.warm {
		start = lifted.raise(r.leave(from))
	}
	r.instance = lifted
	n, ok := newNewton(r, r.enter(start, nil), nil)
	if !ok {
		r.instance = original
	}
	return n, ok
}

// lifted returns nil if the problem has no general block, or one that cannot be rewritten.
func (in *instance) lifted() *instance {
	l, weights := &lift{original: in}, in.weights
	for _, b := range in.blocks {
		if _, quadratic := asPenalty(b.F1); !quadratic {
			return nil
		}
		size := 0
		if !b.penalty {
			size = b.x1.to - b.x1.from
		}
		l.rows, weights = append(l.rows, span{weights, weights + size}), weights+size
	}
	if !slices.ContainsFunc(in.blocks, func(b block) bool { return !b.penalty || b.F1 != nil }) {
		return nil
	}
	p := *in.Problem
	out := &instance{
		Problem: &p, lift: l, peers: in.peers, onDisk: in.onDisk,
		cols: in.cols, weights: weights, size: weights + in.size - in.weights,
	}
	p.Blocks = nil
	for j := range in.blocks {
		if !l.addBlocks(&p, j, weights/in.cols) {
			return nil
		}
	}
	if in.linear == nil {
		out.sum = sum.NewGeneral(padded{p.Sum, (weights - in.weights) / in.cols})
	} else if design := in.linear.Padded((weights - in.weights) / in.cols); design != nil {
		out.linear = sum.NewLinear(design, p.Loss)
		out.sum = out.linear
	} else {
		return nil
	}
	out.layOutBlocks()
	return out
}

// asPenalty returns f1 as a penalty, which is nil for no f1.
func asPenalty(f1 loss.Smooth) (h prox.Function, ok bool) {
	if f1 == nil {
		return nil, true
	}
	return prox.SquaredL2(f1.Lipschitz()).Function, f1.Spec().Name == loss.Quadratic(1).Spec().Name
}

// addBlocks rewrites original block j for a variable of the given height.
func (l *lift) addBlocks(p *problem.Problem, j, height int) bool {
	in, b := l.original, &l.original.blocks[j]
	add := func(h prox.Function, op linop.Operator, offset []float64) {
		rows, _ := op.Dims()
		p.Blocks = append(p.Blocks, problem.Block{H1: h, A1: linop.Scaled(-1, linop.Identity(rows)), A2: op, B: offset})
	}
	pick := func(s span) linop.Operator {
		rows := make([]int, (s.to-s.from)/in.cols)
		for i := range rows {
			rows[i] = s.from/in.cols + i
		}
		return linop.Select(height, rows)
	}
	l.heir = append(l.heir, len(p.Blocks))
	op, offset := linop.Product(b.A2, pick(span{0, in.weights})), b.B
	if !b.penalty {
		joined := sideBySide(height, []int{0, l.rows[j].from / in.cols}, b.A2, b.A1)
		if joined == nil {
			return false
		}
		target := make([]float64, b.dual.to-b.dual.from)
		copy(target, b.B)
		add(prox.Equal(target).Function, joined, nil)
		op, offset = pick(l.rows[j]), nil
	}
	add(b.H1, op, offset)
	if f1, _ := asPenalty(b.F1); f1 != nil {
		add(f1, op, offset)
	}
	return true
}

// sideBySide adds operators that start at the given columns. It is nil if one is too large to write out.
func sideBySide(cols int, starts []int, ops ...linop.Operator) linop.Operator {
	var is, js []int
	var values []float64
	for k, op := range ops {
		entries := entriesOf(op)
		if entries == nil {
			return nil
		}
		for i := range entries.Rows {
			index, row := entries.Row(i, nil)
			for at, j := range index {
				is, js, values = append(is, i), append(js, starts[k]+int(j)), append(values, row[at])
			}
		}
	}
	rows, _ := ops[0].Dims()
	return linop.Sparse(rows, cols, is, js, values)
}

// raise writes a point of the original problem as one of the lifted.
func (in *instance) raise(from Point) *Point {
	l := in.lift
	p := &Point{Weights: make([]float64, in.weights), Intercept: from.Intercept, Dual: make([]float64, in.dualSize)}
	copy(p.Weights, from.Weights)
	for j, b := range l.original.blocks {
		if b.x1.to <= len(from.X1) {
			copy(l.rows[j].of(p.Weights), b.x1.of(from.X1))
			copy(in.blocks[l.heir[j]].dual.of(p.Dual), b.dual.of(from.Dual))
		}
	}
	return p
}

// lower is the inverse of raise.
func (in *instance) lower(from Point) Point {
	l, original := in.lift, in.lift.original
	it := original.newIterate()
	for j, b := range original.blocks {
		heir, x1, dual := &in.blocks[l.heir[j]], b.x1.of(it.x1), b.dual.of(it.dual)
		copy(dual, heir.dual.of(from.Dual))
		if !b.penalty {
			copy(x1, l.rows[j].of(from.Weights))
			continue
		}
		if copy(x1, heir.x1.of(from.X1)); b.F1 != nil {
			kernel.Axpy(1, in.blocks[l.heir[j]+1].dual.of(from.Dual), dual)
		}
	}
	return Point{
		Weights: from.Weights[:original.weights], Intercept: from.Intercept,
		X1: it.x1[:original.x1Size-original.added], Dual: it.dual[:original.dualSize-original.added],
	}
}

// padded is a sum with more rows of weights, which it ignores.
type padded struct {
	loss.Sum
	more int
}

func (p padded) Shape() (terms, rows, cols int) {
	terms, rows, cols = p.Sum.Shape()
	return terms, rows + p.more, cols
}

func (p padded) Eval(gradient, w []float64, terms []int32) float64 {
	_, rows, cols := p.Sum.Shape()
	clear(gradient[rows*cols:])
	return p.Sum.Eval(gradient[:rows*cols], w[:rows*cols], terms)
}
