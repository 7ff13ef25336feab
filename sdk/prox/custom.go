package prox

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Funcs describes a penalty or constraint h of the author's own. Its variable is a row-major matrix
// with cols columns, one an output. Its functions are never called at the same time.
type Funcs struct {
	Name string // for messages
	// Value is h(x). A plain constraint may leave it out.
	Value func(x []float64, cols int) float64
	// Prox writes the minimiser of step·h(x) + ‖x - v‖²/2 to dst, which starts as zeros.
	// v is a copy, and may be changed.
	Prox func(dst, v []float64, cols int, step float64)
	// Conjugate is the sup over x of u·x - h(x), and +Inf where there is none: for a norm, 0 within the
	// dual norm's unit ball. It may be left out. With it, a solve's gap is a proven bound.
	Conjugate func(u []float64, cols int) float64
	// Constraint says that h is infinite somewhere, and that Prox lands where it is finite.
	Constraint bool
	// LowRank and Ties say that Prox lowers the rank, or makes entries equal.
	LowRank, Ties bool
}

// The methods of a custom function.
const (
	callValue = iota
	callProx
	callConjugate
	callShrink
)

// Custom is the penalty that f's functions compute, in the objective's own process.
func Custom(f Funcs) Penalty {
	atom := spec.Atom{
		Name: "custom", Text: []string{cmp.Or(f.Name, "custom")},
		Ints: [][]int{{spec.Flag(f.Constraint), spec.Flag(f.LowRank), spec.Flag(f.Ties), spec.Flag(f.Conjugate != nil)}},
		Call: spec.Handle(f.answer),
	}
	label := atom.Label("prox")
	err := cmp.Or(spec.Given(label, "Prox", f.Prox != nil), spec.Given(label, "Value", f.Value != nil || f.Constraint))
	return newCustom(base{atom, err, Traits{Constraint: f.Constraint, LowRank: f.LowRank, Ties: f.Ties}}, f.Conjugate != nil)
}

func (f Funcs) answer(method int, args spec.Args) float64 {
	x := scratch.Copy(args.In[0])
	defer x.Release()
	switch {
	case method == callProx:
		clear(args.Out[0])
		f.Prox(args.Out[0], x.Data, args.Width, args.Step)
		return 0
	case method == callConjugate:
		return f.Conjugate(x.Data, args.Width)
	case method == callShrink:
		return f.shrink(x.Data, args.In[0], args.Width)
	case f.Value == nil:
		return 0
	}
	value := f.Value(x.Data, args.Width)
	if f.Constraint && math.IsInf(value, 1) {
		copy(x.Data, args.In[0])
		return f.valueNearby(x.Data, args.Width)
	}
	return value
}

// valueNearby is the value at the nearest point where it is finite, to which a vanishing step of
// the prox leads. A broken constraint shows in the violation, and must not erase the rest of h.
func (f Funcs) valueNearby(x []float64, cols int) float64 {
	const vanishing = 1e-30
	nearest := scratch.Get(len(x))
	defer nearest.Release()
	clear(nearest.Data)
	f.Prox(nearest.Data, x, cols, vanishing)
	if value := f.Value(nearest.Data, cols); !math.IsInf(value, 1) {
		return value
	}
	return 0 // rounding has left the point just outside
}

// shrink finds by bisection how far towards u the conjugate is finite. It stays a little inside, so that
// a caller's own rounding of t·u does too.
func (f Funcs) shrink(scaled, u []float64, cols int) float64 {
	const margin = 0x1p-46
	inside := func(t float64) bool {
		kernel.Scale(scaled, t, u)
		return f.Conjugate(scaled, cols) < math.Inf(1)
	}
	if inside(1) {
		return 1
	}
	// What matters is the distance from 1, so its logarithm is bisected.
	in, out := 1.0, margin
	for range 12 {
		if middle := math.Sqrt(in * out); inside(1 - middle) {
			in = middle
		} else {
			out = middle
		}
	}
	return max(1-in-margin, 0)
}

type custom struct{ base }

// customDual is a custom function that has a Conjugate.
type customDual struct{ custom }

func newCustom(b base, dual bool) Penalty {
	if dual {
		return Penalty{Function: &customDual{custom{b}}}
	}
	return Penalty{Function: &custom{b}}
}

func decodeCustom(r *spec.Reader) Penalty {
	traits := Traits{Constraint: r.Size(0) != 0, LowRank: r.Size(1) != 0, Ties: r.Size(2) != 0}
	dual := len(r.Indices(0)) > 3 && r.Size(3) != 0 // a plugin may send three flags
	return newCustom(base{atom: r.Callback(), traits: traits}, dual)
}

func (c *custom) Value(x []float64, cols int) float64 {
	return c.atom.Call.Do(callValue, spec.Args{Width: cols, In: [2][]float64{x}})
}

func (c *custom) Prox(dst, v []float64, cols int, step float64) {
	c.atom.Call.Do(callProx, spec.Args{Width: cols, Step: step, In: [2][]float64{v}, Out: [2][]float64{dst[:len(v)]}})
}

func (c *customDual) Shrink(u []float64, cols int) float64 {
	return c.atom.Call.Do(callShrink, spec.Args{Width: cols, In: [2][]float64{u}})
}

func (c *customDual) Conjugate(u []float64, cols int) float64 {
	return c.atom.Call.Do(callConjugate, spec.Args{Width: cols, In: [2][]float64{u}})
}
