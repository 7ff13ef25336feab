package qp

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// leapAll leaps with every factor that still fits, and returns the model's decrease.
func (d *descent) leapAll() (decrease float64) {
	if len(d.Guide.factors) != len(d.h.Ends()) {
		d.Guide.discard()
	}
	for id := range d.Guide.factors {
		f := &d.Guide.factors[id]
		if f.size == 0 {
			continue
		}
		share, gain := d.leap(f, id)
		if decrease += gain; share < 0.1 {
			f.discard()
		}
	}
	return decrease
}

// leap minimises the model over a block's free entries, as far as the factor fits the model. It
// returns the share of the factor's step that it took.
func (d *descent) leap(f *freeFactor, block int) (share, decrease float64) {
	size := len(f.entries)
	d.leaping = kernel.Sized(d.leaping, 6*size)
	clear(d.leaping)
	part := func(id int) []float64 { return d.leaping[id*size:][:size] }
	x, pull, step, lower, upper, scratch := part(0), part(1), part(2), part(3), part(4), part(5)
	if !d.refit(f, block, scratch) {
		return 0, 0
	}
	d.free = append(d.free[:0], f.entries...)
	for k, i := range d.free {
		if i != vacant {
			own, _ := d.Own[i].Slopes(d.x[i])
			x[k], pull[k] = d.x[i], -d.slope(int(i))-own
			lower[k], upper[k] = piece(&d.Own[i], d.x[i])
		}
	}
	f.solve(step, pull)
	corrections := len(f.rows)
	f.walk(x, step, lower, upper, scratch, d.patience(f))
	d.work += float64(f.size)*d.h.MoveWork() + float64(1+len(f.rows)-corrections)*f.solveWork()
	return d.moveTowards(x, pull, d.free)
}

// patience allows a walk as many corrections as cost a few factorings.
func (d *descent) patience(f *freeFactor) func() bool {
	left := min(int(4*d.factorWork(f.size)/f.solveWork())+30, len(f.entries))
	return func() bool {
		left--
		return left >= 0 && !d.stopped()
	}
}

// walk adds the step to x. An entry that reaches a limit on the way stays there, and the rest go
// on, corrected for it.
func (f *freeFactor) walk(x, step, lower, upper, scratch []float64, patient func() bool) {
	for patient() {
		length, stop, at := reach(x, step, lower, upper)
		if kernel.Axpy(length, step, x); stop < 0 {
			break
		}
		x[stop] = at
		vector := f.vacate(stop, scratch)
		if vector == nil {
			break
		}
		kernel.Combine(step, 1-length, step, -(1-length)*step[stop], vector)
		step[stop] = 0
	}
	for k := range x {
		x[k] = min(max(x[k], lower[k]), upper[k])
	}
}

// moveTowards goes to the target, or to the model's least value on the way if that is much nearer.
// pull is minus the model's slope. It returns the share of the way that it went.
func (d *descent) moveTowards(target, pull []float64, entries []int32) (share, decrease float64) {
	now := d.now()
	d.leapt.set(now)
	var gain, bend float64
	for k, i := range entries {
		if i != vacant {
			by := target[k] - d.x[i]
			gain, bend = gain+by*pull[k], bend+by*by*d.Own[i].L2
			d.set(int(i), target[k])
		}
	}
	d.swept.combine(1, now, -1, d.leapt)
	bend += d.inner(d.swept, d.swept)
	switch share = gain / bend; {
	case !(gain > 0 && share > 0):
		now.set(d.leapt)
		return 0, 0
	case share < 0.6:
		now.combine(1, d.leapt, share, d.swept)
	default:
		share = 1
	}
	return share, share * (gain - share*bend/2)
}

// reach returns how much of the step, at most all, keeps x within its limits, and which entry then
// stops it and where. The entry is -1 if none does.
func reach(x, step, lower, upper []float64) (length float64, stop int, at float64) {
	length, stop = 1, -1
	for k, by := range step {
		limit := upper[k]
		if by < 0 {
			limit = lower[k]
		}
		if room := math.Abs(limit - x[k]); room < length*math.Abs(by) {
			length, stop, at = room/math.Abs(by), k, limit
		}
	}
	return length, stop, at
}
