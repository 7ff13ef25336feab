package subproblem

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file keeps the cached factors on the entries that are free.

// factorIfDue factors the free entries anew once slow rounds have cost half as much as that, or
// all of it where a solve with the factor would itself outweigh a round. A round is slow if it
// brings less than a good factor would.
func (s *activeSet) factorIfDue(round float64, slow bool, moves int, team *kernel.Team) {
	d := s.d
	ends, g := d.h.Ends(), d.Factors
	size := moves / len(ends)
	cost := float64(len(ends)) * s.factorWork(size)
	due := cost / 2
	if float64(len(ends)*size*size) > 8*round {
		due = cost
	}
	if slow || len(g.factors) == 0 && round > cost {
		g.owed += round
	}
	if g.owed <= due || g.Room == 0 {
		return
	}
	g.owed, g.factors = 0, slices.Grow(g.factors[:0], len(ends))[:len(ends)]
	room := g.Room
	for id := range g.factors {
		f := &g.factors[id]
		f.discard()
		from, to := s.span(id)
		f.entries = d.appendFree(f.entries, from, to)
		f.size = len(f.entries)
		if room -= float64(f.size * f.size); f.size == 0 || room < 0 || !s.factorFree(f, team) {
			f.discard()
			continue
		}
		f.entries = append(f.entries, slices.Repeat([]int32{vacant}, f.spare())...)
	}
}

func (s *activeSet) factorWork(size int) float64 {
	d := s.d
	work := hessian.CholeskyWork(size) + d.h.GatherWork(size)
	if len(d.Factors.factors) == 0 {
		work += 6 * float64(size*size) // fresh memory
	}
	return work
}

// span gives the entries of a block of the Hessian.
func (s *activeSet) span(block int) (from, to int) {
	d := s.d
	ends := d.h.Ends()
	if block > 0 {
		from = ends[block-1]
	}
	return from, ends[block]
}

func (s *activeSet) factorFree(f *freeFactor, team *kernel.Team) bool {
	d := s.d
	f.u, d.work = hessian.Square(f.u, f.size), d.work+s.factorWork(f.size)
	return hessian.Definite(func(ridge float64) bool {
		d.h.Gather(f.u, f.entries)
		for k, i := range f.entries {
			f.u[k*(f.size+1)] += d.Separable[i].L2
			s.eachTie(i, func(entry int32, value float64) {
				if l, found := slices.BinarySearch(f.entries, entry); found && l >= k {
					f.u[k*f.size+l] += value
				}
			})
		}
		return hessian.Cholesky(f.u, f.size, ridge+factorRidge, team)
	})
}

// eachTie visits the terms in entry i's row of the split's Hessian.
func (s *activeSet) eachTie(i int32, visit func(entry int32, value float64)) {
	d := s.d
	if d.split == nil {
		return
	}
	rows, values := d.split.transposed.Row(int(i), nil)
	for r, at := range rows {
		index, others := d.split.a.Row(int(at), nil)
		for o, entry := range index {
			visit(entry, d.split.rho[at]*values[r]*others[o])
		}
	}
}

// refit corrects a block's factor for the entries that have come to rest or free, and reports
// false if a new one would be cheaper.
func (s *activeSet) refit(f *freeFactor, block int) bool {
	d := s.d
	s.vectors = kernel.Sized(s.vectors, len(f.entries))
	column := s.vectors
	from, to := s.span(block)
	s.known = kernel.Sized(s.known, len(d.x))
	clear(s.known[from:to])
	var resting []int
	for k, i := range f.entries {
		if int(i) >= from && int(i) < to && d.isFree(int(i)) {
			s.known[i] = true
		} else if i != vacant {
			resting = append(resting, k)
		}
	}
	s.free = slices.DeleteFunc(d.appendFree(s.free[:0], from, to), func(i int32) bool { return s.known[i] })
	work := float64(len(resting)+len(s.free))*f.solveWork() + float64(len(s.free)*f.size)*d.h.MoveWork()/2
	if work > s.factorWork(f.size) || len(f.rows)+len(resting)+len(s.free) > 2*f.spare() {
		return false
	}
	d.work += work
	for _, k := range resting {
		if f.vacate(k, column) == nil {
			return false
		}
	}
	return s.admitFree(f)
}

// admitFree gives each entry in s.free a vacant row of the factor, and reports false if there are too few.
func (s *activeSet) admitFree(f *freeFactor) bool {
	d, size := s.d, len(f.entries)
	if len(s.free) == 0 {
		return true
	}
	entries, rows := slices.Clone(f.entries), make([]int, len(s.free))
	for n, i := range s.free {
		if rows[n] = slices.Index(entries, vacant); rows[n] < 0 {
			return false
		}
		entries[rows[n]] = i
	}
	s.vectors = kernel.Sized(s.vectors, len(s.free)*size)
	d.h.Rows(s.vectors, s.free, entries)
	for n, i := range s.free {
		column := s.vectors[n*size:][:size]
		for _, k := range rows[n:] { // which are still vacant
			column[k] = 0
		}
		s.eachTie(i, func(entry int32, value float64) {
			if l := slices.Index(f.entries, entry); l >= 0 {
				column[l] += value
			}
		})
		f.admit(rows[n], i, column, d.h.Curvature(int(i))+d.extra[i]+d.Separable[i].L2)
	}
	return true
}
