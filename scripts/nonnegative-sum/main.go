// Non-negative least squares whose weights have a given sum, as in tracking an index with a
// portfolio. prox.Simplex states the same set in one atom; this shows how constraints combine.
package main

import (
	"slices"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "nonnegative-sum",
		Doc:    "squared loss subject to w ≥ 0 and Σw = total",
		Params: sdk.Params{"total": sdk.Float(1, "sum of the weights").Above(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			sum := linop.Dense(1, in.Features, slices.Repeat([]float64{1}, in.Features))
			budget := prox.Equal([]float64{in.Float("total")}).Of(sum)
			return sdk.Minimize(loss.Squared(), prox.NonNegative(), budget), nil
		},
	})
}
