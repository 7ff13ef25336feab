// Package baseline holds the methods that ACC-SADMM is compared with. They use sdk/method and nothing
// else, as a researcher's own does.
package baseline

import (
	"math"

	"github.com/admmhost/admmhost/sdk/method"
)

// All lists them.
func All() []method.Method {
	return []method.Method{stocADMM, optADMM, svrgADMM, sagADMM, linearizedADMM}
}

// declareSigma declares σ, with the values of the paper's tuning.
func declareSigma(trials ...float64) method.Params {
	return method.Params{"sigma": method.FromData("how fast the step shrinks, σ").AtLeast(0).Tune(trials...)}
}

// sigmaOr gives a function for σ: the user's, or else L2 over the divisor.
func sigmaOr(r *method.Run, divisor float64) func() float64 {
	if given := r.Param("sigma"); !math.IsNaN(given) {
		return func() float64 { return given }
	}
	return func() float64 { return r.Lipschitz / divisor }
}
