package compare

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/page"
	"github.com/admmhost/admmhost/host/report"
)

// column is one of a problem's table. It is left out where all its cells are empty.
type column struct {
	header string
	cell   func(Method) string
}

func columnsFor(target float64) []column {
	return []column{
		{"solver", func(m Method) string { return m.Name }},
		{"status", func(m Method) string { return m.Status }},
		{"passes to " + number(target), func(m Method) string { return cost(m.PassesToTarget, m.Passes) }},
		{"seconds to it", func(m Method) string { return cost(m.SecondsToTarget, m.Seconds) }},
		{"last gap", func(m Method) string { return formatted("%.1e", float64(m.Gap)) }},
		{"violation", func(m Method) string { return formatted("%.1e", nonzero(float64(m.Violation))) }},
		{"test loss", func(m Method) string { return formatted("%.5g", float64(m.TestLoss)) }},
		{"test error", func(m Method) string { return formatted("%.2f%%", 100*float64(m.TestError)) }},
		{"nonzeros", func(m Method) string { return formatted("%.0f", float64(m.Nonzeros)) }},
		{"rank", func(m Method) string { return formatted("%.0f", float64(m.Rank)) }},
		{"memory", func(m Method) string {
			if m.Memory == 0 {
				return ""
			}
			return bytesText(float64(m.Memory))
		}},
		{"tuned", func(m Method) string { return m.Tuned }},
	}
}

func nonzero(x float64) float64 {
	if x == 0 {
		return math.NaN()
	}
	return x
}

// cost gives all that was spent as a lower bound, where the target was not reached.
func cost(needed, spent report.Float) string {
	switch {
	case !math.IsInf(float64(needed), 1):
		return rounded(float64(needed))
	case math.IsNaN(float64(spent)):
		return "never"
	}
	return ">" + rounded(float64(spent))
}

// table is the same for a terminal and for a page.
func (p Problem) table(target float64) page.Table {
	columns := slices.DeleteFunc(columnsFor(target), func(c column) bool {
		return !slices.ContainsFunc(p.Methods, func(m Method) bool { return c.cell(m) != "" })
	})
	table := page.Table{Caption: p.Name + formatted(": optimum %.10g", float64(p.Optimum))}
	for _, c := range columns {
		table.Header = append(table.Header, c.header)
	}
	for _, m := range p.Methods {
		row := page.Row{Bad: m.broke}
		for _, c := range columns {
			row.Cells = append(row.Cells, c.cell(m))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// remarks are the problem's notes, after the reasons for its failures.
func (p Problem) remarks() []string {
	var reasons, remarks []string
	names := map[string][]string{}
	for _, m := range p.Methods {
		if names[m.Error] = append(names[m.Error], m.Name); m.Error != "" && len(names[m.Error]) == 1 {
			reasons = append(reasons, m.Error)
		}
	}
	for _, reason := range reasons {
		remarks = append(remarks, strings.Join(names[reason], ", ")+" failed: "+reason)
	}
	return append(remarks, p.Notes...)
}

// WriteText writes the summary for a person.
func (s *Summary) WriteText(out io.Writer) error {
	var rows [][]string
	for _, p := range s.Problems {
		table := p.table(s.Target)
		rows = append(rows, []string{table.Caption}, table.Header)
		for _, row := range table.Rows {
			rows = append(rows, row.Cells)
		}
		for _, remark := range p.remarks() {
			rows = append(rows, []string{"note: " + remark})
		}
		rows = append(rows, nil)
	}
	rows = append(rows, []string{"status", string(s.Status)}, []string{"runs", s.runs()})
	for _, note := range s.Notes {
		rows = append(rows, []string{"note", note})
	}
	if s.Out != "" {
		rows = append(rows, []string{"saved in", s.Out})
	}
	return report.Rows(out, rows)
}

func (s *Summary) runs() string {
	return fmt.Sprintf("%d, counting reference solves and tuning trials; %d were reused from an earlier comparison", s.Runs, s.Reused)
}
