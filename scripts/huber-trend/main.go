// Huber trend filtering: a piecewise linear trend through a signal with outliers.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "huber-trend",
		Doc:  "mean Huber(w - y) + mu‖second differences of w‖₁",
		Params: sdk.Params{
			"mu":    sdk.Float(0.05, "price of a change of slope").AtLeast(0),
			"delta": sdk.Float(0.5, "residual beyond which a point counts as an outlier").Above(0),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			kinks := linop.Diff(in.Rows, 2)
			return sdk.Denoise(loss.Huber(in.Float("delta")), prox.L1(in.Float("mu")).Of(kinks)), nil
		},
	})
}
