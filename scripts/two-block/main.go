// The general two-block form. The weights depart from an earlier estimate by a few changes x1,
// each either to one weight or to all alike: w = prior + [I 1]·x1, that is -[I 1]·x1 + w = prior.
package main

import (
	"fmt"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// prior has one weight for each feature of the diabetes data, per standard deviation.
var prior = []float64{-3, -14, 15, 12, -8, -3, -14, 0, 30, 0}

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "two-block",
		Doc:    "squared loss + mu‖x1‖₁ subject to -[I 1]·x1 + w = prior",
		Params: sdk.Params{"mu": sdk.Float(1, "price of a change").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			n := len(prior)
			if in.Features != n {
				return sdk.Problem{}, fmt.Errorf("the prior is for %d features, not %d", n, in.Features)
			}
			changes := make([]float64, n*(n+1))
			for i := range n {
				row := changes[i*(n+1):]
				row[i], row[n] = -1, -1
			}
			return sdk.TwoBlock{
				Loss: loss.Squared(),
				H1:   prox.L1(in.Float("mu")),
				A1:   linop.Dense(n, n+1, changes),
				A2:   linop.Identity(n),
				B:    prior,
			}, nil
		},
	})
}
