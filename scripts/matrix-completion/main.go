// Matrix completion: the matrix of least nuclear norm that agrees with the cells observed.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "matrix-completion",
		Doc:    "‖X‖_* subject to X = M where observed; for mu > 0, squared loss + mu‖X‖_*",
		Params: sdk.Params{"mu": sdk.Float(0, "0 for exact cells, or the penalty for noisy ones").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			if mu := in.Float("mu"); mu > 0 {
				return sdk.Denoise(loss.Squared(), prox.Nuclear(mu)), nil
			}
			m := in.Matrix()
			return sdk.MinimizeTerms(in.Rows, in.Outputs, prox.Nuclear(1), prox.EqualWhere(m.Observed(), m.Values())), nil
		},
	})
}
