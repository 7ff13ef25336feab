// Package multitask learns several outputs at once, with weights that are sparse and of low rank.
package multitask

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Objective is loss + mu1‖W‖₁ + mu2‖W‖*, where ‖W‖* is the sum of the singular values.
func Objective() sdk.Objective {
	return sdk.Objective{
		Name: "multitask",
		Doc:  "mean loss + mu1‖W‖₁ + mu2‖W‖*, where ‖W‖* is the sum of the singular values",
		Params: sdk.Params{
			"loss": sdk.String("softmax", "a loss by name, or a formula in z and y"),
			"mu1":  sdk.Float(1e-4, "strength of the l1 penalty").AtLeast(0),
			"mu2":  sdk.Float(1e-5, "strength of the nuclear norm").AtLeast(0),
		},
		Define: define,
	}
}

func define(in sdk.Input) (sdk.Problem, error) {
	problem := sdk.Minimize(loss.Named(in.String("loss")), prox.L1(in.Float("mu1")), prox.Nuclear(in.Float("mu2")))
	problem.Signal = in.Features == 0
	return problem, nil
}
