package loss

import (
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Poisson is exp(z) - y·z, for counts y whose mean is exp(z). Its curvature has no bound.
func Poisson() Loss {
	return &entrywiseDual{entrywise{
		base:      base{atom: spec.Atom{Name: "poisson"}, traits: Traits{Link: LogLink}, domain: notNegative()},
		eval:      poissonEval,
		curvature: func(dst, z, _ []float64) { kernel.Exp(dst, z) },
	}, poissonConjugate}
}

func poissonEval(value, slope, z, y []float64) {
	mean := scratch.Get(len(z))
	defer mean.Release()
	kernel.Exp(mean.Data, z)
	if value != nil {
		kernel.Mul(value, y, z)
		kernel.Combine(value, 1, mean.Data, -1, value)
	}
	if slope != nil {
		kernel.Combine(slope, 1, mean.Data, -1, y)
	}
}

// poissonConjugate is m·log(m) - m, at the mean m = u + y.
func poissonConjugate(value, u, y []float64) {
	for i := range value {
		if value[i] = u[i] + y[i]; value[i] < 0 && value[i] > -rounding*y[i] {
			value[i] = 0
		}
	}
	xLogX(value)
	for i := range value {
		value[i] -= u[i] + y[i]
	}
}
