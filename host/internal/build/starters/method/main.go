// Command starter is admmhost with one more method. After go build, it has all of admmhost's commands:
//
//	./starter run --plugin lasso --data FILE --set params.mu=0.01 --set solver.name=starter --set solver.momentum=0.8
//	./starter compare --plugin lasso --data FILE --set params.mu=0.01 --only starter,acc-sadmm --tune
package main

import (
	"math"

	"github.com/admmhost/admmhost/host/cli"
	"github.com/admmhost/admmhost/sdk/method"
)

func main() {
	cli.Main(method.Method{
		Name: "starter",
		Doc:  "stochastic ADMM on a running mean of the batch gradients",
		Params: method.Params{
			"momentum": method.Float(0.9, "weight of the earlier gradients").AtLeast(0).Below(1).Tune(0.5, 0.9, 0.99),
		},
		PlainGradients: true,
		Subgradients:   true,
		Start:          start,
	})
}

func start(r *method.Run) (method.Funcs, error) {
	momentum := r.Param("momentum")
	mean := r.NewVector(r.G.Len()) // checkpoints hold what comes from NewVector, NewPoint and Carry
	return method.Funcs{
		Step: func(k float64) {
			r.Gradient(r.G, r.X.X2, r.Draw(r.Batch))
			mean.Combine(momentum, mean, 1-momentum, r.G)
			// The steps in x1, x2 and λ. A greater curvature makes a shorter step.
			r.Alternate(r.X, mean, r.Lipschitz*(1+math.Sqrt(k/float64(r.EpochLength))))
		},
		Revised: func(back bool) {
			if back { // the host has undone steps that were too long
				mean.Zero()
			}
		},
	}, nil
}
