// Package model holds a solved problem's weights: it saves and loads them, and predicts with them.
package model

import (
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/sdk/loss"
)

// What a model keeps of its training data, and what a prediction has of its own rows.
type (
	// Schema holds the names of the features and targets, the preprocessing and the Encoding.
	Schema = table.Schema
	// MatrixShape is that of a matrix or a picture that was read whole as the signal.
	MatrixShape = table.Matrix
	// RowNames are the names that a matrix's file gave its rows.
	RowNames = table.RowNames
	// Column is a column of the training file that is not a feature.
	Column = table.Column
	// Categorical is a column of the training file that gave a feature for each of its levels.
	Categorical = table.Categorical
	// Role says what a Column is used for: "target", "weights", "task", "offset", "split" or "ignore".
	Role = table.Role
	// Encoding lists the classes and the tasks.
	Encoding = table.Encoding
	// Survival says which labels of a Cox model's event column are events.
	Survival = table.Survival
	// Targets are the targets of some rows, as a loss takes them.
	Targets = table.Targets
)

// Kind says what the rows of the weights stand for.
type Kind string

// The kinds of model. Only a Linear one predicts.
const (
	Linear Kind = "linear" // a row a feature
	Signal Kind = "signal" // a row a row of the data
	Sum    Kind = "sum"    // whatever the objective's own sum makes of them
)

// Link says how a margin becomes a prediction.
type Link string

// The links. A loss that is not known to have one of the others has Identity.
const (
	Identity Link = "identity"
	Log           = Link(loss.LogLink)     // the prediction is exp(margin)
	Logit         = Link(loss.LogitLink)   // the probability is 1/(1 + exp(-margin))
	Softmax       = Link(loss.SoftmaxLink) // the probabilities are proportional to exp(margin)
	Unknown       = Link(loss.UnknownLink) // the prediction is the margin, which is not on the targets' scale
)

// GivesProbabilities reports whether a model of classes with this link has them.
func (l Link) GivesProbabilities() bool { return l == Logit || l == Softmax }

// Model is a solved problem. Its fields with a JSON name are those of model.json.
type Model struct {
	Objective string        `json:"objective"`
	Status    solver.Status `json:"status"`
	Kind      Kind          `json:"kind"`
	Link      Link          `json:"link"`
	// Quantile is the level that the loss estimates, or 0 for a loss that is not for a quantile.
	Quantile float64 `json:"quantile,omitempty"`
	// Rows and Outputs are the shape of Weights.
	Rows      int       `json:"rows"`
	Outputs   int       `json:"outputs"`
	Intercept []float64 `json:"intercept"`
	// Standardized says that X1 and Dual belong to unit-variance columns. Weights never do.
	Standardized bool `json:"standardized"`
	// Names are the data's columns, where a problem without a loss has a row or an output for each.
	Names []string `json:"names,omitempty"`
	// Schema holds the labels and the preprocessing. It is empty for a run without data.
	Schema Schema `json:"data,omitzero"`

	// Weights are row-major, in the units of the data's own columns.
	Weights []float64 `json:"-"`
	// X1 and Dual are the first block and the multiplier, with Outputs columns.
	X1   []float64 `json:"-"`
	Dual []float64 `json:"-"`
}

// Matrix gives Weights as a matrix that shares their memory.
func (m *Model) Matrix() *mat.Dense {
	if len(m.Weights) == 0 {
		return &mat.Dense{} // NewDense would panic
	}
	return mat.NewDense(len(m.Weights)/m.Outputs, m.Outputs, m.Weights)
}

// RowNamer gives a function that names a row of Weights: by feature, or by number from 1.
func (m *Model) RowNamer() func(row int) string {
	if m.Kind == Linear {
		return m.Schema.FeatureNamer()
	}
	if len(m.Names) == m.Rows {
		return func(row int) string { return m.Names[row] }
	}
	return func(row int) string { return strconv.Itoa(row + 1) }
}

// OutputNames names the columns of Weights: by target, class or task, or by number from 1.
func (m *Model) OutputNames() []string {
	if len(m.Names) == m.Outputs {
		return m.Names
	}
	if m.Kind == Sum {
		return numbers(m.Outputs)
	}
	return m.Schema.OutputNames()
}

func numbers(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}
