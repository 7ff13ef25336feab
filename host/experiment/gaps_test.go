package experiment

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/plugins/lasso"
)

// A fold's score is that of a separate solve, which cannot have seen the rows held out.
func TestMeansAreFittedInsideEachFold(t *testing.T) {
	const settings = "data.missing=mean data.standardize=true solver.tol=1e-12 "
	small := made(1)
	for i := range small.Y {
		if i%4 == 1 {
			small.X.(*mat.Dense).Set(i, i%3, math.NaN())
		}
	}
	for _, data := range []host.Data{small, enlarged(small)} {
		r := cvOf(t, lasso.Objective(), data, settings+"cv.folds=3 path.values=[0.05] cv.metric=mse")
		var sum, total float64
		for fold := range int32(3) {
			train := rowsOf(small, func(row int) bool { return r.plan.Of[row] != fold+1 })
			held := rowsOf(small, func(row int) bool { return r.plan.Of[row] == fold+1 })
			m := must(host.Solve(t.Context(), lasso.Objective(), train, strings.Fields(settings+"params.mu=0.05")...)).Model
			rmse := *must(host.Predict(m, held)).Metrics.RMSE
			for _, weight := range held.Weights {
				sum, total = sum+weight*rmse*rmse, total+weight
			}
		}
		if !near(float64(r.Best.Score), sum/total, 1e-6) {
			t.Errorf("%d rows: the score is %v, want %v", len(data.Y), r.Best.Score, sum/total)
		}
	}
}
