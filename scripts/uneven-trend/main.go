// Trend filtering at uneven times, which are the data's one feature.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "uneven-trend",
		Doc:  "mean (w - y)²/2 + mu·Σ|changes of the trend's derivative of that degree|",
		Params: sdk.Params{
			"mu":     sdk.Float(0.1, "price of a knot").AtLeast(0),
			"degree": sdk.Int(1, "of the pieces: 0 for steps, 1 for lines, 2 for parabolas").AtLeast(0).AtMost(3),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			knots := linop.DiffAt(in.Data().Column(0), in.Int("degree")+1)
			return sdk.Denoise(loss.Squared(), prox.L1(in.Float("mu")).Of(knots)), nil
		},
	})
}
