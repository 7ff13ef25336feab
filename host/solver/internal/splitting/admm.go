package splitting

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// admm is over-relaxed ADMM, written as the Douglas-Rachford iteration in s = z + λ/ρ so that
// Anderson's method can extrapolate it. A step costs each term's prox, and one solve if there are operators.
type admm struct {
	*form
	*xStep
	rho []float64 // of each split term, a power of two
	// mark is the guess's z and dual at the last change of ρ that was considered.
	markZ, markDual []float64

	// By live entry: the penalty and its root, and the vectors of a step.
	weight, root, s, image, residual []float64
	history                          *subproblem.Anderson
	prepared                         bool // for rho
}

// newADMM is nil if the operators are too large to factor.
func newADMM(f *form, g *guess) *admm {
	x := newXStep(f)
	if x == nil {
		return nil
	}
	vector := func() []float64 { return make([]float64, f.live) }
	a := &admm{form: f, xStep: x, rho: x.metric.firstRho(f, g.x), weight: vector(), root: vector(), s: vector(), image: vector(), residual: vector()}
	if f.direct == nil {
		g.balanced = make([]float64, f.entries)
		for _, t := range f.split {
			x.metric.stiffen(t)
		}
	}
	a.tieEqualities()
	a.history = a.history.Resized(f.live, f.live, min(max(andersonNumbers/(f.live+1), 2), andersonDepth))
	return a
}

// prepare sets all that depends on ρ.
func (a *admm) prepare() bool {
	rows := make([]float64, a.live/a.Cols)
	for k, t := range a.split {
		kernel.Scale(rows[t.From/a.Cols:t.To/a.Cols], a.rho[k], a.metric.rowsOf(t))
	}
	for row, weight := range rows {
		for i, root := row*a.Cols, math.Sqrt(weight); i < (row+1)*a.Cols; i++ {
			a.weight[i], a.root[i] = weight, root
		}
	}
	if scales := a.metric.entries; scales != nil {
		for _, t := range a.split {
			kernel.Mul(t.Of(a.root), t.Of(a.root), scales)
		}
		kernel.Mul(a.weight, a.root, a.root)
	}
	a.prepared = a.setWeights(rows)
	return a.prepared
}

// run takes steps from the guess, and replaces it. It reports false if the factor has failed.
func (a *admm) run(g guess, steps int) bool {
	if a.rebalance(g) {
		a.prepared = false
		a.Work += a.factorWork()
	}
	if !a.prepared && !a.prepare() {
		return false
	}
	for i := range a.s {
		a.s[i] = g.z[i] + g.dual[i]/a.weight[i]
	}
	a.history.Forget()
	last, extrapolated := math.Inf(1), false
	for step := 0; ; step++ {
		size := a.step(g)
		if a.Stopped() {
			return true
		}
		if extrapolated && !(size <= last) {
			copy(a.s, a.history.Last())
			a.history.Forget()
			extrapolated = false
			continue
		}
		if step+1 >= steps {
			a.report(g)
			return true
		}
		kernel.Axpy(relaxation, a.image, a.s)
		a.history.Record(a.s, a.residual)
		last, extrapolated = size, a.history.Extrapolate(a.s)
	}
}

// step sets the guess's z and x from s, and leaves A·x - b - z in image. It returns the square of that
// in the penalties' norm, which a plain step never raises.
func (a *admm) step(g guess) float64 {
	z := g.z[:a.live]
	for _, t := range a.split {
		z, s, weight := t.Of(z), t.Of(a.s), t.Of(a.weight)
		if t.scalars == nil || a.system == nil && a.metric.entries == nil {
			t.prox(z, s, weight[0])
			continue
		}
		for i := range z {
			z[i] = scalarProx(t.scalars.At(i), s[i], weight[i])
		}
	}
	kernel.Combine(a.image, 2, z, -1, a.s)
	a.minimise(g, a.image, a.weight)
	kernel.Axpy(-1, z, a.image)
	kernel.Mul(a.residual, a.image, a.root)
	a.Steps++
	a.Work += a.stepWork()
	return kernel.Dot(a.residual, a.residual)
}

// report completes the guess after a step.
func (a *admm) report(g guess) {
	dual := g.dual[:a.live]
	kernel.Combine(dual, 1, a.s, -1, g.z)
	kernel.Mul(dual, dual, a.weight)
	if g.balanced != nil {
		copy(g.balanced, dual)
		kernel.MulAdd(g.balanced[:a.live], a.weight, a.image)
	}
	a.completeQuadratics(g)
}

func (a *admm) stepWork() float64 {
	work := a.solveWork() + 15*float64(a.live) + 2000
	for _, t := range a.terms {
		work += t.proxWork()
	}
	return work
}

func (a *admm) persist(archive *state.Archive) {
	archive.Vector("splitting.rho", a.rho)
	archive.List("splitting.markZ", &a.markZ)
	archive.List("splitting.markDual", &a.markDual)
}
