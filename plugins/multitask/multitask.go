// Package multitask learns several outputs at once, with weights that are sparse and of low rank.
package multitask

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Objective is loss + mu1‖W‖₁ + mu2‖W‖*, where ‖W‖* is the sum of the singular values.
func Objective() sdk.Objective {
	return sdk.Objective{
		Name: "multitask",
		Doc:  "mean loss + mu1‖W‖₁ + mu2‖W‖*, where ‖W‖* is the sum of the singular values",
		Params: sdk.Params{
			"loss": sdk.String("softmax", "a loss such as squared, logistic, softmax, poisson or cox, or a formula in z and y"),
			"mu1":  sdk.Float(1e-4, "strength of the l1 penalty").AtLeast(0),
			"mu2":  sdk.Float(1e-5, "strength of the nuclear norm").AtLeast(0),
		}.WithPerFeature(),
		Define: define,
	}
}

func define(in sdk.Input) (sdk.Problem, error) {
	each, err := in.PerFeature()
	if err != nil {
		return sdk.Problem{}, err
	}
	nuclear := prox.Nuclear(in.Float("mu2"))
	if each.Factors != nil {
		nuclear = nuclear.Of(timesFactors(each.Factors))
	}
	problem := sdk.Minimize(loss.Named(in.String("loss")), each.ElasticNet(in.Float("mu1"), 0), nuclear)
	problem.Signal = in.Features == 0
	return problem, nil
}

// timesFactors multiplies each row of the weights by its factor, and drops the rows that are unpenalised.
func timesFactors(factors []float64) linop.Operator {
	var rows []int
	var positive []float64
	for j, factor := range factors {
		if factor > 0 {
			rows, positive = append(rows, j), append(positive, factor)
		}
	}
	return linop.Product(linop.Diagonal(positive), linop.Select(len(factors), rows))
}
