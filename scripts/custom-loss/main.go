// A loss written as a Go function: sparse expectile regression, which weighs predictions that are
// too low by tau and those too high by 1 - tau.
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "custom-loss",
		Doc:  "mean asymmetric squared loss + mu‖w‖₁",
		Params: sdk.Params{
			"mu":  sdk.Float(1, "strength of the penalty").AtLeast(0),
			"tau": sdk.Float(0.5, "the expectile; 0.5 is the mean").Above(0).AtMost(0.999),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			return sdk.Minimize(expectile(in.Float("tau")), prox.L1(in.Float("mu"))), nil
		},
	})
}

func expectile(tau float64) loss.Loss {
	return loss.Custom(loss.Funcs{
		Name:      "expectile",
		Lipschitz: 2 * max(tau, 1-tau),
		Entrywise: true,
		Eval: func(value, slope, z, y []float64, outputs int) {
			for i := range z {
				r, weight := z[i]-y[i], 1-tau
				if r < 0 {
					weight = tau
				}
				value[i/outputs] += weight * r * r
				slope[i] = 2 * weight * r
			}
		},
		// The conjugate may be left out. With it, the gap is a proven bound.
		Conjugate: func(value, u, y []float64, outputs int) {
			for i := range u {
				weight := 1 - tau
				if u[i] < 0 {
					weight = tau
				}
				value[i/outputs] += u[i]*y[i] + u[i]*u[i]/(4*weight)
			}
		},
	})
}
