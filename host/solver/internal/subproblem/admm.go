package subproblem

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// admm is one solve of a model by over-relaxed ADMM, written as a fixed-point iteration in
// v = z + λ/ρ so that it can be extrapolated.
type admm struct {
	*Split
	Model
	accuracy Accuracy
	// descent takes the x steps where the model has terms of its own; a factor takes them otherwise.
	descent *descent

	x, linear               []float64
	v, base, residual, root []float64 // base is A·Origin - b, and root is √ρ
	work                    float64
}

// Solve minimises the model plus the split penalties, and writes the result to x. A model with Separable
// terms needs an H that is a Coordinates; one without needs
// a Factorable. If H is too near singular for that, it reports false and keeps the multipliers as
// they were.
func (s *Split) Solve(x []float64, m Model, accuracy Accuracy) bool {
	if s.rho == nil {
		s.guessRho(m)
	}
	s.thresholder.Team = accuracy.Team
	z, dual := slices.Clone(s.Z), slices.Clone(s.Dual)
	if s.solve(x, m, accuracy) && kernel.SumAbs(x)+kernel.SumAbs(s.Dual) < 1e100 {
		return true
	}
	s.Z, s.Dual, s.factored = z, dual, false
	return false
}

func (s *Split) solve(x []float64, m Model, accuracy Accuracy) bool {
	if live := s.liveRows(); live != nil && m.Separable != nil {
		return s.solveOn(live, x, m, accuracy)
	}
	if allowance := s.allowance(m, accuracy); allowance > 0 {
		a := newADMM(s, x, m, accuracy)
		if !a.prepare() {
			return false
		}
		gaveUp := a.run(allowance)
		*accuracy.Spent += a.work
		if s.spent += a.work; !gaveUp {
			return true
		}
	}
	s.polishing = true
	copy(x, m.Origin)
	return solveInterior(s, x, m, accuracy)
}

// work gives the cost of a factorisation, and of an ADMM step beside any coordinate descent.
func (s *Split) work(m Model) (factor, step float64) {
	if m.Separable == nil {
		factor, step = m.H.(hessian.Factorable).FactorWork()
	}
	for _, t := range s.Terms {
		if t.Scalars == nil && t.Function.Spec().HasCall() {
			step += CallWork
		}
	}
	return factor, step + 4*float64(len(s.a.Value)) + 20*float64(len(s.Z)) + 500
}

// allowance is the work that ADMM may spend before the interior-point method takes over for good.
// ADMM starts warm and is usually much the cheaper, but may never finish, so on each Hessian it
// gets what the other would cost.
func (s *Split) allowance(m Model, accuracy Accuracy) float64 {
	if m.Separable != nil || slices.ContainsFunc(s.Terms, func(t *Term) bool { return t.Scalars == nil }) {
		return math.Inf(1)
	}
	factor, step := s.work(m)
	cost := interiorSteps * (factor + 3*step)
	if s.polishing || accuracy.Struggling || cost < negligibleWork {
		return 0
	}
	return cost - s.spent
}

func newADMM(s *Split, x []float64, m Model, accuracy Accuracy) *admm {
	rows := len(s.Z)
	a := &admm{
		Split: s, Model: m, accuracy: accuracy, x: x, linear: make([]float64, len(x)),
		v: make([]float64, rows), base: make([]float64, rows), residual: make([]float64, rows), root: make([]float64, rows),
	}
	if m.Separable != nil {
		shifted := m
		shifted.Gradient = a.linear
		a.descent = newDescent(x, shifted)
	}
	if s.history == nil {
		s.history = s.history.Resized(rows, rows, min(max(andersonNumbers/(rows+1), 1), andersonDepth))
	}
	s.image(a.base, m.Origin)
	return a
}

// prepare sets everything that depends on ρ.
func (a *admm) prepare() bool {
	for row, rho := range a.rho {
		a.v[row], a.root[row] = a.Z[row]+a.Dual[row]/rho, math.Sqrt(rho)
	}
	a.history.Forget()
	if a.descent != nil {
		a.descent.join(a.Split)
		return true
	}
	if !a.factored {
		a.factored = a.H.(hessian.Factorable).Factor(a.a, a.rho)
	}
	return a.factored
}

// run reports true if it gave up, having spent the allowance.
func (a *admm) run(allowance float64) bool {
	factorWork, stepWork := a.Split.work(a.Model)
	leastSpan := max(10, int(factorWork/stepWork))
	if a.descent != nil {
		leastSpan = 5
	}
	a.accuracy.Work = max(a.accuracy.Work, 10*stepWork)
	first, last, extrapolated := -1.0, math.Inf(1), false
	for step := 0; ; step++ {
		a.project(a.Z, a.Dual, a.v, a.rho)
		a.stepX()
		a.image(a.residual, a.x)
		kernel.Axpy(-1, a.Z, a.residual)
		kernel.Axpy(relaxation, a.residual, a.v)
		kernel.Mul(a.residual, a.residual, a.root)
		size := kernel.Dot(a.residual, a.residual)
		if a.work += stepWork; step == 0 {
			first = size
		}
		if extrapolated && size > last {
			copy(a.v, a.history.image) // the plain step that the extrapolation replaced
			a.history.Forget()
			extrapolated = false
			continue
		}
		if a.work > allowance {
			return true
		}
		if step > 0 && a.accuracy.met(size, first, a.work) {
			return false
		}
		// At its present rate, the solve may end before a new factor would have paid.
		ending := step > 0 && size*math.Pow(size/last, float64(leastSpan)/2) < a.accuracy.Noise
		if !ending && a.balance.look(a.Split, leastSpan) {
			a.factored, extrapolated, a.work = false, false, a.work+factorWork
			if !a.prepare() {
				return false
			}
			continue
		}
		a.history.Record(a.v, a.residual)
		last, extrapolated = size, a.history.Extrapolate(a.v)
	}
}

// stepX minimises the augmented Lagrangian over x.
func (a *admm) stepX() {
	residual := a.residual
	kernel.Combine(residual, 1, a.base, -1, a.Z)
	kernel.Mul(residual, residual, a.rho)
	kernel.Axpy(1, a.Dual, residual)
	a.transposed.Multiply(a.linear, residual, 1)
	kernel.Axpy(1, a.Gradient, a.linear)
	if a.descent != nil {
		accuracy := a.accuracy
		accuracy.Least, accuracy.Most, accuracy.Work = 0.03, 0.01, accuracy.Work/4
		a.work += a.descent.run(accuracy)
		return
	}
	a.H.(hessian.Factorable).Solve(a.linear)
	kernel.Combine(a.x, 1, a.Origin, -1, a.linear)
}
