// Package linop holds the linear maps that penalties and constraints apply to the weights.
//
// An objective calls constructors, such as Diff or Custom, and passes the result to a penalty's Of.
// Constructors never fail: bad arguments are reported before the solve. They copy the slices that
// they are given. Decode and Host serve the host.
package linop

import (
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Operator is a linear map A, applied to each column of a row-major matrix of the given width.
// Its methods are safe for concurrent use.
type Operator interface {
	Dims() (rows, cols int)
	// Apply writes A·x.
	Apply(dst, x []float64, width int)
	// Adjoint writes Aᵀ·y.
	Adjoint(dst, y []float64, width int)
	// Norm bounds the largest singular value from above. It is computed once.
	Norm() float64
	// Entries gives the matrix, which must not be changed, or nil for a matrix-free operator.
	// It is computed once.
	Entries() *kernel.CSR
	// Check reports bad arguments. The other methods need it to pass.
	Check() error
	Spec() spec.Atom
}
