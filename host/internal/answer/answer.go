// Package answer reads a solved problem as its user does: as a matrix, a picture or a trend beside the
// data, with the rank, knots or pieces that its penalties gave it.
package answer

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/problem"
)

// Answer is a solved problem with the data that it was solved on.
type Answer struct {
	Problem *problem.Problem
	Model   *model.Model
	// Point is in the units that the penalties saw.
	Point solver.Point
	// Slack is about how far the objective is above the optimum.
	Slack float64
	Data
}

// Data is what the weights are an estimate of. It is empty where they are none, as in a linear model.
type Data struct {
	// Values has one for each weight, with NaN where it was not observed.
	Values []float64
	// Shape is set for a matrix or a picture, and Header and RowNames where its file had them.
	Shape    *model.MatrixShape
	Header   []string
	RowNames *model.RowNames
	// Times gives each row of a signal its position, or is nil where the rows are evenly spaced.
	Times    []float64
	TimeName string
}

// HasGaps reports whether some of the data were not observed.
func (d Data) HasGaps() bool { return slices.ContainsFunc(d.Values, math.IsNaN) }

// Estimate gives the weights on the scale of the data. It must not be changed.
func (a *Answer) Estimate() []float64 {
	if a.Model.Link != model.Log && a.Model.Link != model.Logit {
		return a.Model.Weights
	}
	estimate := make([]float64, len(a.Model.Weights))
	for k, w := range a.Model.Weights {
		if estimate[k] = math.Exp(w); a.Model.Link == model.Logit {
			estimate[k] = 1 / (1 + math.Exp(-w))
		}
	}
	return estimate
}

// Residuals gives the data less the estimate, with NaN in the gaps.
func (a *Answer) Residuals() []float64 {
	residuals := slices.Clone(a.Values)
	for k, v := range a.Estimate() {
		residuals[k] -= v
	}
	return residuals
}

// Completed gives the data with the estimate in their gaps.
func (a *Answer) Completed() []float64 {
	completed := slices.Clone(a.Values)
	for k, v := range a.Estimate() {
		if math.IsNaN(completed[k]) {
			completed[k] = v
		}
	}
	return completed
}

// Time is the position of a row of the weights: its time, or its number from 1.
func (d Data) Time(row int) float64 {
	if d.Times == nil {
		return float64(row + 1)
	}
	return d.Times[row]
}

// IsPrecision reports whether a problem's weights are an inverse covariance, whose nonzeros are the edges of a graph.
func IsPrecision(p *problem.Problem) bool {
	return p.H2 != nil && p.H2.Spec().Name == "log-det" ||
		slices.ContainsFunc(p.Blocks, func(b problem.Block) bool { return b.H1 != nil && b.H1.Spec().Name == "log-det" })
}

// GridOf gives the size of the picture that a problem's penalties take its weights for, or zeros.
func GridOf(p *problem.Problem) (rows, cols int) {
	for _, b := range p.Blocks {
		if atom := unscaled(b.A2); (atom.Name == "grid" || atom.Name == "gradient") && slices.Min(atom.Ints[0]) > 1 {
			return atom.Ints[0][0], atom.Ints[0][1]
		}
	}
	return 0, 0
}

// Positions gives those at which a problem takes differences, or nil if they are evenly spaced.
func Positions(p *problem.Problem) []float64 {
	for _, b := range p.Blocks {
		if _, positions := differences(b.A2); positions != nil {
			return positions
		}
	}
	return nil
}
