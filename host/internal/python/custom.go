package python

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// withCallbacks builds an atom of Python functions, or gives nil. The order of the arguments is that of
// _custom.py.
func withCallbacks(a arguments) any {
	switch a.name {
	case "loss.Custom":
		return customLoss(a)
	case "loss.CustomSum":
		return customSum(a)
	case "loss.CustomSmooth":
		return customSmooth(a)
	case "prox.Custom":
		return customProx(a)
	case "linop.Custom":
		return customOperator(a)
	}
	return nil
}

func customLoss(a arguments) loss.Loss {
	eval, curvature, conjugate := plain[function](a, 0), plain[function](a, 1), plain[function](a, 2)
	kind := plain[string](a, 4)
	targets, ok := map[string]loss.Targets{"numbers": loss.Numbers, "two-classes": loss.TwoClasses, "classes": loss.Classes}[kind]
	if !ok {
		a.fail(fmt.Errorf("the targets of loss.Custom must be numbers, two-classes or classes, not %q", kind))
	}
	f := loss.Funcs{Name: eval.Name, Lipschitz: a.float(3), Targets: targets, Link: plain[loss.Link](a, 5), Entrywise: plain[bool](a, 6)}
	both := func(z, y []float64, outputs int) []argument {
		return []argument{matrixOf(z, outputs), matrixOf(y, outputs)}
	}
	byRow := func(dst []float64, outputs int) result {
		return result{role: "value", dst: dst, shape: []int{len(dst)}, summed: outputs}
	}
	f.Eval = func(value, slope, z, y []float64, outputs int) {
		a.calls.call(eval, both(z, y, outputs), byRow(value, outputs), matrix("slope", slope, outputs))
	}
	if a.has(1) {
		f.Curvature = func(dst, z, y []float64, outputs int) {
			a.calls.call(curvature, both(z, y, outputs), matrix("curvature", dst, outputs))
		}
	}
	if a.has(2) {
		f.Conjugate = func(value, u, y []float64, outputs int) {
			a.calls.call(conjugate, both(u, y, outputs), byRow(value, outputs))
		}
	}
	return loss.Custom(f)
}

func customSum(a arguments) loss.Sum {
	eval, shape := plain[function](a, 0), plain[[2]int](a, 2)
	return loss.CustomSum(loss.SumFuncs{
		Name: eval.Name, Terms: plain[int](a, 1), Rows: shape[0], Cols: shape[1], Lipschitz: a.float(3),
		Eval: func(gradient, w []float64, terms []int) float64 {
			value, cols := scalar("value"), max(shape[1], 1)
			listed := func(parts *attachments) *array { return attach(parts, terms, len(terms)) }
			a.calls.call(eval, []argument{matrixOf(w, cols), listed}, value, matrix("gradient", gradient, cols))
			return value.dst[0]
		},
	})
}

func customSmooth(a arguments) loss.Smooth {
	eval := plain[function](a, 0)
	return loss.CustomSmooth(loss.SmoothFuncs{Name: eval.Name, Lipschitz: a.float(1), Eval: func(gradient, x []float64, cols int) float64 {
		value := scalar("value")
		a.calls.call(eval, []argument{matrixOf(x, cols)}, value, matrix("gradient", gradient, cols))
		return value.dst[0]
	}})
}

// customProx is mu times the function that Python gives, so that a path can vary it.
func customProx(a arguments) prox.Penalty {
	proximal, value, conjugate := plain[function](a, 0), plain[function](a, 1), plain[function](a, 2)
	f := prox.Funcs{Name: proximal.Name, Constraint: plain[bool](a, 4), LowRank: plain[bool](a, 5), Ties: plain[bool](a, 6)}
	mu := 1.0 // no multiple changes a plain constraint
	if a.has(1) {
		mu = a.strength(3)
		f.Value = func(x []float64, cols int) float64 { return mu * a.calls.value(value, matrixOf(x, cols)) }
	}
	if !(mu > 0) && !f.Constraint {
		return prox.L1(mu) // which is nothing at 0, and refuses less
	}
	if !(mu > 0) {
		a.fail(fmt.Errorf("the constraint %s needs a mu above 0, not %g", f.Name, mu))
	}
	f.Prox = func(dst, v []float64, cols int, step float64) {
		scaled := func(parts *attachments) *array { return attach(parts, []float64{mu * step}) }
		a.calls.call(proximal, []argument{matrixOf(v, cols), scaled}, matrix("result", dst, cols))
	}
	if a.has(2) {
		f.Conjugate = func(u []float64, cols int) float64 {
			return mu * a.calls.value(conjugate, matrixOf(floats.ScaleTo(make([]float64, len(u)), 1/mu, u), cols))
		}
	}
	return prox.Custom(f)
}

func customOperator(a arguments) linop.Operator {
	shape, apply, adjoint := plain[[2]int](a, 0), plain[function](a, 1), plain[function](a, 2)
	product := func(f function) func(dst, x []float64) {
		return func(dst, x []float64) { a.calls.call(f, []argument{matrixOf(x, 1)}, matrix("result", dst, 1)) }
	}
	return linop.Custom(linop.Funcs{Name: apply.Name, Rows: shape[0], Cols: shape[1], Apply: product(apply), Adjoint: product(adjoint), Norm: a.float(3)})
}
