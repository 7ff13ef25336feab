package splitting

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// firstRho guesses each split term's ρ, which should be about its multiplier's size over its
// argument's. The size of x is taken from the offsets and constraints.
func (m metric) firstRho(f *form, start []float64) []float64 {
	if m.entries != nil { // a barrier's curvature is then about 1
		return slices.Repeat([]float64{0.25}, len(f.split))
	}
	size, slope, curvature := 0.0, 0.0, m.curvature(f)
	for i, entry := range f.c {
		slope += entry * entry / m.columns[i/f.Cols] / float64(f.Size)
	}
	for _, t := range f.terms {
		centre := make([]float64, t.Len())
		if t.constrains() {
			t.prox(centre, centre, 1/instance.ProjectionStep)
		}
		kernel.Axpy(1, t.b, centre)
		size = max(size, math.Sqrt(m.meanSquare(t, centre)))
	}
	if slope = math.Sqrt(slope); size < 1e-40 { // what a vanishing step of a barrier's prox leaves
		size = cmp.Or(kernel.Norm(start)/math.Sqrt(float64(f.Size)), slope/cmp.Or(curvature, slope*slope, 1), 1)
	}
	probe, random := make([]float64, f.Size), rand.New(rand.NewPCG(1, 5))
	for i := range probe {
		probe[i] = size * (2*random.Float64() - 1) * math.Sqrt(3/m.columns[i/f.Cols])
	}
	rho, most := make([]float64, len(f.terms)), max(slope/size, curvature/10)
	for k, t := range f.terms {
		if t.constrains() || t.isQuadratic() {
			continue
		}
		argument := make([]float64, t.Len())
		t.image(argument, probe)
		kernel.Axpy(1, t.b, argument)
		if ratio := t.value(argument) / (m.meanSquare(t, argument) * float64(t.Len())); ratio > 0 && kernel.Finite(ratio) {
			rho[k], most = ratio, max(most, ratio)
		}
	}
	for k := range f.split {
		rho[k] = powerOfTwo(3 * cmp.Or(rho[k], most, 1))
	}
	return rho[:len(f.split)]
}

// powerOfTwo is the nearest one.
func powerOfTwo(v float64) float64 { return math.Ldexp(1, int(math.Round(math.Log2(v)))) }

// rebalance moves each ρ towards the ratio of its multiplier's movement to its copy's since the last
// epoch, and reports whether any has changed.
func (a *admm) rebalance(g guess) bool {
	before := slices.Clone(a.rho)
	if a.markZ != nil {
		for k, t := range a.split {
			a.rho[k] *= a.change(t, a.rho[k], g)
		}
		a.tieEqualities()
	}
	a.markZ, a.markDual = append(a.markZ[:0], g.z[:a.live]...), append(a.markDual[:0], g.dual[:a.live]...)
	return !slices.Equal(before, a.rho)
}

// change is the power of two by which a term's ρ should change.
func (a *admm) change(t *term, rho float64, g guess) float64 {
	var primal, dual, primalSize, dualSize float64
	for row, scale := range a.metric.rowsOf(t) {
		from := t.From + row*a.Cols
		for i := from; i < from+a.Cols; i++ {
			weight := rho * scale * a.metric.square(i-t.From)
			dz, dl, size := g.z[i]-a.markZ[i], g.dual[i]-a.markDual[i], math.Abs(g.z[i])
			if t.b != nil {
				size += math.Abs(t.b[i-t.From])
			}
			primal, dual = primal+weight*dz*dz, dual+dl*dl/weight
			primalSize, dualSize = primalSize+weight*size*size, dualSize+g.dual[i]*g.dual[i]/weight
		}
	}
	if !(primal+dual > 1e-28*(primalSize+dualSize)) { // the movement is rounding
		return 1
	}
	// A ρ a little above the ratio does best, as it settles the pattern sooner.
	wanted := math.Sqrt(2 * dual / primal)
	if dualSize > 0 {
		wanted = min(wanted, max(mostRhoRatio*math.Sqrt(dualSize/primalSize), 1))
	}
	return powerOfTwo(min(max(wanted, 1.0/mostRhoChange), mostRhoChange))
}

// tieEqualities gives the greatest ρ to each term that is all equalities, whose copy never moves, and
// keeps the others within reach of it, so that the factor stays accurate.
func (a *admm) tieEqualities() {
	most := a.metric.curvature(a.form)
	isTied := func(t *term) bool { return a.system != nil && every(t.scalars, isFixed) }
	for k, t := range a.split {
		if a.rho[k] = min(max(a.rho[k], 0x1p-200), 0x1p200); !isTied(t) {
			most = max(most, a.rho[k])
		}
	}
	for k, t := range a.split {
		if most > 0 && isTied(t) {
			a.rho[k] = powerOfTwo(most)
		} else if most > 0 {
			a.rho[k] = max(a.rho[k], powerOfTwo(most*leastRhoShare))
		}
	}
}
