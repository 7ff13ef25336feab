package experiment

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/plugins/fusedlasso"
	"github.com/admmhost/admmhost/plugins/lasso"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func cvOf(t *testing.T, o sdk.Objective, data host.Data, settings string) *CVResult {
	return must(CV(t.Context(), o, data, strings.Fields(settings)...))
}

func hasNote(r *CVResult, text string) bool {
	return strings.Contains(strings.Join(r.Notes, "\n"), text)
}

// The values are from cv.glmnet, set as in TestPathAgreesWithGlmnet, with the foldid of cv-folds.csv.
func TestCVAgreesWithGlmnet(t *testing.T) {
	r := cvOf(t, lasso.Objective(), load(t, diabetes), "data.standardize=true cv.metric=mse cv.choose=1se solver.tol=1e-10")
	for point, want := range map[*CVPoint][3]float64{r.Best: {1.19949004, 2998.288221, 119.0911236}, r.OneSE: {4.842361994, 3106.700051, 143.8370722}} {
		if !near(point.Params["mu"], want[0], 1e-8) || !near(float64(point.Score), want[1], 1e-5) || !near(float64(point.StandardError), want[2], 1e-4) {
			t.Errorf("got %+v, want %v", point, want)
		}
	}
	if !near(r.Refit.Objective, 1828.8465853, 1e-6) {
		t.Errorf("the refit's objective is %v", r.Refit.Objective)
	}
}

// A fold's score is that of a separate solve on its training rows, applied to the others.
func TestScoresMatchSeparateSolves(t *testing.T) {
	for _, c := range []struct {
		data             host.Data
		metric, settings string
	}{
		{made(1), "rmse", "params.loss=squared"},
		{inTasks(made(1)), "r2", "params.loss=squared"},
		{labelled(2), "auc", "params.loss=logistic"},
		{labelled(3), "log_loss", "params.loss=softmax"},
		{labelled(3), "error", "params.loss=softmax"},
	} {
		settings := c.settings + " data.standardize=true solver.tol=1e-12 "
		r := cvOf(t, lasso.Objective(), c.data, settings+"cv.folds=3 path.values=[0.2,0.05] cv.param2=l2 cv.values2=[0,0.1] cv.metric="+c.metric)
		for i, point := range r.Points {
			var sum, total float64
			for fold := range int32(3) {
				train := rowsOf(c.data, func(row int) bool { return r.plan.Of[row] != fold+1 })
				held := rowsOf(c.data, func(row int) bool { return r.plan.Of[row] == fold+1 })
				at := fmt.Sprintf("params.mu=%v params.l2=%v", point.Params["mu"], point.Params["l2"])
				m := must(host.Predict(must(host.Solve(t.Context(), lasso.Objective(), train, strings.Fields(settings+at)...)).Model, held)).Metrics
				score := map[string]*float64{"rmse": m.RMSE, "r2": m.R2, "auc": m.AUC, "log_loss": m.LogLoss, "error": m.Accuracy}[c.metric]
				if c.metric == "error" {
					*score = 1 - *score
				}
				for _, weight := range held.Weights {
					sum, total = sum+weight**score, total+weight
				}
			}
			if !near(float64(point.Score), sum/total, 1e-5) {
				t.Errorf("%s at point %d is %v, want %v", c.metric, i, point.Score, sum/total)
			}
			if higher := c.metric == "r2" || c.metric == "auc"; point.Score != r.Best.Score && (point.Score > r.Best.Score) == higher {
				t.Errorf("%s of %v beats the best, %v", c.metric, point.Score, r.Best.Score)
			}
		}
	}
}

func TestADataReadingObjectiveSeesOnlyItsFoldsRows(t *testing.T) {
	for _, data := range []host.Data{made(1), enlarged(made(1))} {
		var seen [][]float64 // the targets and the first column, at each Define
		reading := withStrength(nil)
		reading.Define = func(in sdk.Input) (sdk.Problem, error) {
			seen = append(seen, slices.Concat(in.Data().Target(0), in.Data().Column(0)))
			return sdk.Minimize(loss.Squared(), prox.L1(in.Float("strength"))), nil
		}
		r := cvOf(t, reading, data, "cv.folds=3 path.values=[0.1] solver.threads=1")
		for fold, got := range seen[len(seen)-4 : len(seen)-1] { // the refit is last
			train := rowsOf(data, func(row int) bool { return int(r.plan.Of[row]) != fold+1 })
			for i, weight := range train.Weights {
				if weight == 0 && len(got) == 2*len(train.Y) { // whose target is a stand-in
					got[i] = train.Y[i]
				}
			}
			if !slices.Equal(got, slices.Concat(train.Y, mat.Col(nil, 0, train.X))) {
				t.Errorf("fold %d of %d rows was not shown its training rows", fold+1, len(data.Y))
			}
		}
	}
}

