package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/experiment/internal/grid"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// The loss is Σ(w - y)²/8 for this signal, so that each first value has a closed form. Its
// projection onto the simplex is y - 2.25, cut off at 0.
var (
	shortSignal = host.Data{Y: []float64{3, 2.5, -1, 0.5}}
	onSimplex   = []float64{0.75, 0.25, 0, 0}
	sumsToOne   = prox.Equal([]float64{1}).Of(linop.Dense(1, 4, []float64{1, 1, 1, 1}))
)

// pathUnder varies a penalty beside a constraint. The unit puts the parameter's own value far off.
func pathUnder(t *testing.T, unit float64, penalty func(float64) prox.Penalty, constraint prox.Penalty) *PathResult {
	objective := withStrength(func(t float64) sdk.Problem { return sdk.Denoise(loss.Squared(), penalty(unit*t), constraint) })
	return must(Path(t.Context(), objective, shortSignal, "path.count=2"))
}

// The constraints alone make the penalty 0, though only up to rounding. A huge value would make that count.
func TestASearchDoesNotChaseRounding(t *testing.T) {
	row := []float64{0.3, -0.7, 1.1, 0.9}
	penalty := func(t float64) prox.Penalty { return prox.L1(t).Of(linop.Dense(1, 4, row)) }
	path := pathUnder(t, 1, penalty, prox.Equal([]float64{0}).Of(linop.Scaled(1.0/3, linop.Dense(1, 4, row))))
	if axis := path.Axes[0]; axis.Basis != grid.Around || !strings.Contains(strings.Join(path.Notes, ""), "no value") {
		t.Errorf("it starts at %g (%s), with the notes %q", axis.Values[0], axis.Basis, path.Notes)
	}
}

func TestPathStartsWhereTheSolutionComesToRest(t *testing.T) {
	tenths, twice := slices.Repeat([]float64{0.1}, 4), linop.Scaled(2, linop.Identity(4))
	callback := prox.Custom(prox.Funcs{
		Constraint: true,
		Value:      func([]float64, int) float64 { return 0 },
		Prox: func(dst, v []float64, _ int, _ float64) {
			for i := range v {
				dst[i] = max(v[i], 0.1)
			}
		},
	})
	for _, c := range []struct {
		name       string
		penalty    func(float64) prox.Penalty
		constraint prox.Penalty
		first      float64
		weights    []float64
	}{
		{"box", prox.L1, prox.Box(0.1, 100), (3 - 0.1) / 4, tenths},
		{"box under an operator", prox.L1, prox.Box(0.2, 100).Of(twice), (3 - 0.1) / 4, tenths},
		{"callback", prox.L1, callback, (3 - 0.1) / 4, tenths},
		{"ridge on a box", prox.SquaredL2, prox.Box(0.1, 100), (3 - 0.1) / 4 / 0.1, tenths},
		{"one bound", prox.L1, prox.Between([]float64{1, -9, -9, -9}, []float64{9, 9, 9, 9}), 2.5 / 4, []float64{1, 0, 0, 0}},
		{"sum", prox.L1, sumsToOne, (2.25 + 1) / 8, onSimplex},
		{"simplex", func(t float64) prox.Penalty { return prox.WeightedL1(t, []float64{2, 2, 2, 1}) }, prox.Simplex(1), (3 + 0.5) / 4, []float64{0, 0, 0, 1}},
	} {
		for _, unit := range []float64{1e-9, 1, 1e9} {
			t.Run(fmt.Sprint(c.name, " ", unit), func(t *testing.T) {
				point := pathUnder(t, unit, c.penalty, c.constraint).Points[0]
				if first := unit * point.Value; first < c.first || first > 1.03*c.first {
					t.Errorf("starts at %v, want just above %v", first, c.first)
				}
				// A weight that should be 0 must be so exactly.
				if got := point.Model().Weights; !slices.EqualFunc(got, c.weights, func(a, b float64) bool { return near(a, b, 1e-4) }) {
					t.Errorf("the first weights are %v, want %v", got, c.weights)
				}
			})
		}
	}
}

// Under a sum, both norms give w = 1/4 + kept·(y - mean), where kept falls from 1 and never reaches 0.
func TestPathSpansASolutionThatOnlyApproachesItsLimit(t *testing.T) {
	for name, penalty := range map[string]func(float64) prox.Penalty{"ridge": prox.SquaredL2, "l2": prox.L2} {
		for _, unit := range []float64{1e-9, 1, 1e9} {
			points := pathUnder(t, unit, penalty, sumsToOne).Points
			kept := func(i int) float64 { return (points[i].Model().Weights[0] - 0.25) / (3 - kernel.Sum(shortSignal.Y)/4) }
			if kept(0) < 1e-4 || kept(0) > 1e-2 || kept(1) < 0.99 {
				t.Errorf("%s in units of %g keeps from %v to %v of the signal", name, unit, kept(0), kept(1))
			}
		}
	}
}

func TestPathSaysThatAPenaltyIsConstantOnTheFeasibleSet(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e9} {
		path := pathUnder(t, unit, prox.L1, prox.Simplex(1))
		if path.Axes[0].Basis != grid.Around || !strings.Contains(strings.Join(path.Notes, ""), "the other terms decide") {
			t.Errorf("in units of %g it starts by %s, with notes %q", unit, path.Axes[0].Basis, path.Notes)
		}
		// The loss there is 1.421875, and a far larger constant would hide it from the tolerance.
		if got := path.Points[0]; got.Objective > 3 || math.Abs(got.Model().Weights[0]-onSimplex[0]) > 1e-3 {
			t.Errorf("in units of %g the first point has %v at %v", unit, got.Objective, got.Model().Weights)
		}
	}
}

// A few rows are fitted exactly by weights that sum to 0, whatever the penalty on their sum.
func TestPathDoesNotFollowTheRoundingOfAPerfectFit(t *testing.T) {
	data := rowsOf(made(1), func(row int) bool { return row < 6 && row != 0 })
	sum := linop.Dense(1, 6, slices.Repeat([]float64{1}, 6))
	path := must(Path(t.Context(), penalised(func(t float64) []prox.Penalty { return each(prox.SquaredL2(t).Of(sum)) }), data, "path.count=1"))
	if axis := path.Axes[0]; axis.Basis != grid.Around {
		t.Errorf("starts at %v by %s", axis.Values[0], axis.Basis)
	}
}
