package experiment

import (
	"fmt"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// With no weights, every row of the larger class is at the hinge's corner, so no one gradient gives this value.
func TestKinkedPathStartsWhereTheWeightsVanish(t *testing.T) {
	classes := made(1)
	for i, y := range classes.Y {
		if classes.Y[i] = -1; y > classes.Y[len(classes.Y)-1] {
			classes.Y[i] = 1
		}
	}
	for name, data := range map[string]host.Data{"hinge": classes, "absolute": made(2), "quantile(0.9)": made(1)} {
		objective := withStrength(func(t float64) sdk.Problem { return sdk.Minimize(loss.Named(name), prox.L1(t)) })
		path := must(Path(t.Context(), objective, data, "path.count=5"))
		first := path.Points[0]
		below := must(host.Solve(t.Context(), objective, data, fmt.Sprintf("params.strength=%v", 0.96*first.Value), "solver.tol=1e-10"))
		if first.Nonzeros > 0 || kernel.MaxAbs(below.Model.Weights) == 0 {
			t.Errorf("%s starts at %v with %v, and just below has %v", name, first.Value, first.Model().Weights, below.Model.Weights)
		}
	}
}
