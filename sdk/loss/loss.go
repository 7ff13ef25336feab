// Package loss holds the parts of an objective that have a slope: losses on a row's margins, general finite
// sums, and smooth functions of the first block.
//
// An objective calls a constructor: a catalogue loss such as Logistic, a Formula, or Custom for Go
// code. Constructors never fail: bad arguments are reported before the solve. The interfaces'
// methods and the Decode functions serve the host and the solvers.
package loss

import "github.com/admmhost/admmhost/internal/spec"

// Loss is a convex function of one row's margins z and targets y, smooth unless it is Kinked. Batches are
// row-major, with one entry an output. Its methods are safe for concurrent use.
type Loss interface {
	// Eval writes each row's loss to value and the derivative in each margin to slope.
	// Either may be nil.
	Eval(value, slope, z, y []float64, outputs int)
	// Curvature writes one number a margin, from which Traits().Coupling builds a row's Hessian.
	Curvature(dst, z, y []float64, outputs int)
	Traits() Traits
	// Check reports bad arguments, and targets that the loss is not defined for.
	Check(y []float64, outputs int) error
	Spec() spec.Atom
}

// Traits are the facts about a loss that the host and the solvers plan with.
type Traits struct {
	Targets  Targets
	Coupling Coupling
	// Link is empty where a margin is itself the prediction.
	Link Link
	// Lipschitz bounds the norm of a row's Hessian. It is 0 where no bound is known.
	Lipschitz float64
	// Quadratic says that the curvature is Lipschitz everywhere.
	Quadratic bool
	// Residual says that the loss depends only on z - y.
	Residual bool
	// Kinked says that it is a [Kinked] loss, and so not smooth.
	Kinked bool
}

// Targets says how the host encodes a data set's targets for a loss.
type Targets int

// The encodings of targets.
const (
	Numbers    Targets = iota // as they are in the data
	TwoClasses                // -1 and +1
	Classes                   // one output a class, 1 for the row's own and 0 for the others
	Survival                  // one number from a time and an event: the time, negated if the row was censored
)

// Coupling says how a row's Hessian follows from the numbers c that Curvature writes.
type Coupling int

// The forms of a row's Hessian.
const (
	Entrywise Coupling = iota // diag(c)
	Simplex                   // diag(c) - ccᵀ, with c the class probabilities
	Opaque                    // unknown; c estimates its diagonal
)

// Dual is a Loss whose convex conjugate is known, so that a solver can bound its gap.
type Dual interface {
	Loss
	// Conjugate writes each row's sup over z of u·z - loss(z, y), which may be +Inf.
	Conjugate(value, u, y []float64, outputs int)
}

// Sum is a mean of convex, smooth terms of the weights that is not a linear model of the data.
// Its methods are safe for concurrent use.
type Sum interface {
	// Shape gives the number of terms and the shape of the weights.
	Shape() (terms, rows, cols int)
	// Eval returns the sum of the listed terms at w and writes the sum of their gradients.
	Eval(gradient, w []float64, terms []int32) float64
	// Lipschitz bounds the norm of one term's Hessian. It is 0 where no bound is known.
	Lipschitz() float64
	Check() error
	Spec() spec.Atom
}

// Isotropic is a Smooth that is Weight/2·‖x‖², which a solver may take as a ridge penalty.
type Isotropic interface {
	Smooth
	Weight() float64
}

// Smooth is a convex, smooth function of the first block, a row-major matrix with cols columns.
// Its methods are safe for concurrent use.
type Smooth interface {
	// Eval returns the value at x and writes the gradient.
	Eval(gradient, x []float64, cols int) float64
	// Lipschitz bounds the norm of the Hessian. It is 0 where no bound is known.
	Lipschitz() float64
	Check(rows, cols int) error
	Spec() spec.Atom
}
