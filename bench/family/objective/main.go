// The penalties of families.py that no bundled objective has.
package main

import (
	"fmt"
	"math"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "families",
		Params: sdk.Params{
			"loss":    sdk.String("squared", "a loss by name"),
			"penalty": sdk.String("rows", "rows, groups, slope, nonnegative, chain or trend"),
			"mu":      sdk.Float(1, "strength of the penalty").AtLeast(0),
			"group":   sdk.Int(1, "columns in a group").AtLeast(1),
		},
		Define: define,
	})
}

func define(in sdk.Input) (sdk.Problem, error) {
	fit, mu := loss.Named(in.String("loss")), in.Float("mu")
	switch in.String("penalty") {
	case "rows":
		return sdk.Minimize(fit, prox.L21(mu)), nil
	case "groups":
		return sdk.Minimize(fit, prox.GroupLasso(mu, in.Features, runs(in.Features, in.Int("group")))), nil
	case "slope":
		return sdk.Minimize(fit, prox.SortedL1(mu, slopeWeights(in.Features))), nil
	case "nonnegative":
		return sdk.Minimize(fit, prox.NonNegative()), nil
	case "chain":
		return sdk.Denoise(fit, prox.TV1D(mu)), nil
	case "trend":
		return sdk.Denoise(fit, prox.L1(mu).Of(linop.Diff(in.Rows, 2))), nil
	}
	return sdk.Problem{}, fmt.Errorf("there is no penalty %q", in.String("penalty"))
}

// runs cuts the features into groups of neighbours.
func runs(features, size int) (groups [][]int) {
	all := make([]int, features)
	for j := range all {
		all[j] = j
	}
	for from := 0; from < features; from += size {
		groups = append(groups, all[from:min(from+size, features)])
	}
	return groups
}

// slopeWeights are Benjamini and Hochberg's, for a false discovery rate of 0.1, starting at 1.
func slopeWeights(features int) []float64 {
	rate := 0.1 / float64(features)
	weights, first := make([]float64, features), math.Erfcinv(rate)
	for k := range weights {
		weights[k] = math.Erfcinv(rate*float64(k+1)) / first
	}
	return weights
}
