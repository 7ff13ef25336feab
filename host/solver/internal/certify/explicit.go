package certify

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/explicit"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Guess is a point of an explicit problem, with multipliers that nearly balance there.
type Guess struct {
	Image, Dual []float64
	// Anchors are where Dual is a subgradient of the terms that have no known conjugate.
	Anchors []float64
	// Hessian is factored, and says how freely each multiplier may be changed. Explicit spoils it.
	Hessian *explicit.Hessian
	// Radius bounds the distance from the point to a minimiser, in the Hessian's norm. Room is the
	// squared change, in the inverse norm, that keeps the multipliers in their domains.
	Radius, Room float64
}

// Explicit bounds the optimum of an explicit problem from below. Where some columns are too nearly
// dependent for that, it lists them.
func Explicit(p *explicit.Problem, g Guess) (b Bound, unresolved []int) {
	dual, move, leftover := project(p, g)
	atZero := dualValue(p, g, dual, move, 0) // which is the best one where the optimum is 0
	flat, unresolved := droppedAreFlat(p, g.Hessian)
	if !flat || !(caution*caution*leftover <= g.Room) {
		return atZero, unresolved
	}
	t := 1.0
	for i := range p.Terms {
		if h, ok := p.Terms[i].Penalty.(prox.Dual); ok {
			t = min(t, h.Shrink(p.Terms[i].Of(dual), p.Terms[i].Cols))
		}
	}
	b = dualValue(p, g, dual, move, t)
	if b.Lower -= caution * math.Sqrt(leftover) * g.Radius; b.Lower > atZero.Lower {
		return b, nil
	}
	return atZero, nil
}

// dualValue is the dual objective at t times multipliers that balance, written about the point so
// that no offset cancels. A term with no conjugate is charged for each change in its multiplier,
// over a move as long as its argument.
func dualValue(p *explicit.Problem, g Guess, dual, move []float64, t float64) Bound {
	b := Bound{Proven: true}
	for i := range p.Terms {
		term := &p.Terms[i]
		a, scaled := term.Of(g.Image), slices.Clone(term.Of(dual))
		kernel.Scale(scaled, t, scaled)
		if conjugate, known := conjugateOf(term, scaled); known {
			b.Lower += kernel.Dot(scaled, a) - conjugate - rounding*(kernel.DotAbs(scaled, a)+math.Abs(conjugate))
			continue
		}
		anchor, subgradient := term.Of(g.Anchors), term.Of(g.Dual)
		value := term.Value(anchor)
		b.Lower, b.Proven = b.Lower+value-(1-t)*math.Abs(value), false
		if t == 0 && !(value >= 0 && value < nearZero*p.Size) {
			return noBound()
		}
		if term.Smooth != nil {
			b.Lower -= valueNoise(term, anchor)
		}
		typical := kernel.SumAbs(anchor) / float64(len(a))
		for k, u := range subgradient {
			distance := math.Abs(anchor[k]) + typical
			if term.Loss != nil {
				distance = math.Abs(anchor[k] - term.Y[k])
			}
			change, moved := term.Of(dual)[k]-u, term.Of(move)[k]
			if term.Smooth != nil { // whose Hessian has been looked for in every direction
				b.Lower -= t * caution * change * moved
			} else {
				b.Lower += t * (u*(a[k]-anchor[k]) - math.Abs(change)*(distance+math.Abs(moved)))
			}
		}
	}
	if math.IsNaN(b.Lower) {
		return noBound()
	}
	return b
}

// valueNoise measures the rounding in a function's own evaluation, from points a few bits away.
func valueNoise(t *explicit.Term, a []float64) (noise float64) {
	value, near := t.Value(a), make([]float64, len(a))
	for bits := 1.0; bits <= 8; bits++ {
		kernel.Scale(near, 1+bits*0x1p-52, a)
		noise += math.Abs(t.Value(near) - value)
	}
	return noise
}

