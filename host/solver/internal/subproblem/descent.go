package subproblem

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// descent is coordinate descent on a model, with the split's ΔᵀAᵀ·diag(ρ)·AΔ/2 added if there is
// one. Sweeps find which entries rest on a kink or a bound. Subspace steps and active-set Newton
// steps then move the others together, which ill-conditioning needs.
type descent struct {
	Model
	h     hessian.Coordinates
	x     []float64
	given []prox.Scalar // the separable terms, before they were confined
	split *Split
	// stretch follows diag(ρ)·AΔ, and extra is the diagonal of the split's term.
	stretch, extra []float64
	order          []int32
	shuffled       int // how many come first in the order, and change places for each sweep
	random         *rand.Rand
	work           float64
	atOrigin       bool    // nothing has moved yet
	negligible     float64 // the progress for which no entry is moved
	*descentParts
}

// descentParts keep their memory from one descent to the next.
type descentParts struct {
	subspace  subspace
	activeSet activeSet
	expansion expansion
	greedy    greedyBlock
	confined  []prox.Scalar
}

// Descend minimises a model whose H is a hessian.Coordinates, and writes the result to x. It returns ΔᵀHΔ.
func Descend(x []float64, m Model, accuracy Accuracy) float64 {
	d := newDescent(x, m)
	if d.atOrigin = true; m.Near {
		d.admitViolators()
	}
	*accuracy.Spent += d.run(accuracy)
	if m.Loss != nil {
		return d.expansion.secant()
	}
	step := d.extra // which is free again
	kernel.Combine(step, 1, x, -1, m.Origin)
	return d.h.Inner(step, d.h.Followed(), d.h.Followed())
}

func newDescent(x []float64, m Model) *descent {
	d := &descent{
		Model: m, h: m.H.(hessian.Coordinates), x: x, given: m.Separable, extra: make([]float64, len(x)),
		order: make([]int32, 0, len(x)), random: rand.New(rand.NewPCG(1, uint64(len(x)))),
		descentParts: &m.Factors.parts,
	}
	d.subspace.d, d.activeSet.d = d, d
	d.arrange()
	copy(x, m.Origin)
	d.h.Reset()
	d.confine()
	if m.Loss != nil {
		d.expansion.begin(d)
	}
	return d
}

// arrange sets the order of the sweeps. A fresh random one is not slowed by a strong common direction in the columns.
// Short sparse columns have none. They keep their places, so that sweeps are more alike, as subspace steps need, and
// read memory in order.
func (d *descent) arrange() {
	columns, _ := d.h.(*hessian.Columns)
	for _, short := range []bool{false, true} {
		d.shuffled = len(d.order)
		for i := range d.x {
			if short == (columns != nil && columns.Short(i)) {
				d.order = append(d.order, int32(i))
			}
		}
	}
}

// admitViolators moves the entries that want to leave 0, so that the first active-set step has them too.
func (d *descent) admitViolators() {
	for i, x := range d.Origin {
		if term := &d.Separable[i]; x == 0 && math.Abs(d.Gradient[i]) > term.L1 {
			d.set(i, term.Minimize(d.h.Curvature(i), -d.slope(i)))
			d.atOrigin = false
		}
	}
}

// confine narrows the separable terms to the entries' trust radius about x.
func (d *descent) confine() {
	if d.Radius == nil {
		return
	}
	d.confined = append(d.confined[:0], d.given...)
	d.Separable = d.confined
	for i, radius := range d.Radius {
		term := &d.Separable[i]
		term.Lower, term.Upper = max(term.Lower, d.x[i]-radius), min(term.Upper, d.x[i]+radius)
	}
}

// join adds the split's term, or brings it up to date with ρ.
func (d *descent) join(s *Split) {
	d.split, d.stretch = s, kernel.Sized(d.stretch, len(s.rho))
	s.a.ColumnSquares(d.extra, s.rho)
	moved := make([]float64, len(d.x))
	kernel.Combine(moved, 1, d.x, -1, d.Origin)
	s.a.Multiply(d.stretch, moved, 1)
	kernel.Mul(d.stretch, d.stretch, s.rho)
}

