package loss

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Funcs describes a loss of the author's own. Its functions take a whole batch: z and y are
// row-major, with one entry an output. They must not change z or y, and are never called at the same time.
type Funcs struct {
	Name string // for messages
	// Eval writes each row's loss to value, and the derivative in each margin to slope.
	// Both start as zeros, so with several outputs value[i/outputs] can be added to.
	Eval func(value, slope, z, y []float64, outputs int)
	// Curvature writes the second derivative in each margin. Left out, it is found from differences.
	Curvature func(dst, z, y []float64, outputs int)
	// Conjugate writes each row's sup over z of u·z - loss(z, y) to value, which starts as zeros, and
	// +Inf where there is none. It may be left out. With it, a solve's gap is a proven bound.
	Conjugate func(value, u, y []float64, outputs int)
	// Lipschitz bounds the norm of a row's Hessian. Left at 0, the solver measures it.
	Lipschitz float64
	// Targets says how the data's targets are encoded; Numbers leaves them as they are.
	Targets Targets
	// Link turns a margin into a prediction. Left empty, the margin is the prediction.
	Link Link
	// Entrywise says that the loss is a sum of one term an output, which lets a solver use its exact
	// Hessian. With one output that goes without saying.
	Entrywise bool
}

// The methods of custom atoms.
const (
	callEval = iota
	callCurvature
	callConjugate
)

// Custom is the loss that f's functions compute, in the objective's own process.
func Custom(f Funcs) Loss {
	c := newCustom(spec.Atom{
		Name: "custom", Text: []string{cmp.Or(f.Name, "custom"), string(f.Link)}, Floats: [][]float64{{f.Lipschitz}},
		Ints: [][]int{{int(f.Targets), spec.Flag(f.Entrywise), spec.Flag(f.Conjugate != nil)}},
		Call: spec.Handle(f.answer),
	}, f.Lipschitz, f.Targets, f.Entrywise)
	c.err = cmp.Or(c.err, spec.Given(c.atom.Label("loss"), "Eval", f.Eval != nil))
	return c.withConjugate()
}

func (f Funcs) answer(method int, args spec.Args) float64 {
	z, y, outputs := args.In[0], args.In[1], args.Width
	switch {
	case method == callEval:
		f.eval(args.Out[0], args.Out[1], z, y, outputs)
	case method == callConjugate:
		clear(args.Out[0])
		f.Conjugate(args.Out[0], z, y, outputs)
	case f.Curvature != nil:
		clear(args.Out[0])
		f.Curvature(args.Out[0], z, y, outputs)
	default:
		f.differences(args.Out[0], z, y, outputs)
	}
	return 0
}

// eval gives the author's function both slices, whichever are wanted.
func (f Funcs) eval(value, slope, z, y []float64, outputs int) {
	rows := len(z) / outputs
	spare := scratch.Get(rows + len(z))
	defer spare.Release()
	if len(value) == 0 {
		value = spare.Data[:rows:rows]
	}
	if len(slope) == 0 {
		slope = spare.Data[rows:]
	}
	clear(value)
	clear(slope)
	f.Eval(value, slope, z, y, outputs)
}

// differences estimates the curvature from the slope. Outputs that may be coupled move one at a time.
func (f Funcs) differences(dst, z, y []float64, outputs int) {
	work := scratch.Get(3 * len(z))
	defer work.Release()
	moved, before, after := work.Data[:len(z)], work.Data[len(z):2*len(z)], work.Data[2*len(z):]
	f.eval(nil, before, z, y, outputs)
	stride := outputs
	if f.Entrywise {
		stride = 1
	}
	for first := range stride {
		copy(moved, z)
		for i := first; i < len(z); i += stride {
			moved[i] += 1e-6 + 1e-10*(math.Abs(z[i])+math.Abs(y[i]))
		}
		f.eval(nil, after, moved, y, outputs)
		for i := first; i < len(z); i += stride {
			dst[i] = max((after[i]-before[i])/(moved[i]-z[i]), 0)
		}
	}
}

type custom struct {
	base
	// single says that the last Check, which precedes a solve, was for one output.
	single atomic.Bool
}

func newCustom(atom spec.Atom, lipschitz float64, targets Targets, entrywise bool) *custom {
	label := atom.Label("loss")
	c := &custom{base: base{atom: atom, traits: Traits{Targets: targets, Coupling: Opaque, Lipschitz: lipschitz}}}
	c.err = cmp.Or(spec.NonNegative(label, "Lipschitz", lipschitz), spec.InRange(label, "Targets", int(Numbers), int(Classes), int(targets)))
	if len(atom.Text) > 1 { // which a plugin need not send
		c.traits.Link = Link(atom.Text[1])
	}
	if err := c.traits.Link.suits(targets); err != nil && c.err == nil {
		c.err = fault.Input("%s: %w", label, err)
	}
	if entrywise {
		c.traits.Coupling = Entrywise
	}
	return c
}

func (c *custom) Check(y []float64, outputs int) error {
	c.single.Store(outputs == 1)
	return c.base.Check(y, outputs)
}

func (c *custom) Traits() Traits {
	traits := c.traits
	if c.single.Load() {
		traits.Coupling = Entrywise
	}
	return traits
}

func (c *custom) Eval(value, slope, z, y []float64, outputs int) {
	if value != nil {
		value = value[:len(z)/outputs]
	}
	if slope != nil {
		slope = slope[:len(z)]
	}
	c.atom.Call.Do(callEval, spec.Args{Width: outputs, In: [2][]float64{z, y[:len(z)]}, Out: [2][]float64{value, slope}})
}

func (c *custom) Curvature(dst, z, y []float64, outputs int) {
	c.atom.Call.Do(callCurvature, spec.Args{Width: outputs, In: [2][]float64{z, y[:len(z)]}, Out: [2][]float64{dst[:len(z)]}})
}

// customDual is a custom loss that has a Conjugate.
type customDual struct{ *custom }

// withConjugate reads the third flag, which a plugin need not send.
func (c *custom) withConjugate() Loss {
	if flags := c.atom.Ints; len(flags) > 0 && len(flags[0]) > 2 && flags[0][2] != 0 {
		return customDual{c}
	}
	return c
}

func (c customDual) Conjugate(value, u, y []float64, outputs int) {
	c.atom.Call.Do(callConjugate, spec.Args{Width: outputs, In: [2][]float64{u, y[:len(u)]}, Out: [2][]float64{value[:len(u)/outputs]}})
}
