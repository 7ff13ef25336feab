package folds

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/loss"
)

// takeCells makes a matrix's observed cells the things to hold out, since a penalty such as the nuclear
// norm can say nothing of a whole row that it has not seen. It returns how many cells there are.
func (p *Plan) takeCells() (count int, err error) {
	data, schema := p.task.Data, p.session.Train.Table.Schema
	schema.Encoding = p.task.Schema.Encoding
	if p.targets, err = p.session.Train.Table.EncodeAs(schema); err != nil {
		return 0, err
	}
	if p.task.Problem.Loss.Traits().Coupling != loss.Entrywise {
		return 0, fault.Input("cv holds out single cells of a matrix, and this loss needs whole rows")
	}
	channels := schema.Matrix.Channels
	p.cellWeights = make([]float64, len(data.Y)/channels)
	for cell := range p.cellWeights {
		switch {
		case slices.ContainsFunc(data.Y[cell*channels:][:channels], math.IsNaN):
		case data.Weights == nil:
			p.cellWeights[cell] = 1
		default:
			p.cellWeights[cell] = data.Weights[cell*channels/data.Outputs]
		}
	}
	return len(p.cellWeights), nil
}

// withoutCells gives a function that takes some cells out of a task's loss.
func (p *Plan) withoutCells(cells []int32) func(*fitting.Task) {
	data, channels := p.task.Data, p.task.Schema.Matrix.Channels
	if data.Outputs == channels { // each cell is a row
		weights := slices.Repeat([]float64{1}, len(p.cellWeights))
		copy(weights, data.Weights)
		for _, cell := range cells {
			weights[cell] = 0
		}
		return func(task *fitting.Task) { task.Data.Weights = weights }
	}
	y := slices.Clone(data.Y)
	for _, cell := range cells {
		for k := range channels {
			y[int(cell)*channels+k] = math.NaN()
		}
	}
	return func(task *fitting.Task) {
		task.Data.Y = y
		if _, masked := task.Problem.Loss.(problem.Masked); !masked {
			task.Problem.Loss = problem.Mask(task.Problem.Loss)
		}
	}
}
