package linop

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Funcs describes a matrix-free operator. Its functions take one vector, and are called once for
// each column when the weights have several. They are never called at the same time.
type Funcs struct {
	Name       string // for messages
	Rows, Cols int
	// Apply writes A·x to dst, which starts as Rows zeros.
	Apply func(dst, x []float64)
	// Adjoint writes Aᵀ·y to dst, which starts as Cols zeros.
	Adjoint func(dst, y []float64)
	// Norm bounds the largest singular value from above. Left at 0, it is estimated.
	Norm float64
}

// The methods of a custom operator.
const (
	callApply = iota
	callAdjoint
)

// Custom is the operator that f's functions compute, in the objective's own process.
func Custom(f Funcs) Operator {
	c := newCustom(spec.Atom{
		Name: "custom", Text: []string{cmp.Or(f.Name, "custom")},
		Ints: [][]int{{f.Rows, f.Cols}}, Floats: [][]float64{{f.Norm}},
		Call: spec.Handle(func(method int, args spec.Args) float64 {
			apply := f.Apply
			if method == callAdjoint {
				apply = f.Adjoint
			}
			byColumn(apply, args.Out[0], args.In[0], args.Width)
			return 0
		}),
	}, f.Rows, f.Cols, f.Norm)
	c.err = cmp.Or(c.err, spec.Given(c.label(), "Apply", f.Apply != nil), spec.Given(c.label(), "Adjoint", f.Adjoint != nil))
	return c
}

// byColumn applies a function of vectors to each column. It hands over a copy, which may be changed.
func byColumn(apply func(dst, x []float64), dst, x []float64, width int) {
	in, out := scratch.Get(len(x)/width), scratch.Get(len(dst)/width)
	defer in.Release()
	defer out.Release()
	for c := range width {
		for i := range in.Data {
			in.Data[i] = x[i*width+c]
		}
		clear(out.Data)
		apply(out.Data, in.Data)
		for i, v := range out.Data {
			dst[i*width+c] = v
		}
	}
}

type custom struct{ base }

func newCustom(atom spec.Atom, rows, cols int, norm float64) *custom {
	c := &custom{base{rows: rows, cols: cols, atom: atom}}
	c.err = cmp.Or(spec.InRange(c.label(), "Rows", 1, math.MaxInt32, rows),
		spec.InRange(c.label(), "Cols", 1, math.MaxInt32, cols), spec.NonNegative(c.label(), "Norm", norm))
	c.derive(func() float64 {
		if norm > 0 {
			return norm
		}
		return boundNorm(c, math.Inf(1))
	}, func() *kernel.CSR { return nil })
	return c
}

func (c *custom) label() string { return c.atom.Label("operator") }

func (c *custom) Apply(dst, x []float64, width int) {
	c.atom.Call.Do(callApply, spec.Args{Width: width, In: [2][]float64{x[:c.cols*width]}, Out: [2][]float64{dst[:c.rows*width]}})
}

func (c *custom) Adjoint(dst, y []float64, width int) {
	c.atom.Call.Do(callAdjoint, spec.Args{Width: width, In: [2][]float64{y[:c.rows*width]}, Out: [2][]float64{dst[:c.cols*width]}})
}
