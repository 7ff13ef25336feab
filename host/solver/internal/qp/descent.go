package qp

import (
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// descent is coordinate descent on a model, with the split's ΔᵀAᵀ·diag(ρ)·AΔ/2 added if there is
// one. Sweeps find which entries rest on a kink or a bound; strides and leaps then move the others
// together, which ill-conditioning needs.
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
	momentum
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

// run goes on from the current x, and returns the work done. Its sweeps take fresh random orders,
// which a strong common direction in the columns does not slow.
func (d *descent) run(effort Effort) float64 {
	const (
		wholeEvery = 4  // sweeps; the others leave out resting entries, where a slope costs much
		farEvery   = 12 // sweeps
	)
	dense, isDense := d.h.(*Dense)
	striding := d.strideWork() < float64(len(d.x))*d.h.MoveWork()
	if d.work = 0; striding {
		d.halt()
	}
	var first float64
	var free []int32
	for round := 0; ; round++ {
		entries := d.order
		if !isDense && round%wholeEvery > 0 {
			free = d.appendFree(free[:0], 0, len(d.x))
			entries = free
		}
		d.random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		progress, moves := d.sweep(entries)
		if round == 0 {
			first = progress
		}
		done := effort.met(progress, first, d.work)
		if striding && (!done || d.split == nil) {
			d.stride()
		}
		if done {
			return d.work
		}
		if striding && round%farEvery == farEvery-1 {
			d.strideFar(round < farEvery)
		}
		if isDense {
			d.leapIfDue(dense, moves, effort.Team)
		}
	}
}

// leapIfDue leaps whenever the sweeps have cost half as much as factoring the entries that move.
func (d *descent) leapIfDue(h *Dense, moves int, team *kernel.Team) {
	if blocks := len(h.Blocks); 2*d.unleapt > float64(blocks)*choleskyWork(moves/blocks) {
		for id := range h.Blocks {
			d.leap(&h.Blocks[id], team)
		}
		d.unleapt = 0
		d.halt()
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

// piece gives the ends of the interval around x on which a term is smooth. Both are x where it rests.
func piece(s prox.Scalar, x float64) (lower, upper float64) {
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

// try moves the free entries to the target, as far as their pieces go, if that lowers the model.
func (d *descent) try(target []float64, free []int32) {
	start, change := slices.Clone(d.x), 0.0
	for _, i := range free {
		lower, upper := piece(d.Own[i], d.x[i])
		target[i] = min(max(target[i], lower), upper)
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
