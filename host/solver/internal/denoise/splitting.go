package denoise

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/taut"
)

// splitting is ADMM between the trunk, which has the loss, and the branches, which have their own
// copies of the nodes that they pass. Each side is then a set of chains, solved exactly.
type splitting struct {
	*signal
	trunk, branches *paths
	work            []workspace

	// Along the trunk: the last answer. The copies of place i are list[first[i]:first[i+1]].
	x           []float64
	first, list []int32
	// Along the branches: the place in the trunk, the copy, the multiplier of their equality, and what
	// those add to the trunk's data.
	home                       []int32
	copies, multipliers, pulls []float64
	rho                        float64
	// softness multiplies rho at each node, and copySoftness at each copy. Both are nil without holes.
	softness, copySoftness []float64
	// unit is the rho for a penalty of 1.
	unit float64
	// even says that the trunk's nodes have equal weights and equally many copies.
	even bool

	pieces pieces
}

// workspace is one thread's.
type workspace struct {
	taut.Refiner
	y, weights, bounds, flows []float64
	_                         [64]byte
}

// relaxation is ADMM's. Nearer 2, the smallest pieces swing to and fro.
const relaxation = 1.65

func newSplitting(s *signal, trunk, branches *paths) *splitting {
	a := &splitting{signal: s, x: make([]float64, s.Size), first: make([]int32, s.Size+1)}
	a.trunk, a.branches = trunk, branches
	a.work = make([]workspace, a.team().Size())
	copies := a.branches.size()
	a.home, a.list = make([]int32, copies), make([]int32, copies)
	a.copies, a.multipliers, a.pulls = make([]float64, copies), make([]float64, copies), make([]float64, copies)
	place := make([]int32, s.Size)
	for i, node := range a.trunk.nodes {
		place[node] = int32(i)
	}
	start, softness := findHoles(s)
	if a.softness = softness; softness != nil {
		for _, node := range branches.nodes {
			a.copySoftness = append(a.copySoftness, a.softness[node])
		}
	}
	branches.each(a.team(), func(_, from, to int) {
		for k := from; k < to; k++ {
			a.home[k], a.copies[k] = place[branches.nodes[k]], start[branches.nodes[k]]
		}
	})
	for _, i := range a.home {
		a.first[i]++
	}
	a.even = s.weights == nil
	for i, each := 0, a.first[0]; i < s.Size; i++ {
		a.even = a.even && (i+1 == s.Size || a.first[i+1] == each)
		a.first[i+1] += a.first[i]
	}
	for k, i := range a.home {
		a.first[i]--
		a.list[a.first[i]] = int32(k)
	}
	a.unit = a.findUnit()
	return a
}

// findUnit shares a node's penalty among its copies. A row of little weight moves by about its edges'
// bounds over rho in a step, so there rho is also small enough for it to reach its neighbours.
func (a *splitting) findUnit() float64 {
	unit := float64(a.Size) / float64(max(a.Size, len(a.copies)))
	if a.weights == nil {
		return unit
	}
	if strength := a.branches.strength(a.y); strength < 1 {
		unit *= strength
	}
	return unit
}

// startAt takes the copies and their multipliers from a point.
func (a *splitting) startAt(it instance.Iterate) {
	flows := append([]float64(nil), it.Dual...)
	for _, v := range a.variations {
		v.toFlows(v.Dual.Of(flows), a.rows)
	}
	a.branches.each(nil, func(_, from, to int) {
		before := 0.0
		for k := from; k < to; k++ {
			flow := 0.0
			if k+1 < to {
				edge, bound := a.branches.edges[k], a.branches.boundAt(k)
				flow = min(max(along(edge, flows[indexOf(edge)]), -bound), bound)
			}
			a.copies[k], a.multipliers[k], before = it.X2[a.branches.nodes[k]], before-flow, flow
			if a.copySoftness != nil {
				a.multipliers[k] /= a.copySoftness[k]
			}
		}
	})
}

// along converts between an edge's flow and that of a path through it.
func along(edge int32, flow float64) float64 {
	if edge < 0 {
		return -flow
	}
	return flow
}

func (a *splitting) step(penalty float64) {
	a.setPenalty(penalty * a.unit)
	a.trunk.each(a.team(), a.stepTrunk)
	a.branches.each(a.team(), a.stepBranch)
}

// chainOf is a path's problem, divided by scale. The caller writes its data.
func (w *workspace) chainOf(p *paths, from, to int, scale float64) taut.Chain {
	w.y = kernel.Sized(w.y, to-from)
	c := taut.Chain{Y: w.y, Bound: p.bound / scale}
	if p.bounds != nil {
		w.bounds = kernel.Sized(w.bounds, to-from)
		kernel.Scale(w.bounds, 1/scale, p.bounds[from:])
		c.Bounds = w.bounds
	}
	return c
}

// trunkChain is the problem of a path of the trunk, divided by scale, without its data.
func (a *splitting) trunkChain(w *workspace, from, to int) (c taut.Chain, scale float64) {
	if a.even {
		scale = 1 + a.rho*float64(a.first[1])
		return w.chainOf(a.trunk, from, to, scale), scale
	}
	c, w.weights = w.chainOf(a.trunk, from, to, 1), kernel.Sized(w.weights, to-from)
	for i := from; i < to; i++ {
		node, rho := a.trunk.nodes[i], a.rho
		if a.softness != nil {
			rho *= a.softness[node]
		}
		w.weights[i-from] = a.weight(int(node)) + rho*float64(a.first[i+1]-a.first[i])
	}
	c.Weights = w.weights
	return c, 1
}

