package report

import "io"

// Rows writes cells in aligned columns. A row of one cell, or of none, starts the columns afresh.
func Rows(out io.Writer, rows [][]string) error {
	t := newTable(out)
	for _, cells := range rows {
		t.row(cells...)
	}
	return t.Flush()
}
