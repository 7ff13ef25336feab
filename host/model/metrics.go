package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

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
}

// MeanLoss gives the weighted mean of a loss over the rows, which must have targets.
func (p *Prediction) MeanLoss(rowLoss loss.Loss) float64 {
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

func (p *Prediction) measure() Metrics {
	if p.Values != nil {
		return p.measureValues()
	}
	return Metrics{Accuracy: defined(p.accuracy(p.classes)), LogLoss: p.logLoss(), AUC: p.auc()}
}

// ErrorRate gives the weighted share of wrong labels, or NaN for a model of numbers.
func (p *Prediction) ErrorRate() float64 {
	if p.Model.Schema.Encoding.Classes == nil {
		return math.NaN()
	}
	return 1 - p.accuracy(p.likeliest())
}

func (p *Prediction) accuracy(classes []int32) float64 {
	return p.mean(len(classes), func(i int) float64 {
		if p.Targets.Class[i] == classes[i] {
			return 1
		}
		return 0
	})
}

func (p *Prediction) measureValues() Metrics {
	y := p.Targets.Y
	// Measured from one row, the mean of equal targets is exact, and their variance 0.
	origin := y[max(0, slices.IndexFunc(p.RowWeights, func(w float64) bool { return w > 0 }))*p.Width:]
	means := make([]float64, p.Width)
	for c := range means {
		means[c] = origin[c] + p.mean(p.Rows, func(i int) float64 { return y[i*p.Width+c] - origin[c] })
	}
	square := func(x float64) float64 { return x * x }
	residual := p.mean(len(y), func(i int) float64 { return square(y[i] - p.Values[i]) })
	variance := p.mean(len(y), func(i int) float64 { return square(y[i] - means[i%p.Width]) })
	return Metrics{RMSE: defined(math.Sqrt(residual)), R2: defined(1 - residual/variance)}
}

func (p *Prediction) logLoss() *float64 {
	truth := p.Targets.Class
	switch {
	case p.Probabilities == nil:
		return nil
	case p.Model.Schema.Encoding.OneHot:
		logs := p.logLinked()
		return defined(p.mean(p.Rows, func(i int) float64 { return -logs[i*p.Width+int(truth[i])] }))
	}
	return defined(p.mean(len(truth), func(i int) float64 { return -logSigmoid(p.Targets.Y[i] * p.Margins[i]) }))
}

func (p *Prediction) auc() *float64 {
	encoding, truth := p.Model.Schema.Encoding, p.Targets.Class
	if len(encoding.Classes) != 2 || len(truth) == 0 {
		return nil
	}
	scores, positive, weights := make([]float64, len(truth)), make([]bool, len(truth)), make([]float64, len(truth))
	for i, class := range truth {
		scores[i], positive[i], weights[i] = p.Margins[i], class == 1, p.weight(i, len(truth))
		if encoding.OneHot {
			scores[i] = p.Margins[2*i+1] - p.Margins[2*i]
		}
	}
	if share := p.mean(len(truth), func(i int) float64 { return float64(truth[i]) }); !(share > 0 && share < 1) {
		return nil
	}
	if floats.HasNaN(scores) { // ROC would panic
		return nil
	}
	stat.SortWeightedLabeled(scores, positive, weights)
	hits, falseAlarms, _ := stat.ROC(nil, scores, positive, weights)
	return defined(integrate.Trapezoidal(falseAlarms, hits))
}
