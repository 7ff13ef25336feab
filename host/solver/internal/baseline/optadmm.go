package baseline

import (
	"math"

	"github.com/admmhost/admmhost/sdk/method"
)

// optADMM (Azadi and Sra 2014) moves z by its steps, and the iterate x trails it.
var optADMM = method.Method{
	Name:           "opt-admm",
	Doc:            "stochastic ADMM with Nesterov's averaging, and a step that shrinks as 1/k^1.5",
	Params:         declareSigma(1e-7, 1e-6, 1e-5),
	PlainGradients: true,
	Subgradients:   true,
	Start:          startOptADMM,
}

// halvedAfter is the number of steps after which the default σ has halved the step. The steps have a
// finite sum, of about 2.4 times as many full ones, so the method must arrive within that.
const halvedAfter = 5000

func startOptADMM(r *method.Run) (method.Funcs, error) {
	x, z, middle := r.X, r.NewPoint(), r.NewVector(r.G.Len())
	sigma := sigmaOr(r, halvedAfter*math.Sqrt(halvedAfter))
	return method.Funcs{
		Step: func(k float64) {
			w := 2 / (k + 1)
			middle.Combine(1-w, x.X2, w, z.X2)
			r.Gradient(r.G, middle, r.Draw(r.Batch))
			r.Alternate(z, r.G, r.Lipschitz+sigma()*k*math.Sqrt(k))
			x.Combine(1-w, x, w, z)
		},
		Revised: func(back bool) {
			if back {
				z.Set(x)
			}
		},
	}, nil
}
