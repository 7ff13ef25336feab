// A general finite sum: the Bradley-Terry model, with one term a match and one weight a player.
package main

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
	"github.com/admmhost/admmhost/sdk/vector"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "finite-sum",
		Doc:    "mean log(1 + exp(w[loser] - w[winner])) + (l2/2)‖w‖²",
		Params: sdk.Params{"l2": sdk.Float(0.01, "shrinkage of the ratings towards 0").Above(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			winners, losers := in.Data().Column(0), in.Data().Target(0)
			return sdk.MinimizeSum(matches(winners, losers), prox.SquaredL2(in.Float("l2"))), nil
		},
	})
}

// matches takes players numbered from 0.
func matches(winners, losers []float64) loss.Sum {
	return loss.CustomSum(loss.SumFuncs{
		Name:      "matches",
		Terms:     len(winners),
		Rows:      1 + int(max(floats.Max(winners), floats.Max(losers))),
		Lipschitz: 0.5,
		Eval: func(gradient, w []float64, terms []int) (sum float64) {
			odds := make([]float64, len(terms)) // of the weaker player
			for i, k := range terms {
				odds[i] = -math.Abs(w[int(losers[k])] - w[int(winners[k])])
			}
			vector.Exp(odds, odds)
			for i, k := range terms {
				winner, loser := int(winners[k]), int(losers[k])
				surprise := odds[i] / (1 + odds[i])
				if deficit := w[loser] - w[winner]; deficit > 0 {
					sum, surprise = sum+deficit, 1-surprise
				}
				gradient[loser] += surprise
				gradient[winner] -= surprise
			}
			vector.Log1p(odds, odds)
			return sum + floats.Sum(odds)
		},
	})
}
