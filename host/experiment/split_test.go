package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/plugins/lasso"
)

func splitBy(data host.Data, value func(row int) string) host.Data {
	for i := range data.Weights {
		data.Split = append(data.Split, value(i))
	}
	return data
}

// heldOutError is the mean squared error on some rows of a lasso that was fitted to others.
func heldOutError(t *testing.T, data host.Data, trains, scores func(row int) bool) (mse, weight float64) {
	fitted := must(host.Solve(t.Context(), lasso.Objective(), rowsOf(data, trains), "params.mu=0.1", "solver.tol=1e-12"))
	held := rowsOf(data, scores)
	rmse := *must(host.Predict(fitted.Model, held)).Metrics.RMSE
	return rmse * rmse, kernel.Sum(held.Weights)
}

func TestForwardFoldsTrainOnlyOnThePast(t *testing.T) {
	day := func(row int) int { return row * 7 % 30 / 2 } // 15 days, out of order
	data := splitBy(made(1), func(row int) string { return fmt.Sprintf("2024-02-%02d", day(row)+1) })
	var sum, total float64
	for _, start := range []int{6, 9, 12} { // the first block takes the remainder
		mse, weight := heldOutError(t, data, func(row int) bool { return day(row) < start }, func(row int) bool { return day(row)/3 == start/3 })
		sum, total = sum+mse*weight, total+weight
	}
	large := enlarged(data)
	large.Split = repeatFirst(data.Split, len(large.Y)-len(data.Y))
	for _, data := range []host.Data{data, large} {
		r := cvOf(t, lasso.Objective(), data, "cv.split=forward cv.folds=3 cv.metric=deviance path.values=[0.1] solver.tol=1e-12")
		if !near(float64(r.Best.Score), sum/total, 1e-5) {
			t.Errorf("with %d rows the score is %v, want %v", len(data.Y), r.Best.Score, sum/total)
		}
	}
}

func TestForwardFoldsFollowTimeAcrossZones(t *testing.T) {
	stamps := []string{"2024-02-01 20:00:00+09:00", "2024-02-01 13:00:00+01:00", "2024-02-01 15:00:00+02:00"} // 11, 12 and 13 o'clock UTC
	data := splitBy(made(1), func(row int) string { return stamps[row%3] })
	if r := cvOf(t, lasso.Objective(), data, "cv.split=forward cv.folds=2 path.values=[0.1]"); !slices.Equal(r.plan.Of[:3], []int32{0, 1, 2}) {
		t.Errorf("the first rows are in the folds %v", r.plan.Of[:3])
	}
}

func TestGivenFoldsAreUsedAsTheyAre(t *testing.T) {
	fold := func(row int) int { return row%3 - 1 } // -1 is always trained on
	data := splitBy(made(1), func(row int) string { return fmt.Sprint(fold(row)) })
	var sum, total float64
	for k := range 2 {
		mse, weight := heldOutError(t, data, func(row int) bool { return fold(row) != k }, func(row int) bool { return fold(row) == k })
		sum, total = sum+mse*weight, total+weight
	}
	r := cvOf(t, lasso.Objective(), data, "cv.split=given path.values=[0.1] solver.tol=1e-12")
	if r.Folds != 2 || !near(float64(r.Best.Score), sum/total/2, 1e-5) {
		t.Errorf("%d folds score %v, want half of %v", r.Folds, r.Best.Score, sum/total)
	}
}

func TestGroupsStayWholeAndSpreadTheClasses(t *testing.T) {
	data := labelled(2)
	for i := range data.Labels { // 15 subjects of 4 rows, of whom 3 are cases
		data.Labels[i] = fmt.Sprint(i/4%5 == 0)
	}
	data = splitBy(data, func(row int) string { return fmt.Sprint("subject", row/4) })
	r := cvOf(t, lasso.Objective(), data, "params.loss=logistic cv.split=group cv.folds=3 path.values=[0.1]")
	counts := map[string]int{}
	for i, fold := range r.plan.Of {
		if data.Weights[i] > 0 && fold != r.plan.Of[i/4*4+1] {
			t.Fatalf("%s is in two folds", data.Split[i])
		}
		counts[fmt.Sprint(fold, data.Labels[i])]++
	}
	for fold := 1; fold <= 3; fold++ {
		if counts[fmt.Sprint(fold, "true")] != 3 || counts[fmt.Sprint(fold, "false")] != 12 {
			t.Errorf("the folds are uneven: %v", counts)
		}
	}
}

func TestUnusableSplitsAreRefused(t *testing.T) {
	cycle := func(values ...string) host.Data {
		return splitBy(made(1), func(row int) string { return values[row/4%len(values)] })
	}
	byClass := labelled(2)
	byClass.Split = byClass.Labels
	for _, c := range []struct {
		data           host.Data
		settings, want string
	}{
		{made(1), "cv.split=group", "needs cv.column"},
		{cycle("1", "2"), "", "needs cv.split"},
		{cycle("1"), "cv.split=given", "two or more"},
		{cycle("1", "2.5"), "cv.split=given", "fraction"},
		{cycle("1", "2"), "cv.split=given cv.folds=5", "gives 2 folds"},
		{cycle("a", "b"), "cv.split=group cv.folds=5", "as many groups"},
		{cycle("01/02/2024", "02/01/2024", "03/01/2024"), "cv.split=forward", "cannot place"},
		{cycle("2024-9-01", "2024-10-01", "2024-11-01"), "cv.split=forward", "cannot place"},
		{cycle("2024-01-9", "2024-01-10", "2024-01-11"), "cv.split=forward", "cannot place"},
		{byClass, "cv.split=given params.loss=logistic", "train on none"},
		{byClass, "cv.split=group params.loss=logistic", "could then not learn"},
	} {
		_, err := CV(t.Context(), lasso.Objective(), c.data, strings.Fields(c.settings+" path.values=[0.1]")...)
		if !host.IsInputError(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.settings, err, c.want)
		}
	}
}

func TestFoldsFillGapsAlikeAloneAndTogether(t *testing.T) {
	data := enlarged(made(1))
	x := data.X.(*mat.Dense)
	x.Apply(func(_, _ int, v float64) float64 { return v + 1 }, x) // or the table would be sparse, and small
	for i := 1; i < 60; i += 4 {
		x.Set(i, i%3, math.NaN())
	}
	with := func(atOnce string) *CVResult {
		return cvOf(t, lasso.Objective(), data, "data.missing=mean data.standardize=true cv.folds=3 path.values=[0.1] cv.at_once="+atOnce)
	}
	alone, together := with("1"), with("3")
	if alone.Best.Score != together.Best.Score || !slices.Equal(alone.Refit.Model.Weights, together.Refit.Model.Weights) {
		t.Errorf("alone %v and %v, together %v and %v", alone.Best.Score, alone.Refit.Model.Weights, together.Best.Score, together.Refit.Model.Weights)
	}
}
