// A hand-written prox: the reverse Huber penalty, which sets small weights to zero as the lasso
// does and shrinks large ones as ridge regression does.
package main

import (
	"math"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "custom-prox",
		Doc:  "squared loss + mu·Σ(|w| + max(|w| - knee, 0)²/(2·knee))",
		Params: sdk.Params{
			"mu":   sdk.Float(1, "strength of the penalty").AtLeast(0),
			"knee": sdk.Float(1, "size from which a weight is penalised quadratically").Above(0),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			return sdk.Minimize(loss.Squared(), reverseHuber(in.Float("mu"), in.Float("knee"))), nil
		},
	})
}

func reverseHuber(mu, knee float64) prox.Penalty {
	return prox.Custom(prox.Funcs{
		Name: "reverse Huber",
		Value: func(x []float64, _ int) float64 {
			sum := 0.0
			for _, w := range x {
				excess := max(math.Abs(w)-knee, 0)
				sum += math.Abs(w) + excess*excess/(2*knee)
			}
			return mu * sum
		},
		Prox: func(dst, v []float64, _ int, step float64) {
			t := step * mu
			for i, w := range v {
				size := max(math.Abs(w)-t, 0)
				if size > knee {
					size = math.Abs(w) / (1 + t/knee)
				}
				dst[i] = math.Copysign(size, w)
			}
		},
		// The conjugate may be left out. With it, the gap is a proven bound.
		Conjugate: func(u []float64, _ int) float64 {
			sum := 0.0
			for _, slope := range u {
				if math.Abs(slope) > mu {
					sum += knee * (slope*slope - mu*mu) / (2 * mu)
				}
			}
			return sum
		},
	})
}
