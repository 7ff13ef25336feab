package certify

import "github.com/admmhost/admmhost/host/solver/internal/datafit"

// addCox is AddFit for the partial likelihood, whose limits follow from the order of the moves alone.
func (r *Recession) addCox(fit *datafit.Linear, direction []float64) {
	rate, fades := fit.RiskSets().Recession(fit.Margins(direction), certificateError)
	if r.add(rate); fades {
		r.Fading++
	}
}
