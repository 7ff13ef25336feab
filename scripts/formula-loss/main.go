// A robust lasso whose loss is a formula. The host differentiates it and runs it at native speed.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "formula-loss",
		Doc:  "mean s·log cosh((z - y)/s) + mu‖w‖₁",
		Params: sdk.Params{
			"mu":    sdk.Float(0.05, "strength of the penalty").AtLeast(0),
			"scale": sdk.Float(1, "residual s at which the loss turns from quadratic to linear").Above(0),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			logCosh := loss.Formula("s * log(cosh((z - y)/s))", loss.Params{"s": in.Float("scale")})
			return sdk.Minimize(logCosh, prox.L1(in.Float("mu"))), nil
		},
	})
}
