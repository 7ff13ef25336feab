package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/admmhost/admmhost/host/model"
)

// Predictions writes CSV with a row for each row of the data: the values or labels, then the
// probabilities of the classes, or their margins where the loss gives no probabilities.
func Predictions(out io.Writer, p *model.Prediction) error {
	table := NewCSV(out, predictionHeader(p)...)
	labels := len(p.Labels) / max(p.Rows, 1)
	numbers := p.Margins
	if p.Values != nil {
		numbers = p.Values
	} else if p.Probabilities != nil {
		numbers = p.Probabilities
	}
	for i := range p.Rows {
		table.Text(p.Labels[i*labels:][:labels]...)
		table.Number(numbers[i*p.Width:][:p.Width]...)
		table.EndRow()
	}
	return table.Close()
}

func predictionHeader(p *model.Prediction) []string {
	schema := p.Model.Schema
	each := func(prefix string, names []string) (columns []string) {
		for _, name := range names {
			columns = append(columns, prefix+"_"+name)
		}
		return columns
	}
	header, classes := []string{"prediction"}, schema.Encoding.Classes
	if len(schema.Targets) > 1 && !p.Model.IsSurvival() {
		header, classes = each("prediction", schema.Targets), schema.Targets
	} else if p.Labels != nil && !schema.Encoding.OneHot {
		classes = classes[1:]
	}
	switch {
	case p.Values != nil:
		return header
	case p.Probabilities != nil:
		return append(header, each("probability", classes)...)
	}
	return append(header, each("margin", classes)...)
}

// Scores is what predict --json prints.
type Scores struct {
	Rows int `json:"rows"`
	model.Metrics
	Notes []string `json:"notes,omitempty"`
	Out   string   `json:"out,omitempty"`
}

// WriteText writes the scores for a person.
func (s Scores) WriteText(out io.Writer) error {
	t := newTable(out)
	t.row("predicted", strings.Join(append([]string{counted(s.Rows, "row", "rows")}, metricTexts(s.Metrics)...), ", "))
	return t.finish(s.Notes, s.Out)
}

func metricTexts(m model.Metrics) []string {
	var texts []string
	add := func(name string, value *float64) {
		if value != nil {
			texts = append(texts, fmt.Sprintf("%s %.6g", name, *value))
		}
	}
	add("RMSE", m.RMSE)
	add("R²", m.R2)
	add("accuracy", m.Accuracy)
	add("log loss", m.LogLoss)
	add("AUC", m.AUC)
	add("C-index", m.CIndex)
	add("F1", m.F1)
	add("pinball loss", m.Pinball)
	return texts
}