// branchChain is the problem of a branch, divided by rho, without its data. Its multipliers are kept
// divided by its weights, so that the steps need not know of those.
func (a *splitting) branchChain(w *workspace, from, to int) taut.Chain {
	c := w.chainOf(a.branches, from, to, a.rho)
	if a.copySoftness != nil && slices.Min(a.copySoftness[from:to]) < 1 {
		c.Weights = a.copySoftness[from:to]
	}
	return c
}

// setPenalty gives the trunk's next solve its rho, and what the copies add to its data.
func (a *splitting) setPenalty(rho float64) {
	a.rho = rho
	a.branches.each(a.team(), func(_, from, to int) {
		kernel.Combine(a.pulls[from:to], rho, a.copies[from:], -1, a.multipliers[from:])
		if a.copySoftness != nil {
			kernel.Mul(a.pulls[from:to], a.pulls[from:to], a.copySoftness[from:])
		}
	})
}

// fillTarget writes the data of a path of the trunk, and returns its problem.
func (a *splitting) fillTarget(w *workspace, from, to int) (c taut.Chain, scale float64) {
	c, scale = a.trunkChain(w, from, to)
	first, list, pulls, y := a.first[from:to+1], a.list, a.pulls, a.y
	if a.even && a.first[1] == 1 { // as in a picture
		list, target, share := list[from:to], c.Y[:to-from], 1/scale
		for i, node := range a.trunk.nodes[from:to] {
			target[i] = (y[node] + pulls[list[i]]) * share
		}
		return c, scale
	}
	for i, node := range a.trunk.nodes[from:to] {
		if c.Y[i] = y[node]; first[i] == first[i+1] {
			continue
		}
		total, weight := a.weight(int(node))*y[node], scale
		for _, k := range list[first[i]:first[i+1]] {
			total += pulls[k]
		}
		if c.Weights != nil {
			weight = c.Weights[i]
		}
		c.Y[i] = total / weight
	}
	return c, scale
}

func (a *splitting) stepTrunk(worker, from, to int) {
	c, _ := a.fillTarget(&a.work[worker], from, to)
	a.work[worker].Refine(&c, a.x[from:to])
}

func (a *splitting) stepBranch(worker, from, to int) {
	w, copies, multipliers := &a.work[worker], a.copies[from:to], a.multipliers[from:to]
	c := a.branchChain(w, from, to)
	x, y := a.x, c.Y[:to-from]
	for k, i := range a.home[from:to] {
		y[k] = x[i]
	}
	kernel.Combine3(y, relaxation, y, 1-relaxation, copies, 1/a.rho, multipliers)
	w.Refine(&c, copies)
	kernel.Axpy(-1, copies, y)
	kernel.Scale(multipliers, a.rho, y)
}

// writeFlows puts the flows of a path's answer x in the dual.
func (w *workspace) writeFlows(dual []float64, c taut.Chain, x []float64, edges []int32, scale float64) {
	w.flows = kernel.Sized(w.flows, len(x)-1)
	c.Flows(w.flows, x)
	for k, flow := range w.flows {
		dual[indexOf(edges[k])] = along(edges[k], scale*flow)
	}
}

// solveTrunk writes the trunk's answer and its flows. Where there are no branches, that is all.
func (a *splitting) solveTrunk(it instance.Iterate) {
	a.trunk.each(a.team(), func(worker, from, to int) {
		w, x := &a.work[worker], a.x[from:to]
		c, scale := a.fillTarget(w, from, to)
		if a.branches.size() == 0 {
			c.Solve(x)
		} else {
			w.Refine(&c, x)
		}
		w.writeFlows(it.Dual, c, x, a.trunk.edges[from:], scale)
		for i, node := range a.trunk.nodes[from:to] {
			it.X2[node] = x[i]
		}
	})
}

// finish writes the last step's flows, and the weights that its ties and jumps imply.
func (a *splitting) finish(it instance.Iterate) {
	for _, v := range a.variations { // no path has the edges whose bound is 0
		clear(v.Dual.Of(it.Dual))
	}
	a.branches.each(a.team(), func(worker, from, to int) {
		w := &a.work[worker]
		c := a.branchChain(w, from, to)
		kernel.Combine(c.Y, 1, a.copies[from:], 1/a.rho, a.multipliers[from:])
		w.writeFlows(it.Dual, c, a.copies[from:to], a.branches.edges[from:], a.rho)
	})
	// Without a penalty, the trunk's flows are the best for the branches', which gains a third of the
	// steps. A row of weight 0 needs a trace of one.
	if a.weights == nil {
		a.setPenalty(0)
	} else {
		a.setPenalty(1e-3 * a.rho)
	}
	a.solveTrunk(it)
	a.pieces.reset(a.Size)
	a.pieces.read(a.trunk, a.x, it.Dual)
	a.pieces.read(a.branches, a.copies, it.Dual)
	a.pieces.level(a.signal, it.X2)
}
