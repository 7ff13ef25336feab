// Package lasso is the lasso and the elastic net, with any loss.
package lasso

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Objective is loss + mu‖w‖₁ + (l2/2)‖w‖².
func Objective() sdk.Objective {
	return sdk.Objective{
		Name: "lasso",
		Doc:  "mean loss + mu‖w‖₁ + (l2/2)‖w‖²",
		Params: sdk.Params{
			"loss": sdk.String("squared", "a loss such as squared, logistic, softmax, poisson or cox, or a formula in z and y"),
			"mu":   sdk.Float(0, "strength of the l1 penalty").Required().AtLeast(0),
			"l2":   sdk.Float(0, "strength of the ridge (squared l2) penalty").AtLeast(0),
		}.WithPerFeature(),
		Define: define,
	}
}

func define(in sdk.Input) (sdk.Problem, error) {
	each, err := in.PerFeature()
	if err != nil {
		return sdk.Problem{}, err
	}
	problem := sdk.Minimize(loss.Named(in.String("loss")), each.ElasticNet(in.Float("mu"), in.Float("l2")))
	problem.Signal = in.Features == 0
	return problem, nil
}
