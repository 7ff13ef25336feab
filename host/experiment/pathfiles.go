package experiment

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/page"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/report"
)

const (
	pathFile        = "path.csv"
	pathWeightsFile = "path-weights.csv"
	pathConfigFile  = "config.yaml"
)

func pathFileNames(env host.Env) []string {
	names := []string{pathFile, pathWeightsFile, pathConfigFile}
	if env.Report {
		names = append(names, page.FileNames(pathFigure, pathFitFigure)...)
	}
	return names
}

func (r *PathResult) files(env host.Env) []outdir.File {
	files := []outdir.File{
		{Name: pathFile, Write: r.writePoints},
		{Name: pathWeightsFile, Write: r.writeWeights},
		{Name: pathConfigFile, Write: r.writeConfig},
	}
	if env.Report {
		files = append(files, r.page().Styled(r.session.Config, pathFigure).Files()...)
	}
	return files
}

// WriteText writes the summary for a person, with a few of the points.
func (r *PathResult) WriteText(out io.Writer) error {
	const shown = 10
	rows := [][]string{{"problem", r.Name}}
	if m, table := &r.Points[0].bare, r.session.Train.Table; m.Kind != model.Sum {
		shape := report.Summary{Model: m, Rows: table.Rows, Features: table.Schema.Features}.Shape()
		if rows = append(rows, []string{"data", table.Name + ": " + shape}); m.Schema.Matrix == nil {
			rows = append(rows, []string{"target", report.Target(m)})
		}
	}
	rows = slices.Concat(rows, r.axisRows(), [][]string{r.fitsRow()}, r.closingRows(), [][]string{{}, r.pointHeader()})
	count, last := min(shown, len(r.Points)), len(r.Points)-1
	for k := range count {
		rows = append(rows, r.cells(r.Points[k*last/max(count-1, 1)]))
	}
	return report.Rows(out, rows)
}

func (r *PathResult) pointHeader() []string {
	header := []string{r.Axes[0].Name, cmp.Or(r.measure(), "nonzeros"), "objective"}
	if r.Points[0].TestLoss != nil {
		header = append(header, "test loss")
	}
	return append(header, "status")
}

// measure names the Size that all the points have, or is empty.
func (r *PathResult) measure() string {
	measure := r.Points[0].Size.Measure
	if slices.ContainsFunc(r.Points, func(p PathPoint) bool { return p.Size.Measure != measure }) {
		return ""
	}
	return measure
}

// sizeOf gives a point's rank, pieces or knots if the path has such a measure, and else its nonzeros.
func (r *PathResult) sizeOf(p PathPoint) int {
	if r.measure() == "" {
		return p.Nonzeros
	}
	return p.Size.Count
}

func (r *PathResult) cells(p PathPoint) []string {
	cells := []string{brief(report.Float(p.Value)), strconv.Itoa(r.sizeOf(p)), fmt.Sprintf("%.10g", p.Objective)}
	if p.TestLoss != nil {
		cells = append(cells, brief(*p.TestLoss))
	}
	return append(cells, string(p.Status))
}

func (r *PathResult) writePoints(out io.Writer) error {
	first := r.Points[0]
	header := []string{"point", r.Axes[0].Name, "status", "objective", "gap", "violation", "nonzeros", "passes", "seconds"}
	for _, output := range first.bare.OutputNames() {
		header = append(header, "intercept_"+output)
	}
	if first.bare.Outputs == 1 {
		header[len(header)-1] = "intercept"
	}
	if first.TestLoss != nil {
		header = append(header, "test_loss", "test_rmse", "test_r2", "test_accuracy", "test_log_loss", "test_auc", "test_f1", "test_pinball", "test_c_index")
	}
	table := report.NewCSV(out, header...)
	for i, p := range r.Points {
		table.Number(float64(i+1), p.Value)
		table.Text(string(p.Status))
		table.Number(float64(p.Objective), float64(p.Gap), float64(p.Violation), float64(p.Nonzeros), float64(p.Passes), p.Seconds)
		table.Number(p.bare.Intercept...)
		if m := p.TestMetrics; p.TestLoss != nil {
			table.Number(float64(*p.TestLoss))
			for _, metric := range []*float64{m.RMSE, m.R2, m.Accuracy, m.LogLoss, m.AUC, m.F1, m.Pinball, m.CIndex} {
				if metric == nil {
					metric = new(math.NaN())
				}
				table.Number(*metric)
			}
		}
		table.EndRow()
	}
	return table.Close()
}

// writeWeights writes a row for each nonzero weight, since a wide path is nearly all zeros.
func (r *PathResult) writeWeights(out io.Writer) error {
	m := &r.Points[0].bare
	header := []string{"point", r.Axes[0].Name, "feature", "output", "weight"}
	if m.Kind != model.Linear {
		header[2] = "row"
	}
	table, rowName, outputs := report.NewCSV(out, header...), m.RowNamer(), m.OutputNames()
	for i, p := range r.Points {
		table.Repeat(float64(i+1), p.Value)
		for k, place := range p.places {
			table.Text(rowName(int(place)/m.Outputs), outputs[int(place)%m.Outputs])
			table.Number(p.weights[k])
			table.EndRow()
		}
	}
	return table.Close()
}

func (r *PathResult) writeConfig(out io.Writer) error {
	cfg, err := r.config()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "# admmhost path %s repeats this path.\n", pathConfigFile)
	return cfg.WriteYAML(out)
}
