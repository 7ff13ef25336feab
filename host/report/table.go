package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// table aligns columns for a terminal. Flush reports any error in writing.
type table struct{ *tabwriter.Writer }

func newTable(out io.Writer) table { return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)} }

// row blanks control characters, since a cell may be a name from a user's file.
func (t table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

// finish ends an account with its notes, and where it was saved.
func (t table) finish(notes []string, out string) error {
	for _, note := range notes {
		t.row("note", note)
	}
	if out != "" {
		t.row("saved in", out)
	}
	return t.Flush()
}

// Rows writes cells in aligned columns. A row of one cell, or of none, starts the columns afresh.
func Rows(out io.Writer, rows [][]string) error {
	t := newTable(out)
	for _, cells := range rows {
		t.row(cells...)
	}
	return t.Flush()
}
