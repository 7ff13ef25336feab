// A lasso whose prox goes wrong after some calls, in the way that params.fault names.
package main

import (
	"fmt"
	"math"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func strike(fault string, dst []float64) {
	switch fault {
	case "panic":
		panic("planted")
	case "hang":
		for {
		}
	case "crawl":
		for x := dst[0]; x == x; {
			x /= 2
		}
	case "nan":
		dst[0] = math.NaN()
	case "length":
		dst[len(dst)] = 0
	case "flood":
		for range 3000 {
			fmt.Printf("%01000d\n", 0)
		}
	}
}

func main() {
	sdk.Serve(sdk.Objective{
		Name:   "faulty",
		Params: sdk.Params{"fault": sdk.String("none", "what goes wrong")},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			fault, left := in.String("fault"), 300
			return sdk.Minimize(loss.Squared(), prox.Custom(prox.Funcs{
				Name: "mine",
				Value: func(x []float64, _ int) (sum float64) {
					for _, v := range x {
						sum += math.Abs(v) / 3
					}
					return sum
				},
				Prox: func(dst, v []float64, _ int, step float64) {
					for i := range v {
						dst[i] = math.Copysign(max(math.Abs(v[i])-step/3, 0), v[i])
					}
					if left--; left == 0 {
						strike(fault, dst)
					}
				},
			})), nil
		},
	})
}
