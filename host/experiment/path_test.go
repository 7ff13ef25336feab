package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/experiment/internal/grid"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/plugins/fusedlasso"
	"github.com/admmhost/admmhost/plugins/grouplasso"
	"github.com/admmhost/admmhost/plugins/lasso"
	"github.com/admmhost/admmhost/plugins/multitask"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// The values are from R's glmnet 5.0: glmnet(x, y, control = list(thresh = 1e-16, maxit = 1e8, fdev = 0,
// devmax = 1)) with its own lambdas, and the objective mean((y - fit)²)/2 + lambda·Σ|beta|·sd, divisor n.
func TestPathAgreesWithGlmnet(t *testing.T) {
	path := must(Path(t.Context(), lasso.Objective(), load(t, diabetes), "data.standardize=true"))
	for _, want := range []struct {
		index             int
		lambda, objective float64
		nonzeros          int
	}{
		{0, 45.1600300205, 2964.94244846, 0},
		{9, 19.5486989405, 2537.32803801, 3},
		{24, 4.84236199359, 1828.8465853, 5},
		{49, 0.473103588459, 1484.21565134, 8},
		{74, 0.0462226916758, 1436.9685829, 10},
		{99, 0.00451600300205, 1430.58674666, 10},
	} {
		got := path.Points[want.index]
		if !near(got.Value, want.lambda, 1e-10) || !near(float64(got.Objective), want.objective, 1e-6) || got.Nonzeros != want.nonzeros {
			t.Errorf("got %v %v %d, want %+v", got.Value, got.Objective, got.Nonzeros, want)
		}
	}
}

func penalised(penalties func(t float64) []prox.Penalty) sdk.Objective {
	return withStrength(func(t float64) sdk.Problem { return sdk.Minimize(loss.Squared(), penalties(t)...) })
}

func each(penalties ...prox.Penalty) []prox.Penalty { return penalties }

// Solves from scratch must find the simplest model just above the first value, and not just below it.
func TestPathStartsAtTheThreshold(t *testing.T) {
	signal := host.Data{Y: made(1).Y, Weights: slices.Repeat([]float64{1, 2}, 30)}
	allZero := func(w []float64) bool { return kernel.MaxAbs(w) == 0 }
	flat := func(order int) func([]float64) bool {
		return func(w []float64) bool {
			steps := make([]float64, len(w)-order)
			linop.Diff(len(w), order).Apply(steps, w, 1)
			return kernel.MaxAbs(steps) < 1e-6
		}
	}
	for _, c := range []struct {
		name      string
		objective sdk.Objective
		data      host.Data
		settings  string
		basis     grid.Basis
		simplest  func([]float64) bool
	}{
		{"weights", lasso.Objective(), made(1), "", grid.Formula, allZero},
		{"no intercept", lasso.Objective(), made(1), "data.intercept=false", grid.Formula, allZero},
		{"standardised net", lasso.Objective(), made(1), "data.standardize=true params.l2=3", grid.Formula, allZero},
		{"outputs", lasso.Objective(), made(3), "data.standardize=true", grid.Formula, allZero},
		{"tasks", lasso.Objective(), inTasks(made(1)), "data.standardize=true", grid.Formula, allZero},
		{"huber", lasso.Objective(), made(1), "params.loss=huber", grid.Formula, allZero},
		{"logistic", lasso.Objective(), labelled(2), "params.loss=logistic", grid.Formula, allZero},
		{"softmax", multitask.Objective(), labelled(3), "params.mu2=0", grid.Formula, allZero},
		{"signal", lasso.Objective(), signal, "", grid.Formula, allZero},
		{"nuclear", multitask.Objective(), made(3), "params.loss=squared params.mu1=0 path.param=mu2", grid.Formula, allZero},
		{"unpenalised column", penalised(func(t float64) []prox.Penalty {
			return each(prox.WeightedL1(t, []float64{0, 1, 2, 3, 4, 9}))
		}), made(1), "", grid.Formula, func(w []float64) bool { return w[0] != 0 && allZero(w[1:]) }},
		{"bound and fixed l1", penalised(func(t float64) []prox.Penalty {
			return each(prox.L1(3*t), prox.L1(0.1), prox.NonNegative(), prox.SquaredL2(t))
		}), made(1), "", grid.Formula, allZero},
		{"groups", penalised(func(t float64) []prox.Penalty {
			return each(prox.GroupLasso(t, 6, [][]int{{0, 1, 2}, {3, 4, 5}}))
		}), made(1), "", grid.Formula, allZero},
		{"groups and l1", penalised(func(t float64) []prox.Penalty {
			return each(prox.GroupLasso(t, 6, [][]int{{0, 1, 2}, {3, 4}}), prox.L1(t/2), prox.L1(0.1))
		}), made(2), "", grid.Formula, allZero},
		{"l1 beside fixed groups", grouplasso.Objective(), made(2), "params.mu=0.1 path.param=l1", grid.Formula, allZero},
		{"groups, one unpenalised", grouplasso.Objective(), labelled(2), "params.loss=logistic params.unpenalized=2 params.l1=0.01 params.l2=1",
			grid.Formula, func(w []float64) bool { return w[1] != 0 && w[0] == 0 && allZero(w[2:]) }},
		{"an unpenalised column at its bound", lasso.Objective(), made(1), "params.unpenalized=[1,2] params.upper=0.5 params.lower=0 data.standardize=true",
			grid.Formula, func(w []float64) bool { return w[0] == 0.5 && allZero(w[2:]) }},
		{"squared parameter", penalised(func(t float64) []prox.Penalty { return each(prox.L1(t * t)) }), made(1), "", grid.Search, allZero},
		{"l1 and nuclear", multitask.Objective(), made(3), "params.loss=squared params.mu2=0.5", grid.Search, allZero},
		{"fusion follows", fusedlasso.Objective(), made(1), "params.graph=chain", grid.Search, allZero},
		{"fusion", fusedlasso.Objective(), signal, "params.graph=chain params.mu=0 path.param=fusion", grid.Search, flat(1)},
		{"trend", withStrength(func(t float64) sdk.Problem {
			return sdk.Denoise(loss.Squared(), prox.L1(1e4*t).Of(linop.Diff(60, 2)))
		}), signal, "", grid.Search, flat(2)},
	} {
		t.Run(c.name, func(t *testing.T) {
			settings := strings.Fields(c.settings)
			path := must(Path(t.Context(), c.objective, c.data, append(settings, "path.count=1")...))
			axis, margin := path.Axes[0], 1e-3
			if c.basis == grid.Search {
				margin = 0.03
			}
			if axis.Basis != c.basis || !c.simplest(path.Points[0].Model().Weights) {
				t.Errorf("starts by %s with %v", axis.Basis, path.Points[0].Model().Weights)
			}
			for _, factor := range []float64{1 + margin, 1 - margin} {
				at := fmt.Sprintf("params.%s=%v", axis.Name, factor*axis.Values[0])
				weights := must(host.Solve(t.Context(), c.objective, c.data, append(settings, at, "solver.tol=1e-11")...)).Model.Weights
				if c.simplest(weights) != (factor > 1) {
					t.Errorf("%s, %v times the first value, gives %v", at, factor, weights)
				}
			}
		})
	}
}

