package loss

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

// QuadraticForm is xᵀQx/2 + q·x, summed over the columns of x, for a symmetric positive
// semidefinite Q. q lists its entries row by row, or is nil for 0.
func QuadraticForm(Q linop.Operator, q []float64) Smooth { //nolint:revive // the usual symbols
	return &quadraticForm{Q, slices.Clone(q)}
}

type quadraticForm struct {
	matrix linop.Operator
	linear []float64
}

func (f *quadraticForm) Eval(gradient, x []float64, cols int) float64 {
	gradient = gradient[:len(x)]
	f.matrix.Apply(gradient, x, cols)
	value := kernel.Dot(x, gradient) / 2
	if len(f.linear) > 0 {
		value += kernel.Dot(f.linear, x)
		kernel.Axpy(1, f.linear, gradient)
	}
	return value
}

func (f *quadraticForm) Lipschitz() float64 { return f.matrix.Norm() }

func (f *quadraticForm) Spec() spec.Atom {
	atom := spec.Numbers("quadratic-form", f.linear...)
	if f.matrix != nil {
		atom.Parts = []spec.Atom{f.matrix.Spec()}
	}
	return atom
}

func (f *quadraticForm) Check(rows, cols int) error {
	const name = "loss.QuadraticForm"
	if f.matrix == nil {
		return spec.Given(name, "Q", false)
	}
	if err := cmp.Or(f.matrix.Check(), spec.Finite(name, "q", f.linear...)); err != nil {
		return err
	}
	if m, n := f.matrix.Dims(); m != rows || n != rows {
		return fault.Input("%s: Q is %d × %d, but its variable has %d rows", name, m, n, rows)
	}
	if len(f.linear) > 0 && len(f.linear) != rows*cols {
		return spec.Length(name, "q", len(f.linear), rows*cols)
	}
	return f.checkSemidefinite(rows)
}

// checkSemidefinite runs conjugate gradients from a random vector, which meet a direction of
// negative curvature if Q has a marked one.
func (f *quadraticForm) checkSemidefinite(n int) error {
	random := rand.New(rand.NewPCG(1, 2))
	residual, image, mirrored := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range residual {
		residual[i] = random.NormFloat64()
	}
	direction, size, noise := slices.Clone(residual), kernel.Dot(residual, residual), 1e-9*f.matrix.Norm()
	f.matrix.Apply(image, direction, 1)
	f.matrix.Adjoint(mirrored, direction, 1)
	if floats.Distance(image, mirrored, 2) > noise*math.Sqrt(size) {
		return fault.Input("loss.QuadraticForm: Q is not symmetric")
	}
	for range min(2*n, 50) {
		f.matrix.Apply(image, direction, 1)
		curvature, least := kernel.Dot(direction, image), noise*kernel.Dot(direction, direction)
		if curvature < -least {
			return fault.Input("loss.QuadraticForm: Q has a negative eigenvalue, so the form is not convex")
		}
		if !(curvature > least) {
			break
		}
		kernel.Axpy(-size/curvature, image, residual)
		previous := size
		if size = kernel.Dot(residual, residual); size < 1e-30 {
			break
		}
		kernel.Combine(direction, 1, residual, size/previous, direction)
	}
	return nil
}
