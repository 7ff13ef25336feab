package folds

import (
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/margins"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// heldOut is a fold's own rows.
type heldOut struct {
	rows        []int32
	x           *margins.Rows    // their rows of matrix
	matrix      kernel.Matrix    // that of the last task scored
	task        []int32          // of each row, or nil
	offsets     []float64        // of each row, or nil
	blank       model.Prediction // lacks only the model and the margins' values
	lossWeights []float64        // the rows' weights under the fold's class weights, or nil without those
	least       *float64         // the mean loss of a perfect fit, once it is known
}

func (p *Plan) holdOut(rows []int32) *heldOut {
	h := &heldOut{rows: rows}
	whole := p.targets
	if whole == nil {
		return h
	}
	width := len(whole.Y) / len(p.Of)
	h.blank = model.Prediction{
		Rows: len(rows), Width: width, Margins: make([]float64, len(rows)*width),
		RowWeights: table.Pick(p.rowWeights(), 1, rows),
		Targets:    &table.Targets{Y: table.Pick(whole.Y, width, rows), Class: table.Pick(whole.Class, len(whole.Class)/len(p.Of), rows)},
	}
	h.offsets = table.Pick(p.session.Train.Table.Offsets, 1, rows)
	if whole.Task != nil {
		h.task = table.Pick(whole.Task, 1, rows)
	}
	return h
}

// rowWeights are without the class weights.
func (p *Plan) rowWeights() []float64 {
	if p.cellWeights != nil {
		return p.cellWeights
	}
	if len(p.session.Config.Data.ClassWeights) > 0 {
		return p.session.Train.Table.OwnWeights()
	}
	return p.task.Data.Weights
}

// weight is what the fold counts for in a mean.
func (h *heldOut) weight() float64 {
	if h.blank.RowWeights == nil {
		return float64(len(h.rows))
	}
	return kernel.Sum(h.blank.RowWeights)
}

// score measures a model on the fold's own rows alone.
func (h *heldOut) score(metric Metric, task *fitting.Task, m *model.Model) float64 {
	if sum, ok := task.Problem.Sum.(partialSum); ok {
		return sum.Sum.Eval(make([]float64, len(m.Weights)), m.Weights, h.rows) / float64(len(h.rows))
	}
	prediction := h.blank
	prediction.Model = m
	if task.Problem.Signal {
		prediction.Margins = table.Pick(m.Weights, prediction.Width, h.rows)
	} else {
		if all := task.AllRows(); h.matrix != all {
			h.matrix, h.x = all, margins.Some(all, h.rows, h.task)
		}
		h.x.Margins(prediction.Margins, margins.Weights{Values: m.Weights, Outputs: m.Outputs, Intercept: m.Intercept}, 1)
		margins.AddOffsets(prediction.Margins, h.offsets)
	}
	if metric.lossFactor > 0 {
		return metric.lossFactor * h.excessLoss(&prediction, task.Problem.Loss)
	}
	return metric.of(&prediction)
}

// excessLoss is half the mean deviance. The loss of a perfect fit says nothing of a model, but may
// differ from fold to fold by far more than the models do, and would swell the standard error.
func (h *heldOut) excessLoss(p *model.Prediction, rowLoss loss.Loss) float64 {
	if h.lossWeights != nil {
		p.RowWeights = h.lossWeights
	}
	if h.least == nil {
		h.least = new(p.LeastLoss(rowLoss))
	}
	return p.MeanLoss(rowLoss) - *h.least
}
