// Package solution converts between a solver's point and a model, whose weights are in the units of
// the data's own columns.
package solution

import (
	"cmp"
	"strings"

	"github.com/admmhost/admmhost/host/internal/margins"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/problem"
)

// Model makes the model of a solve's result, which shares the result's slices. The scale is the
// solver's.
func Model(objective string, p *problem.Problem, schema table.Schema, scale []float64, result *solver.Result) *model.Model {
	return ModelIn(nil, objective, p, schema, scale, result)
}

// ModelIn is Model with storage for the weights, which it needs if there is a scale.
func ModelIn(storage []float64, objective string, p *problem.Problem, schema table.Schema, scale []float64, result *solver.Result) *model.Model {
	point := result.Point
	m := &model.Model{
		Objective: objective, Status: result.Status, Kind: kindOf(p), Link: linkOf(p), Quantile: quantileOf(p), Schema: schema,
		Outputs: schema.Outputs(), Standardized: scale != nil,
		Weights: point.Weights, Intercept: point.Intercept, X1: point.X1, Dual: point.Dual,
	}
	if p.Sum != nil {
		_, _, m.Outputs = p.Sum.Shape()
	}
	m.Rows = len(m.Weights) / m.Outputs
	if m.Intercept == nil {
		m.Intercept = make([]float64, m.Outputs)
	}
	m.Weights = margins.Weights{Values: point.Weights, Outputs: m.Outputs, Scale: scale}.Unscaled(storage)
	return m
}

func kindOf(p *problem.Problem) model.Kind {
	switch {
	case p.Sum != nil:
		return model.Sum
	case p.Signal:
		return model.Signal
	}
	return model.Linear
}

func linkOf(p *problem.Problem) model.Link {
	if p.Loss == nil {
		return model.Identity
	}
	return cmp.Or(model.Link(p.Loss.Traits().Link), model.Identity)
}

func quantileOf(p *problem.Problem) float64 {
	if p.Loss == nil {
		return 0
	}
	if atom := p.Loss.Spec(); strings.Contains(atom.Name, "quantile") {
		return atom.Floats[0][0]
	}
	return 0
}
