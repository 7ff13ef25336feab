package loss

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Binomial is log(1 + exp(z)) - y·z, for proportions y from 0 to 1 whose mean is 1/(1 + exp(-z)).
// The numbers of trials go in as row weights. For labels, use [Logistic].
func Binomial() Loss {
	return &entrywiseDual{entrywise{
		base: base{atom: spec.Atom{Name: "binomial"}, traits: Traits{Link: LogitLink, Lipschitz: 0.25}, domain: domain{
			holds: func(y float64) bool { return y >= 0 && y <= 1 }, text: "proportions from 0 to 1",
			advice: "divide counts by the trials and give those as data.weights, or for two classes use the logistic loss",
		}},
		eval:      binomialEval,
		curvature: func(dst, z, _ []float64) { kernel.LogisticCurvature(dst, z) },
	}, binomialConjugate}
}

// binomialEval adds a linear term to the logistic loss of the nearer label, so that nothing cancels at 0 and 1.
func binomialEval(value, slope, z, y []float64) {
	lent := scratch.Get(2 * len(z))
	defer lent.Release()
	label, linear := lent.Data[:len(z)], lent.Data[len(z):]
	for i := range label {
		label[i] = math.Copysign(1, y[i]-0.5)
		linear[i] = (label[i]+1)/2 - y[i]
	}
	kernel.Logistic(value, slope, z, label)
	if value != nil {
		kernel.MulAdd(value, linear, z)
	}
	if slope != nil {
		kernel.Axpy(1, linear, slope)
	}
}

// binomialConjugate is p·log(p) + (1 - p)·log(1 - p), at the mean p = u + y.
func binomialConjugate(value, u, y []float64) {
	other := scratch.Get(len(value))
	defer other.Release()
	for i := range value {
		value[i], other.Data[i] = y[i]+u[i], (1-y[i])-u[i]
	}
	xLogX(value)
	xLogX(other.Data)
	kernel.Axpy(1, other.Data, value)
}
