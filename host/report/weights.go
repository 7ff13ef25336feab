package report

import (
	"io"

	"github.com/admmhost/admmhost/host/model"
)

// Weights writes a model's weights as CSV: a row a feature, and a column an output.
func Weights(out io.Writer, m *model.Model) error {
	header := []string{"feature", "weight"}
	if m.Kind != model.Linear {
		header[0] = "row"
	}
	if m.Outputs > 1 {
		header = append(header[:1], m.OutputNames()...)
	}
	table, rowName := NewCSV(out, header...), m.RowNamer()
	for j := range m.Rows {
		table.Text(rowName(j))
		table.Number(m.Weights[j*m.Outputs:][:m.Outputs]...)
		table.EndRow()
	}
	return table.Close()
}
