package loss

import (
	"cmp"

	"github.com/admmhost/admmhost/internal/spec"
)

// SmoothFuncs describes a smooth function of the author's own, of a row-major matrix with cols
// columns. Its function is never called twice at the same time.
type SmoothFuncs struct {
	Name string // for messages
	// Eval returns the value at x and writes the gradient, which starts as zeros. It must not change x.
	Eval func(gradient, x []float64, cols int) float64
	// Lipschitz bounds the norm of the Hessian. Left at 0, the solver measures it.
	Lipschitz float64
}

// CustomSmooth is the Smooth that f's function computes, in the objective's own process.
func CustomSmooth(f SmoothFuncs) Smooth {
	s := &customSmooth{newCallback(smoothKind, spec.Atom{
		Name: "custom-smooth", Text: []string{cmp.Or(f.Name, "custom")}, Floats: [][]float64{{f.Lipschitz}},
		Call: spec.Handle(func(_ int, args spec.Args) float64 {
			clear(args.Out[0])
			return f.Eval(args.Out[0], args.In[0], args.Width)
		}),
	}, f.Lipschitz)}
	s.err = cmp.Or(s.err, spec.Given(s.atom.Label(smoothKind), "Eval", f.Eval != nil))
	return s
}

const smoothKind = "smooth function"

// callback is what a custom Sum and a custom Smooth share.
type callback struct {
	atom      spec.Atom
	err       error
	lipschitz float64
}

func newCallback(kind string, atom spec.Atom, lipschitz float64) callback {
	return callback{atom, spec.NonNegative(atom.Label(kind), "Lipschitz", lipschitz), lipschitz}
}

func (c *callback) Lipschitz() float64 { return c.lipschitz }
func (c *callback) Spec() spec.Atom    { return c.atom }

type customSmooth struct{ callback }

func (s *customSmooth) Check(_, _ int) error { return s.err }

func (s *customSmooth) Eval(gradient, x []float64, cols int) float64 {
	return s.atom.Call.Do(callEval, spec.Args{Width: cols, In: [2][]float64{x}, Out: [2][]float64{gradient[:len(x)]}})
}
