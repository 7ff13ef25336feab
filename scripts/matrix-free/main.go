// A matrix-free operator: total variation around a circle, for a signal whose end meets its start.
// The vector helpers of package floats run compiled, so the interpreter has no loop to run.
package main

import (
	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "matrix-free",
		Doc:    "mean (w - y)²/2 + mu·Σ|w[i+1] - w[i]|, with i counted around a circle",
		Params: sdk.Params{"mu": sdk.Float(0.02, "price of a jump").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			return sdk.Denoise(loss.Squared(), prox.L1(in.Float("mu")).Of(circle(in.Rows))), nil
		},
	})
}

func circle(n int) linop.Operator {
	last := n - 1
	return linop.Custom(linop.Funcs{
		Name: "circular differences", Rows: n, Cols: n, Norm: 2,
		Apply: func(dst, x []float64) {
			floats.SubTo(dst[:last], x[1:], x[:last])
			dst[last] = x[0] - x[last]
		},
		Adjoint: func(dst, y []float64) {
			floats.SubTo(dst[1:], y[:last], y[1:])
			dst[0] = y[last] - y[0]
		},
	})
}
