// Package lane describes the routines that do the same arithmetic in every lane of a register. The
// descriptions serve every instruction set, through a Machine.
package lane

import (
	"math"
	"slices"
	"strings"
)

// Element sizes in bytes.
const (
	Single = 4
	Double = 8
)

// SignBit is that of a double.
const SignBit = 1 << 63

// Op is an operation on two registers of doubles.
type Op int

// Max and Min return their second operand if that is NaN. AddBits adds the lanes as integers.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Max
	Min
	And
	Or
	Xor
	AddBits
)

// Predicate compares two doubles.
type Predicate int

// Only NotLess holds for a NaN.
const (
	Equal Predicate = iota
	Less
	NotLess
)

// Machine emits the instructions of one set, whose vector registers have type V. Operations return
// a new register, unless they are said to work in place.
type Machine[V any] interface {
	// Pattern has the given bits in every lane.
	Pattern(bits uint64) V
	Apply(op Op, a, b V) V
	// Shift moves the bits of each lane to the left, or to the right if the count is negative.
	Shift(x V, count int) V
	// AddProduct adds a·b to total, in place and with one rounding.
	AddProduct(total, a, b V) V
	// MulAdd is x·a + b, with one rounding. It may overwrite x.
	MulAdd(x, a, b V) V
	// Where returns a choice between two registers, which takes the first in the lanes where p holds.
	Where(a V, p Predicate, b V) func(then, otherwise V) V
	// Elementwise emits a routine that sets its outputs from its inputs' elements x and its scalars a.
	Elementwise(s Sweep, f func(x, a []V) []V)
	// Sum emits a routine that returns a total, to which add gives its inputs' elements x.
	Sum(s Sweep, add func(total V, x []V) V)
}

// Routine is a kernel's Go name and signature. Its twin has the same name with the suffix Go.
type Routine struct{ Name, Params, Result string }

// Signature is the routine's type, as Go writes it.
func (r Routine) Signature() string { return "func(" + r.Params + ") " + r.Result }

// Args lists the parameters' names.
func (r Routine) Args() []string {
	params := strings.Split(r.Params, ", ")
	for i, param := range params {
		params[i], _, _ = strings.Cut(param, " ")
	}
	return params
}

// Size returns the size of the elements of a slice parameter.
func (r Routine) Size(param string) int {
	rest := strings.Split(r.Params, ", ")[slices.Index(r.Args(), param):]
	if typed := slices.IndexFunc(rest, func(p string) bool { return strings.Contains(p, " ") }); strings.HasSuffix(rest[typed], "32") {
		return Single
	}
	return Double
}

// Sweep is a routine that passes once along slices of one length, Unroll registers a step.
type Sweep struct {
	Routine
	Outputs, Inputs, Scalars []string
	Unroll                   int
}

// Math builds formulas from a machine's operations.
type Math[V any] struct {
	Machine[V]
	// TimesPowerOfTwo is x·2ⁿ, if the machine has an instruction for it.
	TimesPowerOfTwo func(x, n V) V
}

func (m Math[V]) constant(x float64) V { return m.Pattern(math.Float64bits(x)) }

func (m Math[V]) add(a, b V) V { return m.Apply(Add, a, b) }
func (m Math[V]) sub(a, b V) V { return m.Apply(Sub, a, b) }
func (m Math[V]) mul(a, b V) V { return m.Apply(Mul, a, b) }
func (m Math[V]) div(a, b V) V { return m.Apply(Div, a, b) }

func (m Math[V]) abs(x V) V      { return m.Apply(And, x, m.Pattern(SignBit-1)) }
func (m Math[V]) minusAbs(x V) V { return m.Apply(Or, x, m.Pattern(SignBit)) }
func (m Math[V]) negate(x V) V   { return m.Apply(Xor, x, m.Pattern(SignBit)) }

// Many collects n values.
func Many[T any](n int, value func(int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}
