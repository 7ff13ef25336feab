package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/internal/margins"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
)

// Prediction is what a model says of some rows. Its slices are row-major.
type Prediction struct {
	Model *Model
	Rows  int
	// Width counts the margins of a row: one an output, or one where each row has its own task.
	Width   int
	Margins []float64
	// Values are the predicted numbers, one a margin, or nil where the model predicts labels.
	Values []float64
	// Labels are spelt as in the training data, one a row for each target column, or nil.
	Labels []string
	// Probabilities has one entry a margin: that of its class, or of the positive one of two.
	// It is nil unless the loss was logistic or softmax.
	Probabilities []float64
	// Metrics compare the predictions with the rows' targets. They are empty without targets.
	Metrics Metrics
	// Targets are the rows' own, as the loss takes them, and RowWeights their weights or nil.
	Targets    *Targets
	RowWeights []float64
	// Unpredicted lists the rows that lack a value that the model needs. Their numbers are NaN, and
	// their labels empty.
	Unpredicted []int32
	// Notes say what the user should know of the rows, such as levels that training did not see.
	Notes []string
}

// CanPredict reports a model that is not a function of a row's features.
func (m *Model) CanPredict() error {
	if m.Kind != Linear {
		return fault.Input("a model of kind %q has no features to predict from: its weights are the answer", m.Kind)
	}
	return nil
}

// Predict applies the model to a table that was read with the model's Schema.
func (m *Model) Predict(rows *table.Table, threads int) (*Prediction, error) {
	p, err := m.Margins(rows, threads)
	if err == nil {
		p.Complete()
	}
	return p, err
}

// Margins is Predict without Complete, for a caller who only measures the model.
func (m *Model) Margins(rows *table.Table, threads int) (*Prediction, error) {
	if err := m.CanPredict(); err != nil {
		return nil, err
	}
	if rows.Schema.Features != m.Rows {
		return nil, fault.Input("%s has %d features, and the model has %d", rows.Name, rows.Schema.Features, m.Rows)
	}
	targets, err := rows.EncodeAs(m.Schema)
	if err != nil {
		return nil, err
	}
	p := &Prediction{Model: m, Rows: rows.Rows, Width: m.Outputs, Targets: targets, RowWeights: rows.Weights, Unpredicted: rows.Unpredicted, Notes: rows.Notes}
	if targets.Task != nil {
		p.Width = 1
	}
	p.Margins = make([]float64, p.Rows*p.Width)
	margins.New(rows.FilledWith(m.Schema.Means).X, targets.Task).Margins(p.Margins, margins.Weights{Values: m.Weights, Outputs: m.Outputs, Intercept: m.Intercept}, threads)
	margins.AddOffsets(p.Margins, rows.Offsets)
	return p, nil
}

// Complete derives the values or labels, the probabilities and the metrics from the margins.
func (p *Prediction) Complete() {
	if p.Model.Schema.Encoding.Classes == nil {
		p.Values = p.linked()
	} else {
		p.classify()
	}
	if p.Targets.Y != nil {
		p.Metrics = p.Measure()
	}
	for _, i := range p.Unpredicted {
		blank(p.Labels, p.Rows, int(i), "")
		for _, numbers := range [][]float64{p.Margins, p.Values, p.Probabilities} {
			blank(numbers, p.Rows, int(i), math.NaN())
		}
	}
}

// blank overwrites one row of a row-major slice.
func blank[T any](cells []T, rows, row int, with T) {
	width := len(cells) / rows
	for k := range width {
		cells[row*width+k] = with
	}
}

// likeliest gives the predicted labels, as places among the model's classes.
func (p *Prediction) likeliest() (classes []int32) {
	if p.Model.Schema.Encoding.OneHot {
		for row := range slices.Chunk(p.Margins, p.Width) {
			classes = append(classes, int32(floats.MaxIdx(row)))
		}
		return classes
	}
	classes = make([]int32, len(p.Margins))
	for i, z := range p.Margins {
		if z > 0 {
			classes[i] = 1
		}
	}
	return classes
}

func (p *Prediction) classify() {
	encoding := p.Model.Schema.Encoding
	classes := p.likeliest()
	p.Labels = make([]string, len(classes))
	for i, class := range classes {
		p.Labels[i] = encoding.Classes[class]
	}
	if p.Model.Link.GivesProbabilities() {
		p.Probabilities = p.linked()
	}
}

// linked takes the margins through the model's link.
func (p *Prediction) linked() []float64 {
	if p.Model.Link == Identity || p.Model.Link == Unknown {
		return p.Margins
	}
	values := slices.Clone(p.Margins)
	p.logLink(values)
	for i, x := range values {
		values[i] = math.Exp(x)
	}
	return values
}

// logLink turns rows of margins into the logarithms of linked, which stay exact where a probability
// rounds to 0. One-against-the-rest probabilities are scaled to sum to 1.
func (p *Prediction) logLink(logs []float64) {
	link := p.Model.Link
	if link == Logit {
		for i, z := range logs {
			logs[i] = logSigmoid(z)
		}
	}
	if link == Softmax || link == Logit && p.Model.Schema.Encoding.OneHot {
		for row := range slices.Chunk(logs, p.Width) {
			floats.AddConst(-floats.LogSumExp(row), row)
		}
	}
}

func logSigmoid(z float64) float64 { return min(z, 0) - math.Log1p(math.Exp(-math.Abs(z))) }
