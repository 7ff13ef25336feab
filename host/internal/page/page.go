// Package page writes a report as one HTML file that needs no other, runs no script and fetches
// nothing. Any text in a Page stays text.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/figure"
	"github.com/admmhost/admmhost/host/internal/outdir"
)

const fileName = "report.html"

//go:embed page.html
var layout string

// Page is a report.
type Page struct {
	Title    string
	Sections []Section
}

// Section shows those of its parts that are set, in this order.
type Section struct {
	Heading    string
	Paragraphs []string
	Facts      []Fact
	Figures    []figure.Figure
	Tables     []Table
	// Code is shown as it is typed.
	Code string
}

// Fact is a named value.
type Fact struct{ Name, Value string }

// Table is rows of text under a header.
type Table struct {
	Caption string
	Header  []string
	Rows    []Row
}

// Row is one row of a table.
type Row struct {
	Cells []string
	// Good and Bad tint the row. Its cells must say why.
	Good, Bad bool
}

// FileNames lists the files of a page with figures of these names, for outdir.Open.
func FileNames(figures ...string) []string {
	names := []string{fileName}
	for _, name := range figures {
		names = append(names, figure.FileNames(name)...)
	}
	return names
}

// Styled applies the config's figure settings. The figure of the given name is the main one.
func (p Page) Styled(cfg config.Config, main string) Page {
	for _, section := range p.Sections {
		for i, f := range section.Figures {
			section.Figures[i] = f.Styled(cfg.StyleOf(f.Name, f.Name == main))
		}
	}
	return p
}

// Files gives report.html, and each of its figures as SVG, PNG and PDF.
func (p Page) Files() []outdir.File {
	files := []outdir.File{{Name: fileName, Write: p.write}}
	for _, section := range p.Sections {
		for _, f := range section.Figures {
			files = append(files, f.Files()...)
		}
	}
	return files
}

func (p Page) write(out io.Writer) error {
	parsed, err := template.New(fileName).Funcs(template.FuncMap{"svg": inline}).Parse(layout)
	if err != nil {
		return err
	}
	return parsed.Execute(out, p)
}

// inline trusts the figure's markup, in which every label is already escaped.
func inline(f figure.Figure) (template.HTML, error) {
	var svg strings.Builder
	err := f.WriteSVG(&svg)
	return template.HTML(svg.String()), err
}
