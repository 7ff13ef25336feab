package runpage

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/answer"
	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/report"
)

// Estimate draws the weights of an answer that has a Shape, on the scale of its data if it is a picture.
func Estimate(a *answer.Answer, title string) figure.Panel {
	return matrixPanel(a, title, a.Estimate())
}

func matrixPanel(a *answer.Answer, title string, values []float64) figure.Panel {
	shape := a.Shape
	r := &figure.Raster{Rows: shape.Rows, Cols: shape.Cols, Channels: shape.Channels, Values: values, ColNames: a.Header}
	if a.RowNames != nil {
		r.RowNames = a.RowNames.Names
	}
	if r.Picture = shape.Picture || shape.Channels == 3; shape.Picture {
		r.Low, r.High = 0, 1
	} else if !r.Picture {
		r.Cols, r.Channels = r.Cols*r.Channels, 1
	}
	return figure.Panel{Title: title, X: figure.Axis{Label: "column"}, Y: figure.Axis{Label: "row"}, Raster: r}
}

// besideData shows the data, the estimate and their difference.
func besideData(a *answer.Answer) figure.Figure {
	data, estimate := matrixPanel(a, "data", a.Values), Estimate(a, "answer")
	residual := matrixPanel(a, "data less answer", a.Residuals())
	caption := "The data, the answer and their difference."
	if !a.Shape.Picture { // outliers in the data would leave the answer all one colour
		low, high := slices.Min(estimate.Raster.Values), slices.Max(estimate.Raster.Values)
		data.Raster.Low, data.Raster.High = low, high
		caption += " The data have the answer's colours, and are cut off at its range."
	}
	if r := residual.Raster; r.Picture {
		reach := 0.0
		for _, value := range r.Values {
			if math.Abs(value) > reach {
				reach = math.Abs(value)
			}
		}
		r.Low, r.High = -cmp.Or(reach, 1), cmp.Or(reach, 1)
		caption += fmt.Sprintf(" That is mid-grey at 0, and white at %.3g.", r.High)
	} else {
		r.Signed = true
	}
	if a.HasGaps() {
		caption += " Missing cells are pale."
	}
	return figure.Figure{Caption: caption, Panels: []figure.Panel{data, estimate, residual}}
}

// Series is one output of a signal's values, along its times.
func Series(d answer.Data, values []float64, outputs, output int) (line figure.Line) {
	for _, row := range answer.Rising(d.Times, len(values)/outputs) {
		line.X, line.Y = append(line.X, d.Time(int(row))), append(line.Y, values[int(row)*outputs+output])
	}
	return line
}

// DataPanel shows one output of a signal's data, for lines to be drawn over.
func DataPanel(a *answer.Answer, output int) figure.Panel {
	data := Series(a.Data, a.Values, a.Model.Outputs, output)
	data.Label, data.Shape = "data", figure.Dots
	return figure.Panel{
		X: figure.Axis{Label: cmp.Or(a.TimeName, "row"), Whole: a.Times == nil}, Y: figure.Axis{Label: a.Model.OutputNames()[output]},
		Lines: []figure.Line{data},
	}
}

// overData draws each output of a signal over its data, with the knots.
func overData(a *answer.Answer, knots *report.Breaks) figure.Figure {
	const mostOutputs, mostKnots = 6, 100
	f := figure.Figure{Caption: "The answer over its data."}
	outputs, estimate := a.Model.Outputs, a.Estimate()
	if outputs > mostOutputs {
		f.Caption += fmt.Sprintf(" These are the first %d of its %d outputs.", mostOutputs, outputs)
	}
	for output := range min(outputs, mostOutputs) {
		panel, line := DataPanel(a, output), Series(a.Data, estimate, outputs, output)
		line.Label = "answer"
		if panel.Lines = append(panel.Lines, line); knots != nil && 0 < knots.Count && knots.Count <= mostKnots {
			marks := figure.Line{Label: "knots", Color: 1, Shape: figure.Points}
			for _, row := range knots.Rows {
				marks.X, marks.Y = append(marks.X, a.Time(row)), append(marks.Y, estimate[row*outputs+output])
			}
			panel.Lines = append(panel.Lines, marks)
		}
		f.Panels = append(f.Panels, panel)
	}
	return f
}

// graphOf draws an inverse covariance as partial correlations, in which the diagonal does not drown the edges.
func graphOf(a *answer.Answer) figure.Figure {
	w, n := a.Model.Weights, a.Model.Rows
	r := &figure.Raster{Rows: n, Cols: n, Channels: 1, Signed: true, Square: true, RowNames: a.Model.Names, ColNames: a.Model.Names}
	for k, value := range w {
		if i, j := k/n, k%n; i == j || value == 0 {
			r.Values = append(r.Values, math.NaN())
		} else {
			r.Values = append(r.Values, -value/math.Sqrt(w[i*n+i]*w[j*n+j]))
		}
	}
	return figure.Figure{Caption: "The partial correlation of each pair that has an edge.", Panels: []figure.Panel{{Title: "partial correlations", Raster: r}}}
}

// onGrid draws the weights as the picture that their penalty takes them for, if it does.
func onGrid(a *answer.Answer) []figure.Panel {
	rows, cols := answer.GridOf(a.Problem)
	if rows == 0 {
		return nil
	}
	return []figure.Panel{{
		X: figure.Axis{Label: "column"}, Y: figure.Axis{Label: "row"},
		Raster: &figure.Raster{Rows: rows, Cols: cols, Channels: 1, Values: a.Model.Weights, Signed: true, Square: true},
	}}
}
