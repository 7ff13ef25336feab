package baseline

import "github.com/admmhost/admmhost/sdk/method"

// linearizedADMM is the deterministic reference, and costs a pass a step.
var linearizedADMM = method.Method{
	Name:      "ladmm",
	Doc:       "linearised ADMM on the full gradient",
	FullBatch: true,
	Start: func(r *method.Run) (method.Funcs, error) {
		return method.Funcs{Step: func(float64) {
			r.Snapshot(r.G, r.X.X2)
			r.Alternate(r.X, r.G, r.Lipschitz)
		}}, nil
	},
}