func TestFoldsThatShareTheTableScoreAsCopiesDo(t *testing.T) {
	for settings, data := range map[string]host.Data{
		"params.loss=squared data.standardize=true":  inTasks(made(1)),
		"params.loss=logistic data.standardize=true": labelled(2),
		"params.loss=softmax":                        labelled(3),
	} {
		settings += " cv.folds=2 path.values=[0.05] solver.tol=1e-10"
		got, want := cvOf(t, lasso.Objective(), enlarged(data), settings).Best.Score, cvOf(t, lasso.Objective(), data, settings).Best.Score
		if !near(float64(got), float64(want), 1e-4) {
			t.Errorf("%s: the score is %v, want %v", settings, got, want)
		}
	}
}

func TestEmptyColumnsChangeNoScore(t *testing.T) {
	const apart, settings = 1000, "data.standardize=true cv.folds=3 path.count=5 path.ratio=0.01 solver.tol=1e-10"
	data := made(1)
	rows, features := data.X.Dims()
	spread := kernel.NewCSR(apart*features, 0)
	for i := range rows {
		for j := range features {
			spread.Put(apart*j, data.X.At(i, j))
		}
		spread.EndRow()
	}
	want := cvOf(t, lasso.Objective(), data, settings)
	data.X, data.Sparse = nil, (*host.Sparse)(spread)
	got := cvOf(t, lasso.Objective(), data, settings)
	if !near(float64(got.Best.Score), float64(want.Best.Score), 1e-6) || !near(got.Refit.Model.Weights[apart], want.Refit.Model.Weights[1], 1e-4) {
		t.Errorf("the best point is %+v, want %+v", got.Best, want.Best)
	}
}

func TestOnlyTheSeedChangesTheResult(t *testing.T) {
	const settings = "params.loss=logistic path.count=10 path.ratio=0.01 "
	data := labelled(2)
	one := cvOf(t, lasso.Objective(), data, settings+"solver.threads=1")
	many := cvOf(t, lasso.Objective(), data, settings+"solver.threads=5")
	if !reflect.DeepEqual(one.Points, many.Points) || !slices.Equal(one.Refit.Model.Weights, many.Refit.Model.Weights) {
		t.Error("the threads change the result")
	}
	present := cvOf(t, lasso.Objective(), rowsOf(data, func(row int) bool { return data.Weights[row] > 0 }), settings)
	if !near(float64(present.Best.Score), float64(one.Best.Score), 1e-3) {
		t.Errorf("rows of weight 0 move the score from %v to %v", present.Best.Score, one.Best.Score)
	}
	if slices.Equal(one.plan.Of, cvOf(t, lasso.Objective(), data, settings+"cv.seed=1").plan.Of) {
		t.Error("the seed does not change the folds")
	}
}

func TestRareClassesAreInEveryTrainingSet(t *testing.T) {
	data := labelled(2)
	data.Labels[1], data.Labels[2], data.Labels[3] = "alone", "pair", "pair"
	r := cvOf(t, lasso.Objective(), data, "params.loss=softmax cv.folds=4 path.count=3 path.ratio=0.1")
	if r.Status != solver.Converged || r.plan.Of[1] != 0 || !hasNote(r, "never scored: 1") {
		t.Errorf("%s, with the lone row in fold %d and the notes %q", r.Status, r.plan.Of[1], r.Notes)
	}
	counts := map[string][]int{"class0": make([]int, 5), "class1": make([]int, 5), "alone": make([]int, 5), "pair": make([]int, 5)}
	for row, fold := range r.plan.Of {
		counts[data.Labels[row]][fold]++
	}
	for label, count := range counts {
		if slices.Max(count[1:])-slices.Min(count[1:]) > 1 {
			t.Errorf("the folds hold %v of %s", count[1:], label)
		}
	}
}

func TestFoldsWithOneClassAreLeftOutOfAUC(t *testing.T) {
	data := labelled(2)
	for row := range data.Labels {
		data.Labels[row] = fmt.Sprint(row > 0 && row < 4)
	}
	r := cvOf(t, lasso.Objective(), data, "params.loss=logistic cv.metric=auc cv.folds=5 path.count=3 path.ratio=0.1")
	if r.Best == nil || !hasNote(r, "undefined in 2 of the 5 folds") {
		t.Errorf("best %v, notes %q", r.Best, r.Notes)
	}
}

