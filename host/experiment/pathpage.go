package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/answer"
	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/page"
	"github.com/admmhost/admmhost/host/internal/runpage"
)

const (
	pathFigure    = "path"
	pathFitFigure = "path-fit"
	// A figure names as many lines as its palette has colours, and greys out some more.
	namedLines, drawnLines = 8, 300
)

func (r *PathResult) page() page.Page {
	var summary, settings strings.Builder // these cannot fail
	_ = r.WriteText(&summary)
	_ = r.writeConfig(&settings)
	table := page.Table{Header: r.pointHeader()}
	for _, p := range r.Points {
		table.Rows = append(table.Rows, page.Row{Cells: r.cells(p), Bad: !isSolved(p.Status)})
	}
	weights := r.weightsFigure
	if data := fitting.EstimatedBy(r.grid.Task); data.Values != nil {
		weights = func() figure.Figure { return r.signalFigure(data) }
	}
	return page.Page{Title: fmt.Sprintf("%s: a path over %s", r.Name, r.Axes[0].Name), Sections: []page.Section{
		{Heading: "Summary", Code: summary.String()},
		{Heading: "Weights", Figures: []figure.Figure{weights()}},
		{Heading: "Points", Figures: []figure.Figure{r.fitFigure()}, Tables: []page.Table{table}},
		{Heading: "Settings", Code: settings.String()},
	}}
}

func (r *PathResult) line(of func(PathPoint) float64) figure.Line {
	line := figure.Line{X: r.Axes[0].Values[:len(r.Points)]}
	for _, p := range r.Points {
		line.Y = append(line.Y, of(p))
	}
	return line
}

// weightAt is in the units that the penalty saw, in which weights can be compared.
func (p PathPoint) weightAt(place int32, scale []float64) float64 {
	k, found := slices.BinarySearch(p.places, place)
	if !found {
		return 0
	}
	if scale != nil {
		return p.weights[k] / scale[int(place)/p.bare.Outputs]
	}
	return p.weights[k]
}

// leading orders the weights by their size summed along the path, which favours those that enter early.
func (r *PathResult) leading(scale []float64) []int32 {
	size := map[int32]float64{}
	for _, p := range r.Points {
		for _, place := range p.places {
			size[place] += math.Abs(p.weightAt(place, scale))
		}
	}
	return slices.SortedFunc(maps.Keys(size), func(a, b int32) int { return cmp.Or(cmp.Compare(size[b], size[a]), cmp.Compare(a, b)) })
}

func (r *PathResult) weightsFigure() figure.Figure {
	scale := r.grid.Task.Scale()
	m, places := &r.Points[0].bare, r.leading(scale)
	panel := figure.Panel{X: valueAxis(r.Axes[0]), Y: figure.Axis{Label: "weight"}}
	if m.Standardized {
		panel.Y.Label = "weight per standard deviation"
	}
	caption := "Each weight along the path. The largest are named."
	if len(places) > drawnLines {
		caption += fmt.Sprintf(" %d of the %d that leave 0 are drawn.", drawnLines, len(places))
	}
	rowName, outputs := m.RowNamer(), m.OutputNames()
	var named []figure.Line
	for rank, place := range places[:min(drawnLines, len(places))] {
		line := r.line(func(p PathPoint) float64 { return p.weightAt(place, scale) })
		if line.Color = figure.Grey; rank >= namedLines {
			panel.Lines = append(panel.Lines, line)
			continue
		}
		if line.Color, line.Label = rank, rowName(int(place)/m.Outputs); m.Outputs > 1 {
			line.Label += " → " + outputs[int(place)%m.Outputs]
		}
		named = append(named, line)
	}
	panel.Lines = append(panel.Lines, named...) // on top of the grey ones
	return figure.Figure{Name: pathFigure, Caption: caption, Panels: []figure.Panel{panel}}
}

// signalFigure draws a matrix, or the first output of a signal, at a few of the values.
func (r *PathResult) signalFigure(data answer.Data) figure.Figure {
	const shown = 4
	f := figure.Figure{Name: pathFigure, Caption: "The answer at a few values."}
	count, last := min(shown, len(r.Points)), len(r.Points)-1
	for k := range count {
		i := last - k*last/max(count-1, 1) // the roughest lies beneath
		a := &answer.Answer{Model: r.Points[i].Model(), Data: data}
		if data.Shape != nil {
			f.Panels = slices.Insert(f.Panels, 0, runpage.Estimate(a, r.settingAt(i)))
			continue
		}
		if k == 0 {
			f.Panels = []figure.Panel{runpage.DataPanel(a, 0)}
		}
		line := runpage.Series(data, a.Estimate(), a.Model.Outputs, 0)
		line.Label, line.Color = r.settingAt(i), k
		f.Panels[0].Lines = append(f.Panels[0].Lines, line)
	}
	return f
}

func (r *PathResult) fitFigure() figure.Figure {
	f := figure.Figure{Name: pathFitFigure, Caption: "The size and the fit of each point's model."}
	add := func(label string, of func(PathPoint) float64) {
		f.Panels = append(f.Panels, figure.Panel{X: valueAxis(r.Axes[0]), Y: figure.Axis{Label: label}, Lines: []figure.Line{r.line(of)}})
	}
	add(cmp.Or(r.measure(), "nonzero weights"), func(p PathPoint) float64 { return float64(r.sizeOf(p)) })
	f.Panels[0].Y.Whole = true
	add("objective", func(p PathPoint) float64 { return float64(p.Objective) })
	if r.Points[0].TestLoss != nil {
		add("test loss", func(p PathPoint) float64 { return float64(*p.TestLoss) })
	}
	return f
}
