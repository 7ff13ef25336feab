package subproblem

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// activeSet takes Newton steps on the entries that rest on no kink or bound, with the cached factors.
type activeSet struct {
	d              *descent
	targets        []target
	free           []int32
	known          []bool
	vectors        []float64 // storage
	before, change motion
}

// step minimises the model over the free entries, as far as the factors still fit it, and returns
// its decrease.
func (s *activeSet) step(stopped func() bool) float64 {
	d := s.d
	g := d.Factors
	if len(g.factors) != len(d.h.Ends()) {
		g.discard()
	}
	s.targets = s.targets[:0]
	for id := range g.factors {
		if f := &g.factors[id]; f.size > 0 && s.refit(f, id) {
			s.aim(f, stopped)
		} else {
			f.discard()
		}
	}
	if len(s.targets) == 0 {
		return 0
	}
	share, decrease := s.moveTowardsTargets()
	if share < 0.1 {
		g.discard()
	}
	return decrease
}

// target is where a step takes an entry, with minus the model's slope in it.
type target struct {
	entry        int32
	to, residual float64
}

// aim adds the targets of a factor's entries.
func (s *activeSet) aim(f *freeFactor, stopped func() bool) {
	d := s.d
	size := len(f.entries)
	s.vectors = kernel.Sized(s.vectors, 6*size)
	clear(s.vectors)
	part := func(id int) []float64 { return s.vectors[id*size:][:size] }
	x, residual, step, lower, upper, scratch := part(0), part(1), part(2), part(3), part(4), part(5)
	s.free = append(s.free[:0], f.entries...)
	for k, i := range s.free {
		if i != vacant {
			slope, _ := d.Separable[i].Slopes(d.x[i])
			x[k], residual[k] = d.x[i], -d.slope(int(i))-slope
			lower[k], upper[k] = piece(&d.Separable[i], d.x[i])
		}
	}
	f.solve(step, residual)
	corrected := len(f.rows)
	f.walk(x, step, lower, upper, scratch, s.corrections(f, stopped))
	d.work += float64(f.size)*d.h.MoveWork() + float64(1+len(f.rows)-corrected)*f.solveWork()
	for k, i := range s.free {
		if i != vacant {
			s.targets = append(s.targets, target{i, x[k], residual[k]})
		}
	}
}

// corrections allows a walk as many corrections as cost a few factorings, or some milliseconds.
func (s *activeSet) corrections(f *freeFactor, stopped func() bool) func() bool {
	left := min(int((4*s.factorWork(f.size)+1e8)/f.solveWork()), len(f.entries))
	return func() bool {
		left--
		return left >= 0 && !stopped()
	}
}

// walk adds the step to x. An entry that reaches a limit on the way stays there, and the rest go
// on, corrected for it.
func (f *freeFactor) walk(x, step, lower, upper, scratch []float64, patient func() bool) {
	for patient() {
		length, stop, at := ratioTest(x, step, lower, upper)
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

// moveTowardsTargets goes all the way, or to the model's least value on it if that is much nearer. It
// returns the share of the way that it went.
func (s *activeSet) moveTowardsTargets() (share, decrease float64) {
	d := s.d
	now := d.now()
	s.before.set(now)
	var gain, curvature float64
	for _, a := range s.targets {
		by := a.to - d.x[a.entry]
		gain, curvature = gain+by*a.residual, curvature+by*by*d.Separable[a.entry].L2
	}
	d.atOrigin = false
	s.moveAll()
	s.change.combine(1, now, -1, s.before)
	curvature += d.inner(s.change, s.change)
	switch share = gain / curvature; {
	case !(gain > 0 && share > 0):
		now.set(s.before)
		return 0, 0
	case share < 0.6:
		now.combine(1, s.before, share, s.change)
	default:
		share = 1
	}
	return share, share * (gain - share*curvature/2)
}

// moveAll takes every entry to its target.
func (s *activeSet) moveAll() {
	d := s.d
	columns, ok := d.h.(*hessian.Columns)
	if !ok || d.split != nil {
		for _, a := range s.targets {
			d.set(int(a.entry), a.to)
		}
		return
	}
	s.vectors = kernel.Sized(s.vectors, len(d.x))
	clear(s.vectors)
	for _, a := range s.targets {
		s.vectors[a.entry], d.x[a.entry] = a.to-d.x[a.entry], a.to
	}
	columns.MoveAll(s.vectors)
}

// ratioTest returns how much of the step, at most all, keeps x within its limits, and which entry then
// stops it and where. The entry is -1 if none does.
func ratioTest(x, step, lower, upper []float64) (length float64, stop int, at float64) {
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
