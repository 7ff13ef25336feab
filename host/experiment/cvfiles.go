package experiment

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/page"
	"github.com/admmhost/admmhost/host/internal/runpage"
	"github.com/admmhost/admmhost/host/report"
)

const (
	cvFile      = "cv.csv"
	cvFitsFile  = "cv-fits.csv"
	cvFoldsFile = "cv-folds.csv"
)

func cvFileNames(env host.Env, ofModel []string) []string {
	names := append(ofModel, cvFile, cvFitsFile, cvFoldsFile)
	if env.Report {
		names = append(names, page.FileNames(cvFigure, cvGridFigure, runpage.WeightsFigure)...)
	}
	return names
}

func (r *CVResult) files(env host.Env) []outdir.File {
	files := []outdir.File{
		{Name: cvFile, Write: r.writePoints},
		{Name: cvFitsFile, Write: r.writeFits},
		{Name: cvFoldsFile, Write: r.writeFolds},
	}
	if env.Report {
		files = append(files, r.page().Styled(r.session.Config, cvFigure).Files()...)
	}
	if r.Refit != nil {
		files = append(files, fitting.Files(r.Refit)...)
	}
	return files
}

// WriteText writes the summary for a person: the choice, and then the refitted model.
func (r *CVResult) WriteText(out io.Writer) error {
	rows := append(r.axisRows(), r.foldsRow(), r.fitsRow())
	if r.Best != nil {
		rows = append(rows, r.choiceRow("best", r.Best), r.choiceRow("1se", r.OneSE))
	}
	if r.Summary == nil {
		return report.Rows(out, append(rows, r.closingRows()...))
	}
	unsaved, refit := r.Study, *r.Summary
	unsaved.Out, refit.Out = "", r.Out
	rows = append(append(rows, unsaved.closingRows()...), []string{}, []string{"The " + r.Chosen + " model, refitted on all the rows:"})
	if err := report.Rows(out, rows); err != nil {
		return err
	}
	return refit.WriteText(out)
}

func (r *CVResult) foldsRow() []string {
	column := cmp.Or(r.session.Config.CV.Column, "Data.Split")
	text := fmt.Sprintf("%d, %s", r.Folds, map[string]string{
		config.SplitShuffle: fmt.Sprintf("seed %d", r.Seed),
		config.SplitGiven:   "given by " + column,
		config.SplitGroup:   fmt.Sprintf("grouped by %s, seed %d", column, r.Seed),
		config.SplitForward: "forward in " + column,
	}[r.Split])
	if r.Stratified {
		text += ", stratified"
	}
	return []string{"folds", text}
}

func (r *CVResult) choiceRow(name string, p *CVPoint) []string {
	score := brief(p.Score)
	if p.StandardError >= 0 {
		score += fmt.Sprintf(" ± %.3g", p.StandardError)
	}
	return []string{name, fmt.Sprintf("%s: %s %s, with %.1f nonzero weights on average", r.settingAt(p.index), r.Metric, score, p.Nonzeros)}
}

func (r *CVResult) paramNames() []string {
	var names []string
	for _, axis := range r.Axes {
		names = append(names, axis.Name)
	}
	return names
}

// choiceAt names the choices that fell on a point.
func (r *CVResult) choiceAt(p *CVPoint) string {
	switch {
	case p == r.Best && p == r.OneSE:
		return "best 1se"
	case p == r.Best:
		return "best"
	case p == r.OneSE:
		return "1se"
	}
	return ""
}

func (r *CVResult) writePoints(out io.Writer) error {
	table := report.NewCSV(out, slices.Concat([]string{"point"}, r.paramNames(), []string{r.Metric, "standard_error", "nonzeros", "unsolved", "choice"})...)
	for i, p := range r.Points {
		table.Number(float64(i + 1))
		table.Number(r.valuesAt(i)...)
		table.Number(float64(p.Score), float64(p.StandardError), float64(p.Nonzeros), float64(p.Unsolved))
		table.Text(r.choiceAt(&r.Points[i]))
		table.EndRow()
	}
	return table.Close()
}

func (r *CVResult) writeFits(out io.Writer) error {
	table := report.NewCSV(out, slices.Concat([]string{"fold", "point"}, r.paramNames(), []string{r.Metric, "objective", "nonzeros", "passes", "status"})...)
	for fold, fits := range r.fits {
		for i, fit := range fits {
			table.Number(float64(fold+1), float64(i+1))
			table.Number(r.valuesAt(i)...)
			table.Number(fit.Score, fit.Objective, float64(fit.Nonzeros), fit.Passes)
			table.Text(string(fit.Status))
			table.EndRow()
		}
	}
	return table.Close()
}

func (r *CVResult) writeFolds(out io.Writer) error {
	table := report.NewCSV(out, "row", "fold")
	for i, fold := range r.plan.Of {
		table.Number(float64(r.session.Train.Table.FileRow(i)+1), float64(fold))
		table.EndRow()
	}
	return table.Close()
}
