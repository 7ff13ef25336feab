// The graphical lasso: a sparse inverse Θ of the covariance S of a table's columns.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "graphical-lasso",
		Doc:    "-log det Θ + tr(SΘ) + mu·Σ|Θij| over i ≠ j",
		Params: sdk.Params{"mu": sdk.Float(0.1, "strength of the penalty, in the units of S").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			n, s := in.Outputs, in.Matrix().Covariance()
			return sdk.MinimizeTerms(n, n, prox.NegLogDet(1), prox.Linear(1, s), prox.OffDiagonalL1(in.Float("mu"), n)), nil
		},
	})
}
