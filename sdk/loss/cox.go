package loss

import (
	"slices"

	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Cox is minus the log partial likelihood of the proportional hazards model, with Efron's handling of
// ties. Its targets are a time and an event, and exp(z) is a row's relative risk. It takes no intercept.
//
// It is no sum over the rows. Its methods take a batch as the whole sample, with equal weights: each row's
// value is the mean loss, its slope is that of the total, and its curvature is its expected events.
func Cox() Loss {
	return &coxLoss{base{atom: spec.Atom{Name: "cox"}, traits: Traits{Targets: Survival, Link: LogLink}}}
}

type coxLoss struct{ base }

func (*coxLoss) Check(y []float64, _ int) error {
	if len(y) > 0 && !slices.ContainsFunc(y, cox.IsEvent) {
		return fault.Input(`loss "cox" needs some events, and every row is censored`)
	}
	return nil
}

func likelihoodOf(y []float64) *cox.Likelihood {
	return cox.NewLikelihood(cox.NewRiskSets(y, nil, cox.Efron))
}

func (*coxLoss) Eval(value, slope, z, y []float64, _ int) {
	mean := likelihoodOf(y[:len(z)]).Evaluate(slope, z)
	kernel.Scale(slope, float64(len(z)), slope)
	for i := range value {
		value[i] = mean
	}
}

func (*coxLoss) Curvature(dst, z, y []float64, _ int) {
	l := likelihoodOf(y[:len(z)])
	l.Evaluate(dst, z)
	l.Expected(dst)
	kernel.Scale(dst, float64(len(z)), dst)
}
