package loss

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/spec"
)

// SumFuncs describes a mean of terms of the author's own, for a problem that is not a linear
// model of the data. Its function is never called twice at the same time.
type SumFuncs struct {
	Name  string // for messages
	Terms int
	// Rows and Cols are the shape of the weights. Cols may be left out for a vector.
	Rows, Cols int
	// Eval returns the sum of the listed terms at w, and adds their gradients to gradient, which
	// starts as zeros. Terms count from 0 and may repeat. It must not change w or terms.
	Eval func(gradient, w []float64, terms []int) float64
	// Lipschitz bounds the norm of one term's Hessian. Left at 0, the solver measures it.
	Lipschitz float64
}

// CustomSum is the Sum that f's function computes, in the objective's own process.
func CustomSum(f SumFuncs) Sum {
	f.Cols = cmp.Or(f.Cols, 1)
	var terms []int
	s := newCustomSum(spec.Atom{
		Name: "custom-sum", Text: []string{cmp.Or(f.Name, "custom")},
		Floats: [][]float64{{f.Lipschitz}}, Ints: [][]int{{f.Terms, f.Rows, f.Cols}},
		Call: spec.Handle(func(_ int, args spec.Args) float64 {
			terms = terms[:0]
			for _, term := range args.Terms {
				terms = append(terms, int(term))
			}
			clear(args.Out[0])
			return f.Eval(args.Out[0], args.In[0], terms)
		}),
	}, f.Terms, f.Rows, f.Cols, f.Lipschitz)
	s.err = cmp.Or(s.err, spec.Given(s.atom.Label("sum"), "Eval", f.Eval != nil))
	return s
}

type customSum struct {
	callback
	terms, rows, cols int
}

func newCustomSum(atom spec.Atom, terms, rows, cols int, lipschitz float64) *customSum {
	s, label := &customSum{newCallback("sum", atom, lipschitz), terms, rows, cols}, atom.Label("sum")
	s.err = cmp.Or(s.err, spec.InRange(label, "Terms", 1, math.MaxInt32, terms),
		spec.InRange(label, "Rows", 1, math.MaxInt32, rows), spec.InRange(label, "Cols", 1, math.MaxInt32/max(rows, 1), cols))
	return s
}

func (s *customSum) Shape() (terms, rows, cols int) { return s.terms, s.rows, s.cols }
func (s *customSum) Check() error                   { return s.err }

func (s *customSum) Eval(gradient, w []float64, terms []int32) float64 {
	n := s.rows * s.cols
	return s.atom.Call.Do(callEval, spec.Args{Terms: terms, In: [2][]float64{w[:n]}, Out: [2][]float64{gradient[:n]}})
}
