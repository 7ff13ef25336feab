// Package subproblem minimises the quadratic model that a Newton step needs, under the problem's
// penalties: by coordinate descent where they are separable, and by ADMM or an interior-point method
// where they are not. Work is counted as in package hessian.
package subproblem

import (
	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Model is Gradient·Δ + ΔᵀHΔ/2 + Σ Separable[i](x[i]), with Δ = x - Origin.
type Model struct {
	H                hessian.Matrix
	Origin, Gradient []float64
	// Scale is about H's diagonal, but without its near-zeros where a loss happens to be straight.
	// A Split needs it.
	Scale     []float64
	Separable []prox.Scalar
	// Groups, if set, add their norms, and the separable terms then allow 0. Coupled says that H ties the outputs as softmax does.
	Groups  []Group
	Coupled bool
	// Radius, if set, is how far each entry may go from where the loss was expanded.
	Radius []float64
	// Near says that the origin is so near the minimiser that the entries which want to leave 0 probably will.
	Near bool
	// Factors goes with Separable, and is the same for one model after another.
	Factors *Factors
	// Loss, if set, lets Descend expand the loss anew as it goes, which changes H.
	Loss *datafit.Rise
}

// Accuracy says how far to solve a model.
type Accuracy struct {
	// The forcing terms are shares of the first squared residual: Least is to be reached at any
	// reasonable cost, and at Most a solve stops.
	Least, Most float64
	// Work is what may be spent on going from Least towards Most.
	Work float64
	// Limit ends a solve however far it has got, and Spent gains the work that it took.
	Limit float64
	Spent *float64
	// Size is that of the objective, and Gap the error in it at which an interior-point method stops.
	Size, Gap float64
	// Struggling says that earlier models have brought little.
	Struggling bool
	// Noise is the residual, in units of the objective, that is all rounding.
	Noise   float64
	Stopped func() bool
	Team    *kernel.Team
}

// met reports whether a solve should end.
func (a Accuracy) met(residual, first, work float64) bool {
	return !(residual > max(a.Most*first, a.Noise)) ||
		work > a.Work && (residual <= a.Least*first || work > patience*a.Work) ||
		work > a.Limit || a.Stopped()
}
