package datafit

import (
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Operator is the Hessian on the whole variable, at the point of expansion. It is never formed: each
// product is a pass over the rows.
type Operator struct {
	f        *Linear
	damping  float64
	diagonal []float64
	factor   *rowFactor
	// Products counts those made.
	Products int
}

// Operator returns one, which may take the memory of old.
func (h *Hessians) Operator(damping float64, old hessian.Matrix) *Operator {
	f := h.f
	o := &Operator{f: f, damping: damping}
	if old, ok := old.(*Operator); ok {
		o.diagonal = old.diagonal
	}
	h.weighted = f.Curvature.diagonals(h.weighted, damping)
	f.Weigh(h.weighted, f.All)
	mean := make([]float64, f.Width)
	matrix.AddRows(mean, h.weighted)
	f.Reduce(mean)
	kernel.Scale(mean, 1/float64(f.Count), mean)
	o.diagonal = kernel.Sized(o.diagonal, f.Size())
	squares := f.Sizes.Squares()
	kernel.Gemm(false, false, f.Height(), f.Width, 1, 1, squares, 1, mean, f.Width, 0, o.diagonal, f.Width)
	kernel.Lift(o.diagonal, 1, o.diagonal, 1e-12*kernel.LeastPositive(squares)*kernel.LeastPositive(mean))
	return o
}

// Diagonal implements hessian.Matrix, as if every row had its output's mean curvature.
func (o *Operator) Diagonal() []float64 { return o.diagonal }

// Mul implements hessian.Matrix.
func (o *Operator) Mul(dst, v []float64) {
	o.Products++
	o.f.sum.multiply(dst, v, o.damping, false)
}

// Factor implements hessian.Factorable, for wide data and outputs that are not coupled. Each row of a
// may have one entry, and every weight must be in one.
func (o *Operator) Factor(a *kernel.CSR, c []float64) bool {
	ridge := make([]float64, len(o.diagonal))
	a.ColumnSquares(ridge, c)
	o.factor = o.f.factorRows(o.damping, ridge, o.f.Team)
	return o.factor != nil
}

// Solve implements hessian.Factorable.
func (o *Operator) Solve(x []float64) { o.factor.solve(x) }

// FactorWork implements hessian.Factorable.
func (o *Operator) FactorWork() (factor, solve float64) {
	factor, solve, _ = o.f.PreconditionerCost()
	return factor, solve
}
