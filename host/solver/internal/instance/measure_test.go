package instance

import (
	"math"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// The weights' difference is 1e-5 of their size. A ball is missed by a share of its radius, and a cone,
// which has no size, by a share of the weights.
func TestASmallBallIsMissedRelativeToItsRadius(t *testing.T) {
	violation := func(set prox.Penalty) float64 {
		block := problem.Block{H1: set.Function, A1: linop.Scaled(-1, linop.Identity(1)), A2: linop.Dense(1, 2, []float64{1, -1})}
		data := matrix.Data{Y: []float64{0, 0}, Outputs: 1}
		in := New(&problem.Problem{Loss: loss.Squared(), Signal: true, Blocks: []problem.Block{block}}, datafit.FormFor(loss.Squared(), &data).Dataset(data, nil))
		it := in.NewIterate()
		copy(it.X2, []float64{1 + 1.001e-5, 1})
		return in.Measure(it).Violation
	}
	if got := violation(prox.L2Ball(1e-5)); math.Abs(got/1e-3-1) > 1e-4 {
		t.Errorf("a ball that is missed by a thousandth has a violation of %g", got)
	}
	if got := violation(prox.Equal([]float64{0})); got > 0.01 {
		t.Errorf("an equality with 0 has a violation of %g", got)
	}
}
