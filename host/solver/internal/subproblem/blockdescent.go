package subproblem

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// blockDescent is block coordinate descent on a model with Groups. Each group is minimised exactly, as in
// Yang and Hastie's adelie, and the sweeps are extrapolated by Anderson's method, as in Bertrand and
// Massias's skglm.
type blockDescent struct {
	Model
	h      hessian.Coordinates
	x      []float64
	order  []int
	ridged bool // some separable term has a ridge
	*blockParts
}

// sweeper is a descent by groups, as its extrapolation sees it.
type sweeper interface {
	// vectors are the point, and what follows it linearly. The caller may change them.
	vectors() (x, followed []float64)
	// sweep minimises over each group in turn, and unless all is set may skip those that rest at 0. Its
	// progress is about twice the model's decrease.
	sweep(all bool) (progress, work float64)
	// value returns the model at x less that at the origin, and ΔᵀHΔ.
	value() (value, length float64)
	// admit rounds a point into the bounds. It reports false if it lies further out than rounding would take it.
	admit(point []float64) bool
}

// blockParts keep their memory from one descent to the next.
type blockParts struct {
	history               *Anderson
	point, change         []float64
	part, slopes, scratch []float64 // of one group
	tasks                 taskDescent
}

// DescendByGroups is Descend for a model with Groups, which hold every entry once.
func DescendByGroups(x []float64, m Model, accuracy Accuracy) float64 {
	d := &blockDescent{Model: m, h: m.H.(hessian.Coordinates), x: x, blockParts: &m.Factors.blockParts}
	// One order serves every sweep, since the extrapolation needs them all to be the same map.
	d.order = rand.New(rand.NewPCG(1, uint64(len(x)))).Perm(len(m.Groups))
	if d.tasks.take(m, d.order) {
		defer d.tasks.write(x)
		return d.run(&d.tasks, accuracy)
	}
	d.ridged = slices.ContainsFunc(m.Separable, func(s prox.Scalar) bool { return s.L2 > 0 })
	for k := range m.Groups {
		m.Groups[k].setTerms(m.Separable)
	}
	copy(x, m.Origin)
	d.h.Reset()
	return d.run(d, accuracy)
}

// run returns ΔᵀHΔ.
func (p *blockParts) run(s sweeper, accuracy Accuracy) float64 {
	x, followed := s.vectors()
	p.history = p.history.Resized(len(x)+len(followed), len(x), extrapolatedSweeps)
	p.change = kernel.Sized(p.change, len(x))
	first, spent := 0.0, 0.0
	for round := 0; ; round++ {
		copy(p.change, x)
		progress, work := s.sweep(round%restingRounds == 0 || round == 1)
		if first, spent = max(first, progress), spent+work; accuracy.met(progress, first, spent) {
			break
		}
		kernel.Combine(p.change, 1, x, -1, p.change)
		p.point = append(append(p.point[:0], x...), followed...)
		p.history.Record(p.point, p.change)
		if p.history.count > extrapolatedSweeps {
			p.extrapolate(s)
			p.history.Forget()
		}
		spent += 2 * float64(len(p.point))
	}
	*accuracy.Spent += spent
	_, length := s.value()
	return length
}

// extrapolate moves to the best mix of the last sweeps' results, if that lowers the model.
func (p *blockParts) extrapolate(s sweeper) {
	x, followed := s.vectors()
	before, _ := s.value()
	if !p.history.Extrapolate(p.point) || !s.admit(p.point) {
		return
	}
	copy(followed, p.point[copy(x, p.point):])
	if after, _ := s.value(); !(after <= before) {
		copy(followed, p.history.image[copy(x, p.history.image):])
	}
}

func (d *blockDescent) vectors() (x, followed []float64) { return d.x, d.h.Followed() }

func (d *blockDescent) admit(point []float64) bool {
	for i, term := range d.Separable {
		x := point[i]
		if point[i] = min(max(x, term.Lower), term.Upper); math.Abs(x-point[i]) > 1e-12*math.Abs(x) {
			return false
		}
	}
	return true
}

func (d *blockDescent) value() (value, length float64) {
	step := d.change
	kernel.Combine(step, 1, d.x, -1, d.Origin)
	length = d.h.Inner(step, d.h.Followed(), d.h.Followed())
	value = kernel.Dot(d.Gradient, step) + length/2
	for k := range d.Groups {
		g := &d.Groups[k]
		var now, before, apart float64 // squares, and their difference without cancelling
		for _, i := range g.Entries {
			x, origin := d.x[i], d.Origin[i]
			rise := step[i] * (x + origin)
			if now, before, apart = now+x*x, before+origin*origin, apart+rise; d.ridged {
				value += d.Separable[i].L2 * rise / 2
			}
		}
		for k, term := range g.terms {
			value += term.L1 * (math.Abs(d.x[g.Entries[k]]) - math.Abs(d.Origin[g.Entries[k]]))
		}
		if g.resting = g.resting && now == 0; apart != 0 { // an extrapolation may have moved it
			value += g.Weight * apart / (math.Sqrt(now) + math.Sqrt(before))
		}
	}
	return value, length
}

func (d *blockDescent) sweep(all bool) (progress, work float64) {
	for _, k := range d.order {
		g := &d.Groups[k]
		if g.resting && !all {
			continue
		}
		size := len(g.Entries)
		d.part, d.slopes, d.scratch = kernel.Sized(d.part, size), kernel.Sized(d.slopes, size), kernel.Sized(d.scratch, 2*size)
		d.h.Slopes(d.slopes, g.Entries)
		for at, i := range g.Entries {
			if d.part[at], d.slopes[at] = d.x[i], d.slopes[at]+d.Gradient[i]; d.ridged {
				d.slopes[at] += d.Separable[i].L2 * d.x[i]
			}
		}
		if work += float64(size) * d.h.MoveWork() / 2; kernel.SumAbs(d.part) == 0 && g.holds(d.slopes) {
			g.resting = true
			continue
		}
		g.resting = false
		if len(g.values) == 0 {
			g.decompose(d.h, d.Separable, d.Coupled)
		}
		progress += g.minimise(d.part, d.slopes, d.scratch)
		for at, i := range g.Entries {
			d.slopes[at], d.x[i] = d.part[at]-d.x[i], d.part[at]
		}
		d.h.Moves(g.Entries, d.slopes)
		work += float64(size) * d.h.MoveWork() / 2
	}
	return progress, work
}
