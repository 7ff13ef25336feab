package solver

import "github.com/admmhost/admmhost/internal/kernel"

func init() { methods = append(methods, namedMethod{"momentum-admm", newMomentumADMM}) }

// momentumADMM is stochastic ADMM on a running mean of the batch gradients.
type momentumADMM struct {
	*baseline
	average []float64
}

func newMomentumADMM(s *stepper, from iterate) (method, error) {
	return &momentumADMM{baseline: newBaseline(s, from), average: s.vector(s.size)}, nil
}

func (a *momentumADMM) epoch() outputs {
	return a.repeat(func(k float64) {
		a.sum.Batch(a.gradient, a.x.x2, a.nextBatch())
		kernel.Combine(a.average, 0.9, a.average, 0.1, a.gradient)
		copy(a.gradient, a.average)
		a.alternate(a.x, a.lambda, a.growth, a.lipschitz*(1+k/1000))
	})
}
