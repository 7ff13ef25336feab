package qp

import (
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// descent is coordinate descent on a model with the split's ΔᵀAᵀ·diag(ρ)·AΔ/2 added, if there is one. Sweeps find which entries
// rest on a kink or a bound; a leap then moves the others together, which ill-conditioning needs.
type descent struct {
	Model
	h     Coordinates
	x     []float64
	split *Split
	// stretch follows diag(ρ)·AΔ, and extra is the diagonal of the split's term.
	stretch, extra []float64
	order          []int32
	random         *rand.Rand
	work           float64
	unleapt        float64 // work on sweeps since the last leap
	history        *anderson
}

// Descend minimises a model whose H is a Coordinates, and writes the result to x.
func Descend(x []float64, m Model, effort Effort) {
	newDescent(x, m).run(effort)
}

func newDescent(x []float64, m Model) *descent {
	d := &descent{
		Model: m, h: m.H.(Coordinates), x: x, extra: make([]float64, len(x)),
		order: kernel.RowNumbers(len(x)), random: rand.New(rand.NewPCG(1, uint64(len(x)))),
	}
	copy(x, m.Origin)
	d.h.Reset()
	return d
}

// join adds the split's term, or brings it up to date with ρ.
func (d *descent) join(s *Split) {
	d.split, d.stretch = s, kernel.Sized(d.stretch, len(s.rho))
	columnSquares(d.extra, s.a, s.rho)
	moved := make([]float64, len(d.x))
	kernel.Combine(moved, 1, d.x, -1, d.Origin)
	s.a.Multiply(d.stretch, moved, 1)
	kernel.Mul(d.stretch, d.stretch, s.rho)
}

// run goes on from the current x, and returns the work done.
func (d *descent) run(effort Effort) float64 {
	d.work = 0
	if dense, ok := d.h.(*Dense); ok {
		d.runDense(dense, effort)
	} else {
		d.runExtrapolated(effort)
	}
	return d.work
}

// runDense sweeps in fresh random orders, which a strong common direction in the columns does not
// slow, and leaps by a factorisation whenever the sweeps have cost half as much as one.
func (d *descent) runDense(h *Dense, effort Effort) {
	first := -1.0
	for {
		d.random.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
		progress, moves := d.sweep(d.order)
		if first < 0 {
			first = progress
		}
		if effort.met(progress, first, d.work) {
			return
		}
		if blocks := len(h.Blocks); 2*d.unleapt > float64(blocks)*choleskyWork(moves/blocks) {
			for id := range h.Blocks {
				d.leap(&h.Blocks[id], effort.Team)
			}
			d.unleapt = 0
		}
	}
}

// runExtrapolated sweeps all entries once, then those that move a few times in the same order, and
// extrapolates from these.
func (d *descent) runExtrapolated(effort Effort) {
	const depth = 5
	if d.history == nil {
		d.history = newAnderson(len(d.x), depth)
	}
	before, free := make([]float64, len(d.x)), make([]int32, 0, len(d.x))
	first := -1.0
	for {
		progress, _ := d.sweep(d.order)
		if first < 0 {
			first = progress
		}
		if effort.met(progress, first, d.work) {
			return
		}
		free = d.appendFree(free[:0], 0, len(d.x))
		d.history.forget()
		for range depth + 1 {
			copy(before, d.x)
			progress, _ = d.sweep(free)
			kernel.Axpy(-1, d.x, before)
			d.history.record(d.x, before)
			if effort.met(progress, first, d.work) {
				return
			}
		}
		if d.history.count > 2 && d.history.extrapolate(before) {
			d.try(before, free)
		}
	}
}

// slope is the derivative of the model's smooth part in entry i.
func (d *descent) slope(i int) float64 {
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
			kernel.SparseAxpyScaled(by, index, values, d.split.rho, d.stretch)
		}
	}
}

// sweep minimises over each listed entry in turn. Its progress is a lower bound on twice the
// model's decrease.
func (d *descent) sweep(entries []int32) (progress float64, moves int) {
	diagonal := d.h.Diagonal()
	for _, i := range entries {
		curvature, x := diagonal[i]+d.extra[i], d.x[i]
		if next := d.Own[i].Minimize(curvature, curvature*x-d.slope(int(i))); next != x {
			progress += curvature * (next - x) * (next - x)
			d.set(int(i), next)
			moves++
		}
	}
	work := 20*float64(len(entries)) + float64(moves)*d.h.MoveWork()
	d.work, d.unleapt = d.work+work, d.unleapt+work
	return progress, moves
}

// appendFree appends the entries in a range that rest on no kink or bound.
func (d *descent) appendFree(free []int32, from, to int) []int32 {
	for i := from; i < to; i++ {
		if least, most := d.Own[i].Slopes(d.x[i]); least == most {
			free = append(free, int32(i))
		}
	}
	return free
}

// piece gives the ends of the interval around free entry i on which its term is smooth.
func (d *descent) piece(i int32) (lower, upper float64) {
	s := d.Own[i]
	switch {
	case s.L1 == 0:
		return s.Lower, s.Upper
	case d.x[i] > 0:
		return max(s.Lower, 0), s.Upper
	}
	return s.Lower, min(s.Upper, 0)
}

// try moves the free entries to the target, as far as their pieces go, if that lowers the model.
func (d *descent) try(target []float64, free []int32) {
	start, change := slices.Clone(d.x), 0.0
	for _, i := range free {
		if lower, upper := d.piece(i); d.x[i] != 0 {
			target[i] = min(max(target[i], lower), upper)
		} else {
			target[i] = 0
		}
		by := target[i] - d.x[i]
		change += by*d.slope(int(i)) + by*by*(d.h.Diagonal()[i]+d.extra[i])/2 + d.Own[i].Value(target[i]) - d.Own[i].Value(d.x[i])
		d.set(int(i), target[i])
	}
	d.work += float64(len(free)) * d.h.MoveWork()
	if !(change < 0) {
		for _, i := range free {
			d.set(int(i), start[i])
		}
	}
}
