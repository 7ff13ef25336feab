package loss

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/formula"
	"github.com/admmhost/admmhost/internal/spec"
)

// Params gives values to the names in a formula.
type Params map[string]float64

// Formula is the loss that a Go expression gives of the prediction z and the target y, such as
// "log(cosh((z - y)/s))" with Params{"s": 2}. Several outputs add up. The host differentiates and
// evaluates it, so it is nearly as fast as a built-in loss. It must be convex and smooth in z.
//
// It may use + - * /, which are always in floating point, pi, the functions abs, atan, cosh, exp,
// expm1, hypot, log, log1p, max, min, pow, sigmoid, sinh, softplus, sqrt and tanh, and
// where(a < b, then, otherwise). A formula of y*z alone is taken as a TwoClassFormula.
//
// It may end with its link, as in "exp(z) - y*z; link=log", which is log, logit or identity. Without
// one the prediction is z, and metrics compare that with y only if the formula is least at z = y.
func Formula(text string, params ...Params) Loss { return newFormula(text, Numbers, params) }

// TwoClassFormula is a Formula whose targets are two classes, which it sees as -1 and +1.
func TwoClassFormula(text string, params ...Params) Loss { return newFormula(text, TwoClasses, params) }

type formulaLoss struct {
	entrywise
	compiled *formula.Formula
}

func newFormula(text string, targets Targets, params []Params) Loss {
	all := Params{}
	for _, p := range params {
		maps.Copy(all, p)
	}
	names := slices.Sorted(maps.Keys(all))
	values := make([]float64, len(names))
	for k, name := range names {
		values[k] = all[name]
	}
	f := &formulaLoss{}
	f.atom = spec.Atom{Name: "formula", Text: append([]string{text}, names...), Floats: [][]float64{values}, Ints: [][]int{{int(targets)}}}
	f.traits.Targets = targets
	expression, clause, linked := strings.Cut(text, ";")
	compiled, err := formula.Compile(expression, all)
	if err != nil {
		f.err = f.refuse(err)
		return f
	}
	f.compiled, f.eval = compiled, compiled.Eval
	f.curvature = func(dst, z, y []float64) {
		compiled.Curvature(dst, z, y)
		for i, c := range dst {
			dst[i] = max(c, 0) // rounding can leave a convex formula's just below
		}
	}
	f.traits.Lipschitz = compiled.Lipschitz(math.Inf(1))
	if targets == TwoClasses || compiled.OfMargin() {
		f.traits = Traits{Targets: TwoClasses, Lipschitz: compiled.Lipschitz(1)}
	}
	f.traits.Residual = f.traits.Targets == Numbers && compiled.OfResidual()
	f.traits.Quadratic = compiled.Quadratic() && f.traits.Lipschitz > 0
	if linked {
		if f.traits.Link, err = readLink(clause, f.traits.Targets); err != nil {
			f.err = f.refuse(err)
		}
	} else if f.traits.Targets == Numbers && !f.traits.Residual && !compiled.LeastAtTarget() {
		f.traits.Link = UnknownLink
	}
	return f
}

func (f *formulaLoss) refuse(reason error) error {
	return fault.Input("loss formula %.100q: %w", f.atom.Text[0], reason)
}

func (f *formulaLoss) Check(y []float64, outputs int) error {
	if err := f.entrywise.Check(y, outputs); err != nil {
		return err
	}
	for _, target := range typicalTargets(y) {
		if err := f.compiled.Examine(target); err != nil {
			return f.refuse(err)
		}
	}
	return nil
}

// typicalTargets are the least, the greatest, the nearest to 0 and one between.
func typicalTargets(y []float64) []float64 {
	if len(y) == 0 {
		return nil
	}
	least, most, smallest := y[0], y[0], y[0]
	for _, v := range y {
		least, most = min(least, v), max(most, v)
		if math.Abs(v) < math.Abs(smallest) {
			smallest = v
		}
	}
	targets := []float64{least, most, smallest, y[len(y)/2]}
	slices.Sort(targets)
	return slices.Compact(targets)
}
