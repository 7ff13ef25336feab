// Package prox holds penalties and constraints: convex functions with a proximal operator.
//
// An objective calls a constructor, such as L1 or Custom, and may apply the result to a linear map
// of the weights with Penalty.Of, less a constant with Penalty.Minus. Constructors never fail: bad arguments are reported before the
// solve. The interfaces, Scalar and Decode serve the host and the solvers.
package prox

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Function is a convex function h of a row-major matrix with cols columns. Its methods are safe
// for concurrent use.
type Function interface {
	// Value is h(x). A constraint counts 0 whether or not x meets it.
	Value(x []float64, cols int) float64
	// Prox writes the minimiser of step·h(x) + ‖x - v‖²/2. dst may be v.
	Prox(dst, v []float64, cols int, step float64)
	Traits() Traits
	// Check reports bad arguments, and a shape that they do not fit.
	Check(rows, cols int) error
	Spec() spec.Atom
}

// Traits are the facts about a function that the solvers plan with.
type Traits struct {
	// Constraint says that the function is infinite somewhere.
	Constraint bool
	// Barrier says that its domain is a cone, along every ray of which it falls for ever, though ever more slowly.
	Barrier bool
	// LowRank says that its prox lowers the rank, which the saved weights then keep.
	LowRank bool
	// Ties says that its prox makes entries equal, which the saved weights then keep.
	Ties bool
	// Selects says that its prox sets the smaller entries to 0, and leaves at 0 those that are.
	Selects bool
	// ZeroRows says that its value and prox do not depend on rows that are 0, and leave them 0.
	ZeroRows bool
	// Restricts says that it keeps most rows at 0, and is then the same function of the others alone.
	Restricts bool
}

// Separable is a Function that is a sum of one Scalar an entry.
type Separable interface {
	Function
	// Entry gives the term of entry i, counted row by row.
	Entry(i, cols int) Scalar
}

// Dual is a Function whose convex conjugate is known, so that a solver can bound its gap.
type Dual interface {
	Function
	// Shrink gives the largest t in [0, 1] at which the conjugate of t·u is finite.
	Shrink(u []float64, cols int) float64
	// Conjugate is the sup over x of u·x - h(x), for a u that Shrink has brought into its domain.
	Conjugate(u []float64, cols int) float64
}

// Affine is a Function whose gradient is the same everywhere.
type Affine interface {
	Function
	// Gradient must not be changed.
	Gradient() []float64
}

// Penalty is a Function of Operator·w - Offset. A nil Operator is the identity, and a nil Offset is 0.
type Penalty struct {
	Function
	Operator linop.Operator
	Offset   []float64
}

// Of is the penalty applied to op·w instead of w. One that has an operator A gets A·op.
func (p Penalty) Of(op linop.Operator) Penalty {
	if op == nil {
		op = refusal(spec.Given("Penalty.Of", "the operator", false))
	}
	if p.Operator != nil {
		op = linop.Product(p.Operator, op)
	}
	p.Operator = op
	return p
}

// Minus subtracts b, listed row by row, from the function's argument: h.Of(A).Minus(b) is h(A·w - b),
// and h.Minus(b) is h(w - b).
func (p Penalty) Minus(b []float64) Penalty {
	const name = "Penalty.Minus"
	err := cmp.Or(spec.Given(name, "b", len(b) > 0), spec.Finite(name, "b", b...))
	if p.Offset != nil {
		err = cmp.Or(err, spec.Length(name, "b", len(b), len(p.Offset)))
	}
	if err != nil {
		return p.Of(refusal(err))
	}
	b = slices.Clone(b)
	kernel.Axpy(1, p.Offset, b)
	p.Offset = b
	return p
}

// refusal stands for an operator, to report a bad argument before the solve.
func refusal(err error) linop.Operator { return refused{linop.Identity(0), err} }

type refused struct {
	linop.Operator
	err error
}

func (r refused) Check() error { return r.err }

// Spec is for the host. A Penalty can stand where a Function is wanted, as in H2: prox.L1(mu), but
// an operator or an offset would be lost there, so one that has either is refused.
func (p Penalty) Spec() spec.Atom {
	switch {
	case p.Function == nil:
		return spec.Atom{}
	case p.Operator != nil || p.Offset != nil:
		return spec.Atom{Name: "composed", Text: []string{p.Function.Spec().Label("prox")}}
	}
	return p.Function.Spec()
}
