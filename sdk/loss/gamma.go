package loss

import (
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Gamma is y·exp(-z) + z, for amounts y above 0 whose mean is exp(z) and whose spread is in
// proportion to that. Its curvature has no bound.
func Gamma() Loss {
	return &entrywiseDual{entrywise{
		base: base{atom: spec.Atom{Name: "gamma"}, traits: Traits{Link: LogLink}, domain: domain{
			holds: func(y float64) bool { return y > 0 }, text: "targets above 0", advice: "for amounts that may be 0, use tweedie(1.5)",
		}},
		eval:      gammaEval,
		curvature: func(dst, z, y []float64) { timesExp(dst, y, -1, z) },
	}, gammaConjugate}
}

// timesExp sets dst to y·exp(a·z).
func timesExp(dst, y []float64, a float64, z []float64) {
	kernel.Scale(dst, a, z)
	kernel.Exp(dst, dst)
	kernel.Mul(dst, dst, y)
}

func gammaEval(value, slope, z, y []float64) {
	ratio := scratch.Get(len(z))
	defer ratio.Release()
	timesExp(ratio.Data, y, -1, z)
	if value != nil {
		kernel.Combine(value, 1, ratio.Data, 1, z)
	}
	if slope != nil {
		kernel.Lift(slope, -1, ratio.Data, 1)
	}
}

// gammaConjugate is r·log(r/y) - r, at the ratio r = 1 - u of the target to the mean.
func gammaConjugate(value, u, y []float64) {
	logs := scratch.Get(len(value))
	defer logs.Release()
	kernel.Log(logs.Data, y)
	for i := range value {
		value[i] = 1 - u[i]
	}
	xLogX(value)
	for i, log := range logs.Data {
		value[i] -= (1 - u[i]) * (1 + log)
	}
}