// The intercept of these losses is found by iteration, and its error must not let a weight in.
func TestFirstWeightsAreExactlyZeroAtATightTolerance(t *testing.T) {
	for name, l := range map[string]loss.Loss{"huber": loss.Huber(0.1), "quantile": loss.Quantile(0.9, 0.1), "narrow quantile": loss.Quantile(0.1, 0.01)} {
		for _, penalty := range []func(float64) prox.Penalty{prox.L1, prox.L21, prox.Nuclear, prox.L2} {
			for outputs := 1; outputs <= 3; outputs++ {
				objective := withStrength(func(t float64) sdk.Problem { return sdk.Minimize(l, penalty(t)) })
				point := must(Path(t.Context(), objective, made(outputs), "path.count=1", "solver.tol=1e-11")).Points[0]
				if point.Nonzeros > 0 {
					t.Errorf("%s starts with %v", name, point.Model().Weights)
				}
			}
		}
	}
}

func TestRidgePathSpansTheUsefulRange(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e9} {
		ridge := penalised(func(t float64) []prox.Penalty { return each(prox.SquaredL2(unit * t)) })
		path := must(Path(t.Context(), ridge, made(1), "data.standardize=true", "path.count=2"))
		if first := unit * path.Points[0].Value; first < 100 || first > 1e4 {
			t.Errorf("in units of %g, the path over unit-variance columns starts at %g", unit, first)
		}
	}
}

func TestValuesStayInRange(t *testing.T) {
	objective := sdk.Objective{
		Name:   "test",
		Params: sdk.Params{"share": sdk.Float(0.5, "").AtLeast(0.2).AtMost(1), "order": sdk.Int(1, "").AtMost(3), "weight": sdk.Float(1, "")},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			return sdk.Minimize(loss.Huber(in.Float("share")), prox.L1(in.Float("weight")).Of(linop.Diff(6, in.Int("order")))), nil
		},
	}
	for param, want := range map[string][]float64{"share": {1, math.Sqrt(0.2), 0.2}, "order": {3, 2, 1}} {
		got := must(Path(t.Context(), objective, made(1), "path.count=3", "path.param="+param)).Axes[0].Values
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-9) }) {
			t.Errorf("%s takes %v, want %v", param, got, want)
		}
	}
	if got := must(Path(t.Context(), objective, made(1), "path.count=1")).Axes[0].Name; got != "weight" {
		t.Errorf("varied %s, not the parameter that scales the penalty", got)
	}
}

func TestFinishedPointsOutliveTheEnd(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endBelow := func(end func() error) sdk.Objective {
		objective := lasso.Objective()
		define := objective.Define
		objective.Define = func(in sdk.Input) (sdk.Problem, error) {
			if in.Float("mu") < 1e-3 {
				if err := end(); err != nil {
					return sdk.Problem{}, err
				}
			}
			return define(in)
		}
		return objective
	}
	path, err := Path(ctx, endBelow(func() error { return errors.New("too small") }), made(1))
	if !host.IsInputError(err) || path.Status != host.Failed || len(path.Points) != 50 {
		t.Errorf("a refusal gave %v and %+v", err, path)
	}
	path, err = Path(ctx, endBelow(func() error { cancel(); return nil }), made(1))
	if err != nil || path.Status != solver.Interrupted || len(path.Points) != 50 {
		t.Errorf("an interruption gave %v and %+v", err, path)
	}
}

func benchmark(b *testing.B, run func(host.Data, []string)) {
	for _, c := range [][2]string{{"riboflavin.csv.gz", "squared"}, {"a9a.gz", "logistic"}, {"reuters.tr.gz", "logistic"}} {
		b.Run(c[0], func(b *testing.B) {
			data := load(b, "../../../shared/data/"+c[0])
			for b.Loop() {
				run(data, []string{"params.loss=" + c[1], "data.standardize=true", "solver.threads=1"})
			}
		})
	}
}

func BenchmarkPath(b *testing.B) {
	benchmark(b, func(data host.Data, settings []string) { must(Path(b.Context(), lasso.Objective(), data, settings...)) })
}

func BenchmarkCV(b *testing.B) {
	benchmark(b, func(data host.Data, settings []string) { must(CV(b.Context(), lasso.Objective(), data, settings...)) })
}
