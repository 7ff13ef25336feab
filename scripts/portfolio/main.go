// Markowitz's portfolio with no short sales, from a table with a row a period and a column an asset.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "portfolio",
		Doc:    "gamma/2·wᵀΣw - μ·w subject to w ≥ 0 and Σw = 1",
		Params: sdk.Params{"gamma": sdk.Float(10, "aversion to risk").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			returns := in.Matrix()
			risk := prox.SquaredL2(in.Float("gamma")).Of(returns.CovarianceRoot()) // or prox.QuadraticForm(gamma, Σ)
			gain := prox.Linear(-1, returns.Means())
			return sdk.MinimizeTerms(returns.Cols, 1, risk, gain, prox.Simplex(1)), nil
		},
	})
}
