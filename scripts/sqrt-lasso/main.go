// The square-root lasso, whose best mu does not depend on the noise. It fits no intercept.
package main

import (
	"math"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "sqrt-lasso",
		Doc:    "‖X·w - y‖/√n + mu‖w‖₁",
		Params: sdk.Params{"mu": sdk.Float(0.1, "strength of the penalty").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			x, y := in.Data().Design(), in.Data().Target(0)
			misfit := prox.L2(1 / math.Sqrt(float64(in.Rows))).Of(x).Minus(y)
			return sdk.MinimizeTerms(in.Features, 1, misfit, prox.L1(in.Float("mu"))), nil
		},
	})
}
