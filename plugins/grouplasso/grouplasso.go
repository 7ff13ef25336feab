// Package grouplasso is the group lasso, which keeps or drops whole groups of features.
package grouplasso

import (
	"fmt"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Objective is loss + mu·Σ √|g|·‖w_g‖ + l1‖w‖₁ + (l2/2)‖w‖², where each g is a group of features.
func Objective() sdk.Objective {
	return sdk.Objective{
		Name: "grouplasso",
		Doc:  "mean loss + mu·Σ √|g|·‖w_g‖ + l1‖w‖₁ + (l2/2)‖w‖², where each g is a group of features",
		Params: sdk.Params{
			"loss":   sdk.String("squared", "a loss such as squared, logistic, softmax, poisson or cox, or a formula in z and y"),
			"mu":     sdk.Float(0, "strength of the penalty on groups").Required().AtLeast(0),
			"l1":     sdk.Float(0, "strength of the l1 penalty").AtLeast(0),
			"l2":     sdk.Float(0, "strength of the ridge (squared l2) penalty").AtLeast(0),
			"groups": sdk.File("", "a file of feature,group; by default each column is a group, with all of its levels", sdk.AnyList),
		}.WithPerFeature(),
		Define: define,
	}
}

func define(in sdk.Input) (sdk.Problem, error) {
	groups, err := in.Groups(in.File("groups"))
	if err != nil {
		return sdk.Problem{}, fmt.Errorf("params.groups: %w", err)
	}
	each, err := in.PerFeature()
	if err != nil {
		return sdk.Problem{}, err
	}
	return sdk.Minimize(loss.Named(in.String("loss")),
		each.GroupLasso(in.Float("mu"), groups), each.ElasticNet(in.Float("l1"), in.Float("l2"))), nil
}
