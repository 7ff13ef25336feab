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
	work   float64
	ridged bool // some separable term has a ridge
	*blockParts
}

// blockParts keep their memory from one descent to the next.
type blockParts struct {
	history               *Anderson
	point, change         []float64
	part, slopes, scratch []float64 // of one group
}

// DescendByGroups is Descend for a model with Groups, which hold every entry once.
func DescendByGroups(x []float64, m Model, accuracy Accuracy) float64 {
	d := &blockDescent{Model: m, h: m.H.(hessian.Coordinates), x: x, blockParts: &m.Factors.blockParts}
	// One order serves every sweep, since the extrapolation needs them all to be the same map.
	d.order = rand.New(rand.NewPCG(1, uint64(len(x)))).Perm(len(m.Groups))
	d.ridged = slices.ContainsFunc(m.Separable, func(s prox.Scalar) bool { return s.L2 > 0 })
	for k := range m.Groups {
		m.Groups[k].setTerms(m.Separable)
	}
	copy(x, m.Origin)
	d.h.Reset()
	d.run(accuracy)
	*accuracy.Spent += d.work
	_, length := d.value()
	return length
}

func (d *blockDescent) run(accuracy Accuracy) {
	followed := d.h.Followed()
	d.history = d.history.Resized(len(d.x)+len(followed), len(d.x), extrapolatedSweeps)
	d.change = kernel.Sized(d.change, len(d.x))
	first := 0.0
	for round := 0; ; round++ {
		copy(d.change, d.x)
		progress := d.sweep(round%restingRounds == 0 || round == 1)
		if first = max(first, progress); accuracy.met(progress, first, d.work) {
			return
		}
		kernel.Combine(d.change, 1, d.x, -1, d.change)
		d.point = append(append(d.point[:0], d.x...), followed...)
		d.history.Record(d.point, d.change)
		if d.history.count > extrapolatedSweeps {
			d.extrapolate()
			d.history.Forget()
		}
		d.work += 2 * float64(len(d.point))
	}
}

// extrapolate moves to the best mix of the last sweeps' results, if that lowers the model.
func (d *blockDescent) extrapolate() {
	before, _ := d.value()
	if !d.history.Extrapolate(d.point) || !d.roundIntoBounds(d.point) {
		return
	}
	d.moveTo(d.point)
	if after, _ := d.value(); !(after <= before) {
		d.moveTo(d.history.image)
	}
}

// roundIntoBounds reports false if the point lies further outside them than rounding would take it.
func (d *blockDescent) roundIntoBounds(point []float64) bool {
	for i, term := range d.Separable {
		x := point[i]
		if point[i] = min(max(x, term.Lower), term.Upper); math.Abs(x-point[i]) > 1e-12*math.Abs(x) {
			return false
		}
	}
	return true
}

func (d *blockDescent) moveTo(point []float64) { copy(d.h.Followed(), point[copy(d.x, point):]) }

// value returns the model at x less that at the origin, and ΔᵀHΔ.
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

// sweep minimises over each group in turn, or over those that did not rest at 0 when last seen.
// Its progress is about twice the model's decrease.
func (d *blockDescent) sweep(all bool) (progress float64) {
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
		if d.work += float64(size) * d.h.MoveWork() / 2; kernel.SumAbs(d.part) == 0 && g.holds(d.slopes) {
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
		d.work += float64(size) * d.h.MoveWork() / 2
	}
	return progress
}
