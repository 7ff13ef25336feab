package experiment

import (
	"math"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/plugins/lasso"
)

// survival gives made's rows tied times, and events.
func survival() host.Data {
	data := made(1)
	var y []float64
	for i, signal := range data.Y {
		y = append(y, math.Ceil(8*math.Exp(-math.Tanh(signal-data.Y[0]))*float64(1+i%3)), float64(min(i%4, 1)))
	}
	data.Y = y
	return data
}

// breslowDeviance is twice the log partial likelihood's distance from its greatest value, on some rows.
func breslowDeviance(data host.Data, z []float64, counts func(row int) bool) (deviance float64) {
	for i, weight := range data.Weights {
		var risk, tied float64
		for j, other := range data.Weights {
			if counts(j) && data.Y[2*j] >= data.Y[2*i] {
				risk += other * math.Exp(z[j])
			}
			if counts(j) && data.Y[2*j] == data.Y[2*i] {
				tied += other * data.Y[2*j+1]
			}
		}
		if counts(i) && weight*data.Y[2*i+1] > 0 {
			deviance += 2 * weight * (math.Log(risk/tied) - z[i])
		}
	}
	return deviance
}

func TestCoxFoldsAreScoredByTheDevianceThatTheyAdd(t *testing.T) {
	const folds = 3
	data := splitBy(survival(), func(row int) string { return string(rune('a' + row/20)) })
	var sum, total float64
	for fold := range folds {
		trains := func(row int) bool { return row/20 != fold }
		training := data
		training.Split, training.Weights = nil, slices.Clone(data.Weights)
		for i := 20 * fold; i < 20*(fold+1); i++ {
			total, training.Weights[i] = total+data.Weights[i], 0
		}
		fitted := must(host.Solve(t.Context(), lasso.Objective(), training, "params.loss=cox", "params.mu=0.02", "solver.tol=1e-12"))
		z := must(host.Predict(fitted.Model, host.Data{X: data.X})).Margins
		sum += breslowDeviance(data, z, func(int) bool { return true }) - breslowDeviance(data, z, trains)
	}
	r := cvOf(t, lasso.Objective(), data, "params.loss=cox cv.split=given cv.metric=deviance path.values=[0.02] solver.tol=1e-12")
	if !near(float64(r.Best.Score), sum/total, 1e-5) {
		t.Errorf("the score is %v, want %v", r.Best.Score, sum/total)
	}
}

func TestPathsWithALinkStartWhereTheWeightsVanish(t *testing.T) {
	amounts := made(1)
	for i, y := range amounts.Y {
		amounts.Y[i], amounts.Offsets = 1/(1+math.Exp(amounts.Y[59]-y)), append(amounts.Offsets, float64(i%3))
	}
	for name, data := range map[string]host.Data{"cox": survival(), "gamma": amounts, "tweedie": amounts, "binomial": amounts} {
		r := must(Path(t.Context(), lasso.Objective(), data, "params.loss="+name, "path.count=2", "path.ratio=0.99"))
		if first, second := r.Points[0], r.Points[1]; first.Nonzeros != 0 || second.Nonzeros == 0 || !first.Bounded || !second.Bounded {
			t.Errorf("%s: the path has %+v and then %+v", name, first, second)
		}
	}
}
