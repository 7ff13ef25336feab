package experiment

import (
	"fmt"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/plugins/lasso"
)

// Bounds are scaled with the columns, and a weight that lies on one must come back as the user wrote
// it wherever rounding allows: with a fused multiply-add, as on arm64, half of them fell just short.
func TestAWeightOnItsBoundComesBackOnIt(t *testing.T) {
	data := load(t, diabetes)
	on, all := 0, 0
	for _, bound := range []float64{100.1, 200.3, 300.7, 400.9, 510, 600} {
		r := must(host.Solve(t.Context(), lasso.Objective(), data, "params.mu=1e6", "data.standardize=true", fmt.Sprint("params.lower=", bound)))
		for _, w := range r.Model.Weights {
			if w < bound || w > bound*(1+0x1p-50) {
				t.Errorf("a weight is %v, on the bound %v", w, bound)
			}
			if all++; w == bound {
				on++
			}
		}
	}
	if on < all*3/4 {
		t.Errorf("only %d of %d weights are exactly on their bound", on, all)
	}
}
