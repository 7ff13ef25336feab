package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Metrics are weighted by the rows' weights, and pooled over target columns and tasks.
// One that does not apply, or is undefined, is nil.
type Metrics struct {
	RMSE *float64 `json:"rmse,omitempty"`
	// R2 is the share of the variance about each target column's mean that is explained.
	R2       *float64 `json:"r2,omitempty"`
	Accuracy *float64 `json:"accuracy,omitempty"`
	LogLoss  *float64 `json:"log_loss,omitempty"`
	// AUC is the area under the ROC curve, for two classes.
	AUC *float64 `json:"auc,omitempty"`
	// F1 is that of the positive class of two, or the mean over more classes.
	F1 *float64 `json:"f1,omitempty"`
	// Pinball is the mean pinball loss, for a model of a quantile.
	Pinball *float64 `json:"pinball,omitempty"`
	// CIndex is the concordance of a Cox model.
	CIndex *float64 `json:"c_index,omitempty"`
}

// MeanLoss gives the weighted mean of a loss over the rows, which must have targets.
func (p *Prediction) MeanLoss(rowLoss loss.Loss) float64 {
	if rowLoss.Traits().Targets == loss.Survival {
		return cox.NewLikelihood(p.riskSets()).Evaluate(nil, p.Margins)
	}
	values := make([]float64, p.Rows)
	rowLoss.Eval(values, nil, p.Margins, p.Targets.Y, p.Width)
	return p.mean(len(values), func(i int) float64 { return values[i] })
}

// weight gives the weight of the i-th of n row-major entries.
func (p *Prediction) weight(i, n int) float64 {
	if p.RowWeights == nil {
		return 1
	}
	return p.RowWeights[i/(n/p.Rows)]
}

// mean averages n row-major entries. A row of weight 0 is absent, whatever its entries are.
func (p *Prediction) mean(n int, entry func(i int) float64) float64 {
	var sum, total float64
	for i := range n {
		if w := p.weight(i, n); w > 0 {
			sum, total = sum+w*entry(i), total+w
		}
	}
	return sum / total
}

func defined(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// Measure gives every metric from the margins alone. The rows must have targets.
func (p *Prediction) Measure() Metrics {
	switch {
	case p.Model.IsSurvival():
		return Metrics{CIndex: defined(p.CIndex())}
	case p.Model.Link == Unknown:
		return Metrics{}
	case p.Model.Schema.Encoding.Classes == nil:
		return p.measureValues()
	}
	return Metrics{Accuracy: defined(p.accuracy()), LogLoss: defined(p.LogLoss()), AUC: defined(p.AUC()), F1: defined(p.F1())}
}

// ErrorRate gives the weighted share of wrong labels, or NaN for a model of numbers.
func (p *Prediction) ErrorRate() float64 {
	if p.Model.Schema.Encoding.Classes == nil {
		return math.NaN()
	}
	return 1 - p.accuracy()
}

func (p *Prediction) accuracy() float64 {
	classes := p.likeliest()
	return p.mean(len(classes), func(i int) float64 {
		if p.Targets.Class[i] == classes[i] {
			return 1
		}
		return 0
	})
}

func (p *Prediction) measureValues() Metrics {
	y, values := p.Targets.Y, p.linked()
	// Measured from one row, the mean of equal targets is exact, and their variance 0.
	origin := y[max(0, slices.IndexFunc(p.RowWeights, func(w float64) bool { return w > 0 }))*p.Width:]
	means := make([]float64, p.Width)
	for c := range means {
		means[c] = origin[c] + p.mean(p.Rows, func(i int) float64 { return y[i*p.Width+c] - origin[c] })
	}
	square := func(x float64) float64 { return x * x }
	residual := p.mean(len(y), func(i int) float64 { return square(y[i] - values[i]) })
	variance := p.mean(len(y), func(i int) float64 { return square(y[i] - means[i%p.Width]) })
	metrics := Metrics{RMSE: defined(math.Sqrt(residual)), R2: defined(1 - residual/variance)}
	if p.Model.Quantile > 0 {
		metrics.Pinball = defined(p.Pinball(p.Model.Quantile))
	}
	return metrics
}

// Pinball gives the mean of max(tau·r, (tau - 1)·r), where r is a target less its prediction.
func (p *Prediction) Pinball(tau float64) float64 {
	y, values := p.Targets.Y, p.linked()
	return p.mean(len(y), func(i int) float64 { return max(tau*(y[i]-values[i]), (tau-1)*(y[i]-values[i])) })
}

// F1 gives the harmonic mean of precision and recall. Of two classes it is the positive one's; of more,
// the mean over those that are true or predicted in some row. It is NaN where no class counts.
func (p *Prediction) F1() float64 {
	encoding, predicted := p.Model.Schema.Encoding, p.likeliest()
	right, named := make([]float64, len(encoding.Classes)), make([]float64, len(encoding.Classes))
	for i, class := range p.Targets.Class {
		weight := p.weight(i, len(predicted))
		named[class] += weight
		if named[predicted[i]] += weight; predicted[i] == class {
			right[class] += weight
		}
	}
	if len(right) == 2 {
		return 2 * right[1] / named[1]
	}
	var sum, count float64
	for class := range right {
		if named[class] > 0 {
			sum, count = sum+2*right[class]/named[class], count+1
		}
	}
	return sum / count
}

// LogLoss gives the mean of minus the logarithm of the true class's probability, or NaN without those.
func (p *Prediction) LogLoss() float64 {
	truth := p.Targets.Class
	switch {
	case !p.Model.Link.GivesProbabilities():
		return math.NaN()
	case p.Model.Schema.Encoding.OneHot:
		logs := make([]float64, p.Width)
		return p.mean(p.Rows, func(i int) float64 {
			copy(logs, p.Margins[i*p.Width:])
			p.logLink(logs)
			return -logs[truth[i]]
		})
	}
	return p.mean(len(truth), func(i int) float64 { return -logSigmoid(p.Targets.Y[i] * p.Margins[i]) })
}

// AUC gives the area under the ROC curve, or NaN unless the model has two classes and the rows both.
func (p *Prediction) AUC() float64 {
	encoding, truth, scores := p.Model.Schema.Encoding, p.Targets.Class, p.Margins
	if len(encoding.Classes) != 2 {
		return math.NaN()
	}
	if encoding.OneHot {
		scores = make([]float64, len(truth))
		for i := range scores {
			scores[i] = p.Margins[2*i+1] - p.Margins[2*i]
		}
	}
	if floats.HasNaN(scores) {
		return math.NaN()
	}
	// A positive row wins against the negative ones below it, and half against those that it ties with.
	var wins float64
	var below, tied [2]float64 // the weight of each class
	order := risingOrder(scores)
	for k, i := range order {
		if tied[truth[i]] += p.weight(int(i), len(truth)); k+1 == len(order) || scores[order[k+1]] != scores[i] {
			wins += tied[1] * (below[0] + tied[0]/2)
			below, tied = [2]float64{below[0] + tied[0], below[1] + tied[1]}, [2]float64{}
		}
	}
	return wins / below[0] / below[1]
}