func TestUnsolvedFitsShow(t *testing.T) {
	squeezed := penalised(func(t float64) []prox.Penalty { return each(prox.Box(-t, t), prox.Box(0.5, 9)) })
	r := cvOf(t, squeezed, made(1), "cv.folds=3 path.values=[2,0.1]")
	if last := r.Points[1]; r.Status != solver.Infeasible || last.Unsolved != 3 || last.isScored() || r.Best.index != 0 || r.Refit == nil {
		t.Errorf("%s, with the points %+v", r.Status, r.Points)
	}
	r = cvOf(t, lasso.Objective(), made(1), "cv.folds=3 path.count=3 solver.name=ladmm solver.max_passes=2")
	if r.Status != solver.MaxPasses || !hasNote(r, "stopped short") {
		t.Errorf("%s, with the notes %q", r.Status, r.Notes)
	}
}

func TestALossIsNoJudgeOfItself(t *testing.T) {
	huber := withStrength(func(t float64) sdk.Problem { return sdk.Minimize(loss.Huber(t), prox.L1(0.01)) })
	if r := cvOf(t, huber, made(1), "path.count=3"); r.Metric != "mse" {
		t.Errorf("scored by %s", r.Metric)
	}
	if _, err := CV(t.Context(), huber, made(1), "cv.metric=loss"); !host.IsInputError(err) {
		t.Errorf("got %v", err)
	}
}

// If held-out rows leaked into the fit, the least penalty would win with a score near 0.
func TestSignalsAndSumsHoldRowsOut(t *testing.T) {
	y := made(1).Y
	for i := range 30 {
		y[i] += 20
	}
	own := loss.CustomSum(loss.SumFuncs{Name: "own", Terms: len(y), Rows: len(y), Eval: func(gradient, w []float64, terms []int) (sum float64) {
		for _, i := range terms {
			gradient[i] += w[i] - y[i]
			sum += (w[i] - y[i]) * (w[i] - y[i]) / 2
		}
		return sum
	}})
	signal := cvOf(t, fusedlasso.Objective(), host.Data{Y: y}, "params.graph=chain params.mu=0 path.param=fusion path.count=8 cv.folds=3")
	sum := cvOf(t, withStrength(func(t float64) sdk.Problem { return sdk.MinimizeSum(own, prox.SquaredL2(t)) }), host.Data{}, "path.count=3 cv.folds=3")
	for _, r := range []*CVResult{signal, sum} {
		if r.Status != solver.Converged || r.Best.Score < 0.5 {
			t.Errorf("%s: %s with the best score %v", r.Name, r.Status, r.Best.Score)
		}
	}
	if signal.Best.Score > signal.Points[0].Score/5 {
		t.Errorf("the step was not found: %+v", signal.Points)
	}
}

func TestInterruptionKeepsWholeFolds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	folds := 0
	objective := withStrength(func(t float64) sdk.Problem {
		if t == 0.123 {
			if folds++; folds == 3 {
				cancel()
			}
		}
		return sdk.Minimize(loss.Squared(), prox.L1(t))
	})
	r, err := CV(ctx, objective, made(1), "path.values=[0.5,0.123]", "solver.threads=1")
	if err != nil || r.Status != solver.Interrupted || r.Refit != nil || !hasNote(r, "2 of the 10 folds") || math.IsNaN(float64(r.Best.StandardError)) {
		t.Errorf("got %v and %+v", err, r)
	}
}

func TestCVReachesColumnsInSmallUnits(t *testing.T) {
	const rows = 60
	data := host.Data{Y: make([]float64, rows)}
	x := mat.NewDense(rows, 2, nil)
	for i := range rows {
		price, share := 1e6*math.Sin(float64(i)), math.Cos(float64(3*i))
		x.SetRow(i, []float64{price, share})
		data.Y[i] = price/1e6 + share
	}
	data.X = x
	if r := cvOf(t, lasso.Objective(), data, "cv.metric=r2"); r.Best.Score < 0.99 {
		t.Errorf("the best is %+v", r.Best)
	}
}

func TestRefitAtTheFirstValueIsExactlyZero(t *testing.T) {
	for _, penalty := range []func(float64) prox.Penalty{prox.L1, prox.L21, prox.Nuclear, prox.L2} {
		objective := withStrength(func(t float64) sdk.Problem { return sdk.Minimize(loss.Softmax(), penalty(t)) })
		if refit := must(CV(t.Context(), objective, labelled(3), "path.count=1", "cv.folds=3")).Refit; refit.Nonzeros > 0 {
			t.Errorf("the refit has %v", refit.Model.Weights)
		}
	}
}
