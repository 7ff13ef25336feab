// Package runpage lays out the HTML report of one solve.
package runpage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/answer"
	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/internal/page"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
)

// The figures of a run's report. That of the weights is the main one.
const (
	convergenceFigure = "convergence"
	WeightsFigure     = "weights"
)

// FileNames lists the report's files.
func FileNames() []string { return page.FileNames(convergenceFigure, WeightsFigure) }

// New describes a run: its summary, its answer, its convergence and its settings.
func New(s report.Summary, a *answer.Answer, trace report.Trace, settings string) page.Page {
	var summary strings.Builder
	_ = s.WriteText(&summary) // it cannot fail
	return page.Page{Title: fmt.Sprintf("%s: %s", s.Model.Objective, s.Status), Sections: []page.Section{
		{Heading: "Summary", Code: summary.String()},
		Section("Answer", a, s.Structure),
		{Heading: "Convergence", Figures: []figure.Figure{convergence(trace, float64(s.Objective))}},
		{Heading: "Settings", Code: settings},
	}}
}

// Section shows the weights as what they stand for, in the figure WeightsFigure.
func Section(heading string, a *answer.Answer, s report.Structure) page.Section {
	section := page.Section{Heading: heading}
	var f figure.Figure
	switch {
	case a.Shape != nil:
		f = besideData(a)
	case a.Values != nil:
		f = overData(a, s.Knots)
	case s.Edges != nil:
		f, section.Tables = graphOf(a), largestWeights(a.Model, true)
	default:
		if f = weightsOf(a.Model); a.Model.Outputs == 1 {
			f.Panels = append(f.Panels, onGrid(a)...)
		}
		if a.Model.Kind != model.Signal {
			section.Tables = largestWeights(a.Model, false)
		}
	}
	if s.Spectrum != nil && s.Rank > 0 && (a.Shape == nil || !a.Shape.Picture) {
		f.Panels = append(f.Panels, spectrumOf(s.Spectrum))
	}
	f.Name = WeightsFigure
	section.Figures = []figure.Figure{f}
	return section
}

func spectrumOf(s *report.Spectrum) figure.Panel {
	line := figure.Line{Shape: figure.Stems}
	for k := range min(s.Most, 2*s.Rank+1) { // some of the zeros, to show where the values end
		line.X, line.Y = append(line.X, float64(k+1)), append(line.Y, 0)
		if k < s.Rank {
			line.Y[k] = float64(s.SingularValues[k])
		}
	}
	return figure.Panel{
		Title: fmt.Sprintf("rank %d", s.Rank), Lines: []figure.Line{line},
		X: figure.Axis{Label: "number", Whole: true}, Y: figure.Axis{Label: "singular value"},
	}
}

func convergence(trace report.Trace, final float64) figure.Figure {
	var passes, distance, gap, violation, nonzeros []float64
	for _, e := range trace.Epochs {
		passes, nonzeros = append(passes, e.Passes), append(nonzeros, float64(e.Nonzeros))
		distance = append(distance, math.Abs(e.Objective-final)/cmp.Or(math.Abs(final), 1))
		gap, violation = append(gap, e.Gap), append(violation, e.Violation)
	}
	x := figure.Axis{Label: "passes"}
	errors := figure.Panel{X: x, Y: figure.Axis{Label: "relative error", Log: true}}
	for i, line := range []figure.Line{
		{Label: "objective, against the final one", Y: distance},
		{Label: "gap, as known at the time", Y: gap},
		{Label: "constraint violation", Y: violation},
	} {
		if slices.ContainsFunc(line.Y, func(y float64) bool { return y > 0 && !math.IsInf(y, 0) }) {
			line.X, line.Color, line.Shape = passes, i, figure.Symbols
			errors.Lines = append(errors.Lines, line)
		}
	}
	return figure.Figure{Name: convergenceFigure, Caption: "Errors and nonzero weights, epoch by epoch.", Panels: []figure.Panel{
		errors, {X: x, Y: figure.Axis{Label: "nonzero weights", Whole: true}, Lines: []figure.Line{{X: passes, Y: nonzeros}}},
	}}
}

func weightsOf(m *model.Model) figure.Figure {
	panel := figure.Panel{X: figure.Axis{Label: "row", Whole: true}, Y: figure.Axis{Label: "weight"}}
	if m.Kind == model.Linear {
		panel.X.Label = "feature"
	}
	caption := "The weights, in the units of the data."
	if m.Outputs > 1 {
		panel.Y.Label, panel.Heat = "output", heatOf(m)
		if len(panel.Heat.Values) < len(m.Weights) {
			caption += " Each cell shows the largest of a block of them."
		}
	} else {
		line := figure.Line{X: make([]float64, len(m.Weights)), Y: m.Weights, Shape: figure.Stems}
		if m.Kind == model.Signal {
			line.Shape = figure.Solid
		}
		for i := range m.Weights {
			line.X[i] = float64(i + 1)
		}
		const mostNames = 40
		if panel.Lines = []figure.Line{line}; m.Kind != model.Signal && m.Rows <= mostNames && (m.Schema.Names != nil || len(m.Names) == m.Rows) {
			panel.X.Label = ""
			for j, name := 0, m.RowNamer(); j < m.Rows; j++ {
				panel.X.Names = append(panel.X.Names, name(j))
			}
		}
	}
	return figure.Figure{Caption: caption, Panels: []figure.Panel{panel}}
}

// heatOf pools neighbouring weights, where there are more than a picture can show.
func heatOf(m *model.Model) *figure.Heat {
	const mostColumns, mostRows = 200, 50
	heat := &figure.Heat{Label: "weight", Signed: true}
	across, up := (m.Rows-1)/mostColumns+1, (m.Outputs-1)/mostRows+1
	for j, rowName := 0, m.RowNamer(); j < m.Rows; j += across {
		heat.Columns = append(heat.Columns, rowName(j))
	}
	for names := range slices.Chunk(m.OutputNames(), up) {
		heat.Rows = append(heat.Rows, names[0])
	}
	heat.Values = make([]float64, len(heat.Rows)*len(heat.Columns))
	for i, w := range m.Weights {
		if cell := &heat.Values[i%m.Outputs/up*len(heat.Columns)+i/m.Outputs/across]; math.Abs(w) > math.Abs(*cell) {
			*cell = w
		}
	}
	return heat
}

// largestWeights gives a table of them with the intercepts, or none where there is nothing to name.
func largestWeights(m *model.Model, symmetric bool) []page.Table {
	const most = 20
	weights := report.Largest(m, most, symmetric)
	if m.Kind == model.Linear && m.Outputs <= most {
		for output, name := range slices.Backward(m.OutputNames()) {
			weights = slices.Insert(weights, 0, report.Weight{Feature: report.Intercept, Output: name, Value: report.Float(m.Intercept[output])})
		}
	}
	if weights == nil {
		return nil
	}
	row := func(feature, output, weight string) []string {
		if m.Outputs == 1 {
			return []string{feature, weight}
		}
		return []string{feature, output, weight}
	}
	table := page.Table{Caption: "The largest weights", Header: row("feature", "output", "weight")}
	for _, w := range weights {
		table.Rows = append(table.Rows, page.Row{Cells: row(w.Feature, w.Output, fmt.Sprintf("%.6g", w.Value))})
	}
	return []page.Table{table}
}
