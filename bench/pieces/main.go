// L1-penalised logistic regression, written in each of the three kinds of piece, for pieces.py.
package main

import (
	"math"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
	"github.com/admmhost/admmhost/sdk/vector"
)

const mu = 1e-5

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "pieces",
		Params: sdk.Params{"kind": sdk.String("atoms", "atoms, formula or callbacks")},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			switch in.String("kind") {
			case "formula":
				return sdk.Minimize(loss.Formula("log(1 + exp(-y*z))"), prox.L1(mu)), nil
			case "callbacks":
				return sdk.Minimize(
					loss.Custom(loss.Funcs{Eval: logistic, Lipschitz: 0.25, Targets: loss.TwoClasses}),
					prox.Custom(prox.Funcs{Value: l1, Prox: shrink}),
				), nil
			}
			return sdk.Minimize(loss.Logistic(), prox.L1(mu)), nil
		},
	})
}

// logistic holds exp(-|margin|) in slope on the way.
func logistic(value, slope, z, y []float64, _ int) {
	for i := range z {
		slope[i] = -math.Abs(z[i])
	}
	vector.Exp(slope, slope)
	vector.Log1p(value, slope)
	for i, e := range slope {
		wrong := e / (1 + e)
		if margin := y[i] * z[i]; margin < 0 {
			value[i], wrong = value[i]-margin, 1-wrong
		}
		slope[i] = -y[i] * wrong
	}
}

func l1(x []float64, _ int) float64 {
	sum := 0.0
	for _, w := range x {
		sum += math.Abs(w)
	}
	return mu * sum
}

func shrink(dst, v []float64, _ int, step float64) {
	for i, w := range v {
		dst[i] = w - min(max(w, -step*mu), step*mu)
	}
}
