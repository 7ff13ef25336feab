package experiment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/page"
	"github.com/admmhost/admmhost/host/internal/runpage"
	"github.com/admmhost/admmhost/host/report"
)

const (
	cvFigure     = "cv"
	cvGridFigure = "cv-grid"
)

func (r *CVResult) page() page.Page {
	var summary strings.Builder
	_ = r.WriteText(&summary) // it cannot fail
	sections := []page.Section{{Heading: "Summary", Code: summary.String()}}
	if r.Best != nil {
		figures := []figure.Figure{r.curveFigure()}
		if len(r.Axes) == 2 {
			figures = append(figures, r.gridFigure())
		}
		sections = append(sections, page.Section{Heading: "Scores", Figures: figures})
	}
	if r.Refit != nil {
		sections = append(sections, runpage.Section("The refitted model", fitting.AnswerOf(r.Refit), r.Summary.Structure))
	}
	return page.Page{
		Title:    fmt.Sprintf("%s: cross-validation of %s", r.Name, strings.Join(r.paramNames(), " and ")),
		Sections: append(sections, page.Section{Heading: "Points", Tables: []page.Table{r.pointTable()}}),
	}
}

func (r *CVResult) curveFigure() figure.Figure {
	axis := r.Axes[0]
	score, nonzeros := figure.Line{Label: "mean ± standard error", X: axis.Values}, figure.Line{X: axis.Values}
	for _, p := range r.rowOf(r.Best) {
		score.Y, nonzeros.Y = append(score.Y, float64(p.Score)), append(nonzeros.Y, float64(p.Nonzeros))
		score.Low, score.High = append(score.Low, float64(p.Score-p.StandardError)), append(score.High, float64(p.Score+p.StandardError))
	}
	marks := []figure.Mark{
		{Label: "best: " + r.settingAt(r.Best.index), X: r.Best.Params[axis.Name]},
		{Label: "1se: " + r.settingAt(r.OneSE.index), X: r.OneSE.Params[axis.Name]},
	}
	return figure.Figure{Name: cvFigure, Caption: "The score on the rows held out, and the size of the folds' models.", Panels: []figure.Panel{
		{X: valueAxis(axis), Y: figure.Axis{Label: "held-out " + r.Metric}, Lines: []figure.Line{score}, Marks: marks},
		{X: valueAxis(axis), Y: figure.Axis{Label: "nonzero weights"}, Lines: []figure.Line{nonzeros}, Marks: marks},
	}}
}

func (r *CVResult) gridFigure() figure.Figure {
	labels := func(axis Axis) (texts []string) {
		for _, value := range axis.Values {
			texts = append(texts, fmt.Sprintf("%.3g", value))
		}
		return texts
	}
	heat := &figure.Heat{Label: "held-out " + r.Metric, Columns: labels(r.Axes[0]), Rows: labels(r.Axes[1])}
	for _, p := range r.Points {
		heat.Values = append(heat.Values, float64(p.Score))
	}
	cell := func(label string, p *CVPoint) figure.Cell {
		return figure.Cell{Label: label, Column: p.index % len(heat.Columns), Row: p.index / len(heat.Columns)}
	}
	heat.Marks = []figure.Cell{cell("best", r.Best), cell("1se", r.OneSE)}
	return figure.Figure{Name: cvGridFigure, Caption: "The score at every point of the grid.", Panels: []figure.Panel{
		{X: figure.Axis{Label: r.Axes[0].Name}, Y: figure.Axis{Label: r.Axes[1].Name}, Heat: heat},
	}}
}

func (r *CVResult) pointTable() page.Table {
	table := page.Table{Header: slices.Concat(r.paramNames(), []string{r.Metric, "standard error", "nonzeros", "unsolved folds", "choice"})}
	for i, p := range r.Points {
		var cells []string
		for _, value := range r.valuesAt(i) {
			cells = append(cells, brief(report.Float(value)))
		}
		choice := r.choiceAt(&r.Points[i])
		cells = append(cells, brief(p.Score), brief(p.StandardError), brief(p.Nonzeros), strconv.Itoa(p.Unsolved), choice)
		table.Rows = append(table.Rows, page.Row{Cells: cells, Good: choice != "", Bad: p.Unsolved > 0})
	}
	return table
}
