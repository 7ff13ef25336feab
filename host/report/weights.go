package report

import (
	"io"
	"slices"

	"github.com/admmhost/admmhost/host/model"
)

// Intercept is what a table calls it. The brackets set it apart from a column's name.
const Intercept = "(intercept)"

// Weights writes a model's weights as CSV: a row a feature, and a column an output.
func Weights(out io.Writer, m *model.Model) error {
	return writeWeights(newWeightTable(out, m), m, true)
}

// Coefficients is Weights under a first row for the intercept. Where the features have no names, as
// in a wide sparse file, it leaves out those whose weights are 0.
func Coefficients(out io.Writer, m *model.Model) error {
	table := newWeightTable(out, m)
	table.Text(Intercept)
	table.Number(m.Intercept...)
	table.EndRow()
	return writeWeights(table, m, m.Schema.Names != nil)
}

func newWeightTable(out io.Writer, m *model.Model) *CSV {
	if m.Outputs > 1 {
		return NewCSV(out, append([]string{rowHeading(m)}, m.OutputNames()...)...)
	}
	return NewCSV(out, rowHeading(m), "weight")
}

func rowHeading(m *model.Model) string {
	if m.Kind == model.Linear {
		return "feature"
	}
	return "row"
}

func writeWeights(table *CSV, m *model.Model, zeros bool) error {
	rowName := m.RowNamer()
	for j := range m.Rows {
		if row := m.Weights[j*m.Outputs:][:m.Outputs]; zeros || slices.ContainsFunc(row, func(w float64) bool { return w != 0 }) {
			table.Text(rowName(j))
			table.Number(row...)
			table.EndRow()
		}
	}
	return table.Close()
}
