package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// CSV writes a table in which no text can become a spreadsheet's formula.
type CSV struct {
	out *csv.Writer
	row []string
}

// NewCSV starts a table with its header.
func NewCSV(out io.Writer, header ...string) *CSV {
	c := &CSV{out: csv.NewWriter(out)}
	c.Text(header...)
	c.EndRow()
	return c
}

// Text adds cells to the row.
func (c *CSV) Text(cells ...string) {
	for _, cell := range cells {
		c.row = append(c.row, inert(cell))
	}
}

// Number adds cells that read back to the same bits. One that is not finite is left empty,
// unless it is alone in its row.
func (c *CSV) Number(cells ...float64) {
	for _, x := range cells {
		c.row = append(c.row, formatExact(x))
	}
}

// EndRow writes the row. Close reports any error.
func (c *CSV) EndRow() {
	if len(c.row) == 1 && c.row[0] == "" {
		c.row[0] = "NaN" // readers skip a blank line, which would shift every later row
	}
	_ = c.out.Write(c.row)
	c.row = c.row[:0]
}

// Close finishes the table.
func (c *CSV) Close() error {
	c.out.Flush()
	return c.out.Error()
}

func formatExact(x float64) string {
	switch {
	case !isFinite(x):
		return ""
	case -1e15 < x && x < 1e15 && x == float64(int64(x)):
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// inert puts an apostrophe before text that a spreadsheet would evaluate. A number, such as the
// label -1, stays as it is. Quotes do not hold a cell together in a spreadsheet that splits on
// semicolons or tabs, so what follows one of those, or a line end, is treated as a cell too.
func inert(text string) string {
	var safe strings.Builder
	if startsWithAny(strings.TrimLeft(text, " \n"), formulaSigns+"\t\r") && !isNumber(text) {
		safe.WriteByte('\'')
	}
	for {
		end := strings.IndexAny(text, ";\t\r\n") + 1
		if end == 0 {
			return safe.String() + text
		}
		safe.WriteString(text[:end])
		if text = text[end:]; startsWithAny(strings.TrimLeft(text, ` "`), formulaSigns) {
			safe.WriteByte('\'')
		}
	}
}

const formulaSigns = "=+-@"

func startsWithAny(text, signs string) bool {
	return text != "" && strings.ContainsAny(text[:1], signs)
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.Trim(text, "+-.0123456789eE") == ""
}