// run goes on from the current x, and returns the work done.
func (d *descent) run(accuracy Accuracy) float64 {
	accelerated := d.subspace.pays()
	if d.work, d.subspace.moving = 0, false; accelerated {
		d.subspace.before.set(d.now())
	}
	first := 2 * d.activeSet.step(accuracy.Stopped)
	d.greedy.begin(d.x)
	d.negligible, d.atOrigin = 0, false
	last := math.Inf(1) // progress on the same quadratic model
	for round := 0; ; round++ {
		before := d.work
		d.random.Shuffle(d.shuffled, func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
		if len(d.activeSet.targets) > 0 { // after an exact factor's step, most moves would be rounding
			d.negligible = negligibleShare * accuracy.Most * first / float64(len(d.x))
		}
		progress, moves := d.sweep()
		if round == 0 {
			first += progress
		}
		done := accuracy.met(progress, first, d.work)
		if accelerated && (!done || d.split == nil && len(d.activeSet.targets) == 0) {
			d.subspace.step()
		}
		strayed := d.Loss != nil && d.expansion.strayed()
		if strayed && !d.expansion.renew() && round < mostCutRounds {
			done = false
		}
		switch {
		case done:
			return d.work
		case strayed:
			last = math.Inf(1)
		default:
			round, slow := d.work-before, progress > last/slowRound
			d.activeSet.factorIfDue(round, slow, moves, accuracy.Team)
			last = progress
			if d.activeSet.step(accuracy.Stopped); slow && len(d.activeSet.targets) == 0 && d.Factors.Room > 0 {
				d.greedy.stepIfDue(&d.activeSet, round, accuracy)
			}
		}
	}
}

// slope is the derivative of the model's smooth part in entry i.
func (d *descent) slope(i int) float64 {
	if d.atOrigin {
		return d.Gradient[i]
	}
	slope := d.Gradient[i] + d.h.Slope(i)
	if d.split != nil {
		index, values := d.split.transposed.Row(i, nil)
		slope += kernel.SparseDot(index, values, d.stretch)
	}
	return slope
}

func (d *descent) set(i int, to float64) {
	if by := to - d.x[i]; by != 0 {
		d.h.Move(i, by)
		d.x[i] = to
		if d.split != nil {
			index, values := d.split.transposed.Row(i, nil)
			for k, row := range index {
				d.stretch[row] += by * values[k] * d.split.rho[row]
			}
		}
	}
}

// sweep minimises over each entry in turn. Its progress is a lower bound on twice the
// model's decrease.
func (d *descent) sweep() (progress float64, moves int) {
	for _, i := range d.order {
		x, slope := d.x[i], d.slope(int(i))
		if term := &d.Separable[i]; x != 0 || !(math.Abs(slope) <= term.L1) || term.Lower > 0 || term.Upper < 0 {
			curvature := d.h.Curvature(int(i)) + d.extra[i]
			if next := term.Minimize(curvature, curvature*x-slope); next != x {
				gain := curvature * (next - x) * (next - x)
				if progress += gain; gain < d.negligible && next != 0 {
					continue
				}
				d.set(int(i), next)
				moves++
			}
		}
	}
	d.work += 20*float64(len(d.order)) + float64(moves)*d.h.MoveWork()
	return progress, moves
}

// appendFree appends the entries in a range that rest on no kink or bound.
func (d *descent) appendFree(free []int32, from, to int) []int32 {
	for i := from; i < to; i++ {
		if d.isFree(i) {
			free = append(free, int32(i))
		}
	}
	return free
}

func (d *descent) isFree(i int) bool {
	term, x := &d.Separable[i], d.x[i]
	return x > term.Lower && x < term.Upper && (x != 0 || term.L1 == 0)
}

// piece gives the ends of the interval around x on which a term is smooth. Both are x where it rests.
func piece(s *prox.Scalar, x float64) (lower, upper float64) {
	switch {
	case x <= s.Lower || x >= s.Upper || x == 0 && s.L1 > 0:
		return x, x
	case s.L1 == 0:
		return s.Lower, s.Upper
	case x > 0:
		return max(s.Lower, 0), s.Upper
	}
	return s.Lower, min(s.Upper, 0)
}

func (d *descent) now() motion { return motion{d.x, d.h.Followed(), d.stretch} }

// inner is a change's product with another, or with Δ, through the smooth part's Hessian.
func (d *descent) inner(u, v motion) float64 {
	total := d.h.Inner(u.x, u.followed, v.followed)
	for row, stretch := range u.stretch {
		if stretch != 0 {
			total += stretch * v.stretch[row] / d.split.rho[row]
		}
	}
	return total
}
