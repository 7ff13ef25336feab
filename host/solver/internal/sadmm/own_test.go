package sadmm

import "github.com/admmhost/admmhost/sdk/method"

func init() { Register(OwnAccSADMM) }

// OwnAccSADMM is ACC-SADMM on sdk/method alone, to show that a method as involved as that can be.
var OwnAccSADMM = method.Method{Name: "own-acc-sadmm", Start: func(r *method.Run) (method.Funcs, error) {
	x, previous, y, snapshot, sum, answer := r.X, r.NewPoint(), r.NewPoint(), r.NewPoint(), r.NewPoint(), r.NewPoint()
	lambda, lambdaTilde, full := r.NewVector(r.Lambda.Len()), r.NewVector(r.Lambda.Len()), r.NewVector(r.G.Len())
	m := float64(r.EpochLength)
	theta1, theta2 := 0.0, (m-2)/(2*(m-1))
	return method.Funcs{
		Answer: answer,
		BeginEpoch: func(s float64) {
			theta1 = 1 / (2 + 2*s)
			r.Snapshot(full, snapshot.X2)
			sum.All.Zero()
		},
		Step: func(float64) {
			r.AddResidual(lambda, lambdaTilde, theta2/theta1, x)
			r.AddResidual(lambda, lambda, -theta2/theta1, snapshot)
			previous.Set(x)
			r.Step1(x, y, lambda, 1/theta1)
			r.Correction(r.G, y.X2, r.Draw(r.Batch))
			r.G.Add(1, full)
			r.Step2(x, y, lambda, 1/theta1, r.G, (1+1/(float64(r.Batch)*theta2))*r.Lipschitz)
			r.AddResidual(lambdaTilde, lambda, 1, x)
			y.Combine(2-theta1-theta2, x, theta1+theta2-1, previous)
			sum.Add(1, x)
		},
		EndEpoch: func(s float64) {
			next, share := 1/(4+2*s), 1/(1+(m-1)*(theta1+theta2))
			ratio, shift := next/theta1, next/theta2
			sum.Add(-1, x)
			y.Combine3(1-theta2+ratio*(1-theta1), x, -ratio*(1-theta1-theta2), previous, -ratio*theta2, snapshot)
			snapshot.Combine((1-shift)/m, x, (1+shift/(m-1))/m, sum)
			y.Add(theta2, snapshot)
			r.AddResidual(lambdaTilde, lambda, -1, x)
			r.AddResidual(r.Lambda, lambda, 1/theta1, x)
			answer.Combine(share, x, share*(theta1+theta2), sum)
		},
	}, nil
}}
