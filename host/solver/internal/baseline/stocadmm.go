package baseline

import (
	"math"

	"github.com/admmhost/admmhost/sdk/method"
)

// stocADMM (Ouyang, He, Tran and Gray 2013) keeps the least, and its error falls as 1/√k.
var stocADMM = method.Method{
	Name:           "stoc-admm",
	Doc:            "stochastic ADMM with plain batch gradients, and a step that shrinks as 1/√k",
	Params:         declareSigma(1e-5, 1e-4, 1e-3),
	PlainGradients: true,
	Subgradients:   true,
	Start: func(r *method.Run) (method.Funcs, error) {
		sigma := sigmaOr(r, math.Sqrt(float64(r.EpochLength)))
		return method.Funcs{Step: func(k float64) {
			r.Gradient(r.G, r.X.X2, r.Draw(r.Batch))
			r.Alternate(r.X, r.G, r.Lipschitz+sigma()*math.Sqrt(k))
		}}, nil
	},
}
