// Basis pursuit: a sparse solution of A·w = b, where A is the data's features and b their target.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "basis-pursuit",
		Doc:  "‖w‖₁ subject to A·w = b",
		Define: func(in sdk.Input) (sdk.Problem, error) {
			a, b := in.Data().Design(), in.Data().Target(0)
			return sdk.MinimizeTerms(in.Features, 1, prox.L1(1), prox.Equal(b).Of(a)), nil
		},
	})
}
