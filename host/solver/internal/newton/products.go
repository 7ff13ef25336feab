package newton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
)

// productSolver solves the models of the plan byProducts. It starts with the diagonal for a
// preconditioner, and makes a better one whenever the products since the last have cost as much, or soon will.
type productSolver struct {
	*iteration
	cg               subproblem.ConjugateGradients
	buildWork, apply float64 // of a preconditioner; buildWork is +Inf where none fits

	owed    float64   // work on products that a fresh preconditioner would have spared
	builtAt []float64 // the point where the present one was made, or nil
	damping float64   // that it was made with
}

func newProductSolver(it *iteration) *productSolver {
	s := &productSolver{iteration: it}
	s.cg.Ridge, s.cg.StepWork = make([]float64, it.Size), it.Fit.Work()
	for i := range it.Weights {
		s.cg.Ridge[i] = it.Separable.At(i).L2
	}
	if it.coupled() {
		s.cg.Classes = it.Cols
	}
	var numbers float64
	if s.buildWork, s.apply, numbers = it.Linear.PreconditionerCost(); numbers > it.factorRoom() {
		s.buildWork = math.Inf(1)
	}
	return s
}

func (s *productSolver) solve(x []float64, m subproblem.Model, accuracy subproblem.Accuracy, damping float64) (length float64) {
	// A model takes freshProducts under a fresh preconditioner, and is not cut short before leastProducts.
	const freshProducts, leastProducts = 2, 8
	owed := s.owed
	if s.builtAt == nil && !s.Quadratic() {
		owed *= 3 // the curvatures spread as the fit goes on, so most products are still to come
	}
	if owed >= s.buildWork {
		s.builtAt, s.damping, s.owed, s.Work = slices.Clone(m.Origin), damping, 0, s.Work+s.buildWork
		s.build()
	}
	accuracy.Limit = min(accuracy.Limit, s.buildWork-s.owed+leastProducts*s.cg.StepWork)
	length = s.cg.Solve(x, m, accuracy)
	products := float64(m.H.(*datafit.Operator).Products)
	s.Passes, s.Work = s.Passes+products, s.Work+products*(s.cg.StepWork-s.Fit.Work())
	s.owed += max(products-freshProducts, 0) * s.cg.StepWork
	return length
}

// build makes a preconditioner at the point of expansion.
func (s *productSolver) build() {
	s.cg.Precondition = s.Linear.Hessians.Preconditioner(datafit.Request{Damping: s.damping, Seed: s.Seed, Team: s.Team}, s.cg.Ridge)
	if s.cg.StepWork = s.Fit.Work(); s.cg.Precondition != nil {
		s.cg.StepWork += s.apply
	}
}

// persist saves where the preconditioner was made, from which it is made again.
func (s *productSolver) persist(a *state.Archive) {
	a.Floats("products.numbers", &s.owed, &s.damping)
	if a.List("products.builtAt", &s.builtAt); a.Loading && len(s.builtAt) == s.Size {
		s.Fit.Expand(s.gradient, s.builtAt)
		s.build()
	}
}
