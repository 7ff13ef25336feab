package qp

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// This file keeps a guide's factors on the entries that are free.

// leapRidge keeps six digits in the corrections where the free columns are dependent.
const leapRidge = 1e-10

// factorIfDue factors the free entries anew once slow rounds have cost a fifth as much as that. A
// round is slow if it brings less than a good factor would.
func (d *descent) factorIfDue(round float64, slow bool, moves int, team *kernel.Team) {
	ends, g := d.h.Ends(), d.Guide
	cost := float64(len(ends)) * d.factorWork(moves/len(ends))
	if slow || len(g.factors) == 0 && round > cost {
		g.owed += round
	}
	if 5*g.owed <= cost {
		return
	}
	g.owed, g.factors = 0, slices.Grow(g.factors[:0], len(ends))[:len(ends)]
	room := g.Room
	for id := range g.factors {
		f := &g.factors[id]
		f.discard()
		f.entries = d.appendFreeIn(f.entries, id)
		f.size = len(f.entries)
		if room -= float64(f.size * f.size); f.size == 0 || room < 0 || !d.factorFree(f, team) {
			f.discard()
			continue
		}
		f.entries = append(f.entries, slices.Repeat([]int32{vacant}, f.spare())...)
	}
}

func (d *descent) factorWork(size int) float64 {
	work := choleskyWork(size) + d.h.GatherWork(size)
	if len(d.Guide.factors) == 0 {
		work += 6 * float64(size*size) // fresh memory
	}
	return work
}

// appendFreeIn appends the free entries of a block of the Hessian.
func (d *descent) appendFreeIn(free []int32, block int) []int32 {
	ends, from := d.h.Ends(), 0
	if block > 0 {
		from = ends[block-1]
	}
	return d.appendFree(free, from, ends[block])
}

func (d *descent) factorFree(f *freeFactor, team *kernel.Team) bool {
	f.u, d.work = square(f.u, f.size), d.work+d.factorWork(f.size)
	return definite(func(ridge float64) bool {
		d.h.Gather(f.u, f.entries)
		for k, i := range f.entries {
			f.u[k*(f.size+1)] += d.Own[i].L2
			d.addSplit(f.u[k*f.size:][:f.size], f.entries, k)
		}
		return cholesky(f.u, f.size, ridge+leapRidge, team)
	})
}

// addSplit adds the split's term to the upper triangle's row for free entry k.
func (d *descent) addSplit(row []float64, free []int32, k int) {
	if d.split == nil {
		return
	}
	rows, values := d.split.transposed.Row(int(free[k]), nil)
	for r, at := range rows {
		index, others := d.split.a.Row(int(at), nil)
		for o, entry := range index {
			if l, found := slices.BinarySearch(free, entry); found && l >= k {
				row[l] += d.split.rho[at] * values[r] * others[o]
			}
		}
	}
}

// refit corrects a block's factor for the entries that have come to rest or free, and reports
// false if a new one would be cheaper. column is scratch.
func (d *descent) refit(f *freeFactor, block int, column []float64) bool {
	d.known = kernel.Sized(d.known, len(d.x))
	clear(d.known)
	var resting []int
	for k, i := range f.entries {
		if i >= 0 && d.isFree(int(i)) {
			d.known[i] = true
		} else if i != vacant {
			resting = append(resting, k)
		}
	}
	d.free = slices.DeleteFunc(d.appendFreeIn(d.free[:0], block), func(i int32) bool { return d.known[i] })
	work := float64(len(resting)+len(d.free))*f.solveWork() + float64(len(d.free)*f.size)*d.h.MoveWork()/2
	if work > d.factorWork(f.size) || len(f.rows)+len(resting)+len(d.free) > 2*f.spare() {
		return false
	}
	d.work += work
	for _, k := range resting {
		if f.vacate(k, column) == nil {
			return false
		}
	}
	for _, i := range d.free {
		k := slices.Index(f.entries, vacant)
		if k < 0 {
			return false
		}
		d.hessianColumn(column, int(i), f.entries)
		f.admit(k, i, column, d.h.Curvature(int(i))+d.extra[i]+d.Own[i].L2)
	}
	return true
}

// hessianColumn writes column i of the smooth part's Hessian, in the listed rows.
func (d *descent) hessianColumn(column []float64, i int, entries []int32) {
	now := d.now()
	d.leapt.set(now)
	d.h.Reset()
	clear(d.stretch)
	d.follow(i, 1)
	for k, j := range entries {
		if column[k] = 0; j >= 0 {
			column[k] = d.bend(int(j))
		}
	}
	now.set(d.leapt)
}
