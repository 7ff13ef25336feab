package splitting

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// interiorWork is the cost of solveInterior, or 0 for a problem that it cannot take: one with a term that
// is not separable, or several columns.
func (a *admm) interiorWork() float64 {
	if a.system == nil || a.Cols > 1 || slices.ContainsFunc(a.terms, func(t *term) bool { return t.scalars == nil }) {
		return 0
	}
	return interiorSteps * (a.factorWork() + 3*a.solveWork() + 10*float64(a.a.Stored()) + 100*float64(a.entries))
}

// solveInterior replaces the guess by an interior-point method's, which takes some twenty factors
// where ADMM may take thousands of steps, as on a linear program. It reports success.
func (a *admm) solveInterior(g guess, size float64) bool {
	terms, parts := make([]*subproblem.Term, len(a.terms)), make([]kernel.Matrix, 0, len(a.terms))
	for k, t := range a.terms {
		if terms[k] = (&subproblem.Term{Rows: t.Len(), Scalars: t.scalars}); t.a == nil {
			parts = append(parts, linop.Identity(a.Size).Entries())
		} else if t == a.mapped[0] {
			parts = append(parts, a.a)
		}
	}
	split := subproblem.NewSplit(terms)
	split.SetOperator(stackSparse(parts, a.Size))
	for _, t := range a.terms {
		copy(t.Of(split.Offset), t.b)
	}
	copy(split.Dual, g.dual)

	m := subproblem.Model{Origin: g.x, Gradient: make([]float64, a.Size), Scale: make([]float64, a.Size)}
	kernel.Scale(m.Scale, slices.Max(append([]float64{a.metric.curvature(a.form)}, a.rho...)), a.metric.columns)
	h := &ridged{xStep: a.xStep, diagonal: make([]float64, a.Size)}
	kernel.Scale(h.diagonal, interiorRidge, m.Scale)
	for i := range m.Gradient {
		if m.Gradient[i] = 1e-200; a.c != nil { // a slope of 0 would mark the column as empty
			m.Gradient[i] += a.c[i]
		}
	}
	m.H, a.prepared = h, false
	x := make([]float64, a.Size)
	if !split.Solve(x, m, subproblem.Accuracy{Size: size, Gap: interiorGap * size, Struggling: true, Spent: &a.Work, Stopped: a.Stopped, Team: a.Team}) {
		return false
	}
	copy(g.x, x)
	copy(g.z, split.Z)
	copy(g.dual, split.Dual)
	copy(g.balanced, split.Dual)
	a.completeQuadratics(g)
	a.markZ, a.markDual = nil, nil
	return true
}

// ridged is a small diagonal Hessian, whose sum with the terms' rows is factored by ADMM's system.
type ridged struct {
	*xStep
	diagonal []float64
}

func (r *ridged) Diagonal() []float64                 { return r.diagonal }
func (r *ridged) Mul(dst, v []float64)                { kernel.Mul(dst, r.diagonal, v) }
func (r *ridged) Solve(x []float64)                   { r.system.solve(x, nil, nil, 1) }
func (r *ridged) FactorWork() (factor, solve float64) { return r.system.work() }

func (r *ridged) Factor(_ *kernel.CSR, weights []float64) bool {
	d, w := r.divide(weights)
	kernel.Axpy(1, r.diagonal, d)
	return r.system.factor(d, w)
}

// SolveRows implements subproblem.RowSolver. A mapped row's shift is a target for its change.
func (r *ridged) SolveRows(step, change, rise, weight, shift []float64) {
	mapped := instance.Span{From: r.mapped[0].From, To: r.mapped[len(r.mapped)-1].To}
	for row := mapped.From; row < mapped.To; row++ {
		change[row] = -shift[row] / max(weight[row], leastWeight)
	}
	onX := keep(r.f.terms, func(t *term) bool { return t.a == nil }, true)
	for _, t := range onX {
		kernel.Axpy(-1, t.Of(shift), step)
	}
	r.system.solve(step, mapped.Of(change), mapped.Of(rise), 1)
	for _, t := range onX {
		copy(t.Of(change), step)
		copy(t.Of(rise), t.Of(shift))
		kernel.MulAdd(t.Of(rise), t.Of(weight), step)
	}
}
