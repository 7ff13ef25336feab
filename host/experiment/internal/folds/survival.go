package folds

import (
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/margins"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/internal/kernel"
)

// addedLoss scores a Cox model as Verweij and van Houwelingen do: by what a fold's rows add to the loss
// of its training rows. A fold's own risk sets would be too small. As in cv.glmnet, ties are Breslow's.
type addedLoss struct {
	with, without *cox.Likelihood
	// The shares turn each mean loss into a total over the fold's weight.
	withShare, withoutShare float64

	x                *margins.Rows
	matrix           kernel.Matrix // that of the last task scored
	margins, offsets []float64
}

func (p *Plan) newAddedLoss(fold int) *addedLoss {
	a := &addedLoss{margins: make([]float64, len(p.Of)), offsets: p.task.Data.Offsets}
	all, weights := p.task.Data.Weights, make([]float64, len(p.Of))
	take := func(rows []int32) (*cox.Likelihood, float64) {
		for _, i := range rows {
			if weights[i] = 1; all != nil {
				weights[i] = all[i]
			}
		}
		return cox.NewLikelihood(cox.NewRiskSets(p.targets.Y, weights, cox.Breslow)), kernel.Sum(weights)
	}
	var trained, both float64
	a.without, trained = take(fitting.Others(p.absentRows(fold), len(p.Of)))
	a.with, both = take(p.heldRows(fold))
	a.withShare, a.withoutShare = both/(both-trained), trained/(both-trained)
	return a
}

// excess is half the deviance that the fold's rows add, over their weight.
func (a *addedLoss) excess(task *fitting.Task, m *model.Model) float64 {
	if all := task.AllRows(); a.matrix != all {
		a.matrix, a.x = all, margins.New(all, nil)
	}
	a.x.Margins(a.margins, margins.Weights{Values: m.Weights, Outputs: 1, Intercept: m.Intercept}, 1)
	margins.AddOffsets(a.margins, a.offsets)
	excess := func(l *cox.Likelihood) float64 { return l.Evaluate(nil, a.margins) - l.Least }
	return a.withShare*excess(a.with) - a.withoutShare*excess(a.without)
}

// Score measures a model that solves one of the fold's tasks. It is NaN where it is undefined.
func (f *Fold) Score(metric Metric, task *fitting.Task, m *model.Model) float64 {
	if f.added != nil && metric.lossFactor > 0 {
		return metric.lossFactor * f.added.excess(task, m)
	}
	return f.score(metric, task, m)
}
