package baseline

import "github.com/admmhost/admmhost/sdk/method"

// svrgADMM (Zheng and Kwok 2016) converges linearly on strongly convex problems. An epoch costs what
// ACC-SADMM's does.
var svrgADMM = method.Method{
	Name:  "svrg-admm",
	Doc:   "stochastic ADMM with variance-reduced gradients and a fixed step",
	Start: startSVRGADMM,
}

func startSVRGADMM(r *method.Run) (method.Funcs, error) {
	x2, snapshot, full := r.X.X2, r.NewVector(r.G.Len()), r.NewVector(r.G.Len())
	snapshot.Set(x2)
	return method.Funcs{
		BeginEpoch: func(float64) {
			r.Snapshot(full, snapshot)
			snapshot.Zero() // the next one is this epoch's mean
		},
		Step: func(float64) {
			r.Correction(r.G, x2, r.Draw(r.Batch))
			r.G.Add(1, full)
			r.Alternate(r.X, r.G, r.Lipschitz)
			snapshot.Add(1/float64(r.EpochLength), x2)
		},
		Revised: func(back bool) {
			if back {
				snapshot.Set(x2)
			}
		},
	}, nil
}