// project corrects the multipliers until Aᵀ·dual vanishes, by the least change in the inverse
// Hessian's norm. One that would lose its sign is set to 0 for good. It also returns the image of
// the Newton step that this amounts to, and the squared length of the correction that is still due.
func project(p *explicit.Problem, g Guess) (dual, total []float64, leftover float64) {
	const mostRounds, mostRefinements = 6, 10
	h, start := g.Hessian, slices.Clone(g.Dual)
	step, move := make([]float64, p.A.Cols), make([]float64, p.A.Rows)
	for round := 1; ; round++ {
		dual, total, leftover = slices.Clone(start), make([]float64, len(move)), math.Inf(1)
		for refinement := 1; ; refinement++ {
			last := leftover
			if leftover = h.Newton(step, move, dual); !(leftover < last/4) || refinement == mostRefinements {
				break
			}
			h.Spread(dual, h.Along(move))
			kernel.Axpy(1, move, total)
		}
		changes, released := h.Along(total), make([]float64, len(h.Weights))
		count := 0
		for _, s := range h.Signed {
			if h.Weights[s.Row] > 0 && s.Sign*(s.Multiplier+changes[s.Row]) < math.Abs(changes[s.Row]) {
				h.Weights[s.Row], released[s.Row] = 0, -s.Multiplier
				count++
			}
		}
		if count == 0 || round == mostRounds {
			return dual, total, leftover
		}
		h.Spread(start, released)
		h.Factor()
	}
}

// conjugateOf is the term's conjugate at u, if that is known.
func conjugateOf(t *explicit.Term, u []float64) (value float64, known bool) {
	if h, ok := t.Penalty.(prox.Dual); ok {
		return h.Conjugate(u, t.Cols), true
	}
	l, ok := t.Loss.(loss.Dual)
	if !ok {
		return 0, false
	}
	slopes, values := make([]float64, len(u)), make([]float64, len(t.Share))
	for i := range u {
		slopes[i] = u[i] / t.Share[i/t.Cols]
	}
	l.Conjugate(values, slopes, t.Y, t.Cols)
	return kernel.Dot(values, t.Share), true
}

// droppedAreFlat checks the columns that the factor dropped, against a factor in which all rows count
// alike: very unequal weights can hide a direction that the problem does see. A column that is made
// up of others counts as dependent only if those are clearly independent, or else it may be one more
// in a series of ever smaller pivots, as the powers of a year are.
func droppedAreFlat(p *explicit.Problem, h *explicit.Hessian) (flat bool, variables []int) {
	var dropped []int
	for j, pivot := range h.QR.Pivots {
		if pivot == 0 {
			dropped = append(dropped, j)
		}
	}
	if dropped == nil {
		return true, nil
	}
	h.Equilibrate()
	h.Factor()
	for _, j := range dropped {
		if h.QR.Pivots[j] > 0 {
			return false, nil
		}
	}
	if j := unevenColumn(p, h, dropped); j >= 0 {
		return false, h.QR.Dependency(j)
	}
	doubtful := func(j int) bool { return h.QR.Pivots[j] > 0 && h.QR.Pivots[j] < clearPivot }
	for _, j := range dropped {
		if !slices.ContainsFunc(h.QR.Pivots[:j], func(pivot float64) bool { return pivot > 0 && pivot < clearPivot }) {
			continue
		}
		if variables = h.QR.Dependency(j); slices.ContainsFunc(variables, doubtful) {
			return false, variables
		}
	}
	return true, nil
}

// unevenColumn takes a random move in the dropped columns, and lets the others make up for it as
// well as they can, against the rows themselves. If the rows then see more than their own rounding,
// it returns a dropped column, and else -1.
func unevenColumn(p *explicit.Problem, h *explicit.Hessian, dropped []int) int {
	const refinements, dataRounding = 3, 1e-14
	random := rand.New(rand.NewPCG(1, 2))
	v, step := explicit.NewVector(make([]float64, p.A.Cols)), make([]float64, p.A.Cols)
	move, correction := make([]float64, p.A.Rows), make([]float64, p.A.Rows)
	for _, j := range dropped {
		v.High[j] = random.NormFloat64() * p.Scale[j]
	}
	p.Move(move, v.High)
	for range refinements {
		dual := make([]float64, p.A.Rows)
		h.Spread(dual, h.Along(move))
		h.Newton(step, correction, dual)
		v.Add(1, step)
		kernel.Axpy(1, correction, move)
	}
	seen, size, magnitudes := 0.0, 0.0, p.A.Magnitudes(v.High, 1)
	for row, weight := range h.Weights {
		index, values := h.Root.Row(row, nil)
		along, terms := kernel.SparseDot(index, values, move), 0.0
		for k, i := range index {
			terms += math.Abs(values[k]) * magnitudes[i]
		}
		seen, size = seen+weight*along*along, size+weight*terms*terms
	}
	if seen <= dataRounding*dataRounding*size {
		return -1
	}
	return dropped[len(dropped)-1]
}
