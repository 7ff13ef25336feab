// Robust PCA: a matrix M as a low-rank L plus sparse errors. A missing cell costs nothing.
package main

import (
	"math"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "robust-pca",
		Doc:    "‖L‖_* + lambda/√max(rows, columns)·‖L - M‖₁",
		Params: sdk.Params{"lambda": sdk.Float(1, "price of the errors, as a multiple of the usual one").Above(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			m := in.Matrix()
			lambda := in.Float("lambda") / math.Sqrt(float64(max(in.Rows, in.Outputs)))
			errors := prox.EntryWeightedL1(lambda, m.Mask()).Minus(m.Values())
			return sdk.MinimizeTerms(in.Rows, in.Outputs, prox.Nuclear(1), errors), nil
		},
	})
}
