package subproblem

import (
	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/internal/kernel"
)

// ConjugateGradients minimises models whose only penalty is a ridge, from products with the Hessian.
type ConjugateGradients struct {
	Ridge []float64
	// Precondition is used in place of the diagonal, unless it is nil.
	Precondition datafit.Preconditioner
	// Classes is the length of a row of the variable if the loss cannot see a shift common to the row, and else 0.
	// Only the ridge resists such a shift, so it is preconditioned apart.
	Classes int
	// StepWork is the cost of a product and of the preconditioner.
	StepWork float64

	residual, guess, direction, product, inverse []float64
}

// Solve writes the minimiser to x, and returns ΔᵀHΔ.
func (c *ConjugateGradients) Solve(x []float64, m Model, accuracy Accuracy) (length float64) {
	for _, v := range []*[]float64{&c.residual, &c.guess, &c.direction, &c.product, &c.inverse} {
		*v = kernel.Sized(*v, len(x))
	}
	kernel.Combine(c.inverse, 1, m.H.Diagonal(), 1, c.Ridge)
	kernel.Reciprocal(c.inverse, c.inverse, 0)
	kernel.Scale(c.residual, -1, m.Gradient)
	kernel.AxpyMul(-1, c.Ridge, m.Origin, c.residual)
	copy(x, m.Origin)
	size := c.precondition()
	copy(c.direction, c.guess)
	for first, work := size, 0.0; size > 0 && (work == 0 || !accuracy.met(size, first, work)); work += c.StepWork {
		m.H.Mul(c.product, c.direction)
		kernel.MulAdd(c.product, c.Ridge, c.direction)
		curvature := kernel.Dot(c.direction, c.product)
		if !(curvature > 0) {
			break
		}
		step, last := size/curvature, size
		kernel.Axpy(step, c.direction, x)
		kernel.Axpy(-step, c.product, c.residual)
		length, size = length+step*size, c.precondition()
		kernel.Combine(c.direction, 1, c.guess, size/last, c.direction)
	}
	kernel.Combine(c.guess, 1, x, -1, m.Origin)
	return max(length-kernel.Dot3(c.guess, c.Ridge, c.guess), 0)
}

// precondition sets guess from the residual, and returns their product.
func (c *ConjugateGradients) precondition() float64 {
	copy(c.guess, c.residual)
	c.shiftClasses(func(_ int, mean float64) float64 { return -mean })
	if c.Precondition == nil {
		kernel.Mul(c.guess, c.guess, c.inverse)
	} else {
		c.Precondition(c.guess)
	}
	c.shiftClasses(func(row int, mean float64) float64 {
		if ridge := kernel.Sum(c.Ridge[row:][:c.Classes]); ridge > 0 {
			return kernel.Sum(c.residual[row:][:c.Classes])/ridge - mean
		}
		return -mean
	})
	return kernel.Dot(c.guess, c.residual)
}

// shiftClasses adds a number to each row of guess, given where that starts and its mean.
func (c *ConjugateGradients) shiftClasses(by func(row int, mean float64) float64) {
	for row := 0; row < len(c.guess) && c.Classes > 0; row += c.Classes {
		entries := c.guess[row:][:c.Classes]
		floats.AddConst(by(row, kernel.Sum(entries)/float64(c.Classes)), entries)
	}
}
