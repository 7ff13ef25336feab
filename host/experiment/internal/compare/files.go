package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/internal/outdir"
	"github.com/admmhost/admmhost/host/internal/page"
	"github.com/admmhost/admmhost/host/report"
)

const (
	runsFile   = "runs.csv"
	tracesFile = "traces.csv"
	trialsFile = "tuning.csv"
)

func graphFile(place int) string { return fmt.Sprintf("graph-%d.edges", place+1) }

// fileNames lists the files that the comparison may write.
func (p *plan) fileNames() []string {
	var figures []string
	for _, c := range p.chosenCharts() {
		figures = append(figures, c.name())
	}
	names := append(page.FileNames(figures...), runsFile, tracesFile, trialsFile)
	for i := range p.problems {
		names = append(names, graphFile(i))
	}
	return names
}

func (p *plan) files(s *Summary) []outdir.File {
	files := append(p.page(s).Files(), outdir.File{Name: runsFile, Write: p.writeRuns}, outdir.File{Name: tracesFile, Write: p.writeTraces})
	if p.isTuned() {
		files = append(files, outdir.File{Name: trialsFile, Write: p.writeTrials})
	}
	for i, problem := range p.problems {
		if edges := problem.reference.Graph; edges != nil {
			files = append(files, outdir.File{Name: graphFile(i), Write: func(out io.Writer) error { return report.Edges(out, edges) }})
		}
	}
	return files
}

func (p *plan) isTuned() bool {
	return slices.ContainsFunc(methodsOf(p.problems), func(m *method) bool { return m.tuned() != "" })
}

func (p *plan) page(s *Summary) page.Page {
	sections := []page.Section{{Heading: "Figures", Paragraphs: []string{legend}, Figures: p.figures()}}
	for i, problem := range p.problems {
		account := s.Problems[i]
		table := account.table(p.target)
		table.Caption = "Medians over the seeds"
		sections = append(sections, page.Section{Heading: account.Name, Paragraphs: account.remarks(), Facts: problem.facts(i), Tables: []page.Table{table}})
	}
	var settings strings.Builder
	_ = p.config.WriteYAML(&settings) // it cannot fail
	sections = append(sections,
		page.Section{Heading: "Parameters", Paragraphs: s.Notes, Tables: []page.Table{p.parameters()}},
		page.Section{Heading: "Settings", Code: settings.String()})
	return page.Page{Title: cmp.Or(p.config.Compare.Title, "Comparison of solvers"), Sections: sections}
}

const legend = "A solid line is a method's own answer, and a dashed one, -ERG, the mean of all its iterates. " +
	"Each is the median over the seeds, in a band from the least to the greatest. A cross marks a method that diverged or failed."

func (p *plan) figures() []figure.Figure {
	var figures []figure.Figure
	for _, c := range p.chosenCharts() {
		if f := c.figure(p.problems); len(f.Panels) > 0 {
			figures = append(figures, f.Styled(p.config.StyleOf(f.Name, figures == nil)))
		}
	}
	return figures
}

func (p *problem) facts(place int) []page.Fact {
	r := p.reference
	optimum := formatted("%.12g; ", p.optimum.value) + "the reference ended as " + string(r.Status)
	if r.Bounded {
		optimum += fmt.Sprintf(", with a proven gap of at most %.1e", r.Gap)
	}
	facts := []page.Fact{{Name: "optimum", Value: optimum}, {Name: "seeds", Value: fmt.Sprint(p.methods[0].seeds())}}
	if r.Outputs > 0 {
		facts = append(facts, page.Fact{Name: "size", Value: fmt.Sprintf("%d rows; %d × %d weights", r.Rows, r.Features, r.Outputs)})
	}
	if r.Graph != nil {
		facts = append(facts, page.Fact{Name: "graph", Value: fmt.Sprintf("%d estimated edges, in %s", len(r.Graph), graphFile(place))})
	}
	return facts
}

// parameters gives what each method ran with on its first seed, whether given, tuned or its own choice.
func (p *plan) parameters() page.Table {
	table := page.Table{Header: []string{"problem", "solver", "set-up", "rho", "sigma", "tuned", "trials"}}
	for _, m := range methodsOf(p.problems) {
		table.Rows = append(table.Rows, page.Row{Cells: []string{
			m.problem.title(), m.label(false), m.runs[0].Detail, number(parameterOf(m.options, "rho")), number(parameterOf(m.options, "sigma")),
			m.tuned(), fmt.Sprint(len(m.stages[0].trials) + len(m.stages[1].trials)),
		}})
	}
	return table
}
