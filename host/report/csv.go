package report

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CSV writes a table in which no text can become a spreadsheet's formula. Its bytes are those of
// encoding/csv, which would need a string for every number, and search each for quotes.
type CSV struct {
	out      *bufio.Writer
	row      []byte // a comma follows every cell
	repeated int    // the bytes that start every row
}

// NewCSV starts a table with its header, if it has one.
func NewCSV(out io.Writer, header ...string) *CSV {
	c := &CSV{out: bufio.NewWriter(out)}
	if header != nil {
		c.Text(header...)
		c.EndRow()
	}
	return c
}

// Text adds cells to the row.
func (c *CSV) Text(cells ...string) {
	for _, cell := range cells {
		if cell = inert(cell); needsQuotes(cell) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		c.row = append(append(c.row, cell...), ',')
	}
}

func needsQuotes(cell string) bool {
	for _, c := range []byte(cell) {
		if c == ',' || c == '"' || c == '\r' || c == '\n' {
			return true
		}
	}
	first, _ := utf8.DecodeRuneInString(cell)
	return unicode.IsSpace(first) || cell == `\.` // which ends the data for PostgreSQL
}

// Number adds cells that read back to the same bits. One that is not finite is left empty,
// unless it is alone in its row.
func (c *CSV) Number(cells ...float64) {
	for _, x := range cells {
		c.row = append(appendExact(c.row, x), ',')
	}
}

// Repeat puts these numbers before the other cells of every row from now on, in place of any
// repeated so far.
func (c *CSV) Repeat(cells ...float64) {
	c.row = c.row[:0]
	c.Number(cells...)
	c.repeated = len(c.row)
}

// EndRow writes the row. Close reports any error.
func (c *CSV) EndRow() {
	if len(c.row) <= 1 {
		c.row = append(c.row[:0], "NaN,"...) // readers skip a blank line, which would shift every later row
	}
	c.row[len(c.row)-1] = '\n'
	_, _ = c.out.Write(c.row)
	c.row = c.row[:c.repeated]
}

// Close finishes the table.
func (c *CSV) Close() error { return c.out.Flush() }

func appendExact(text []byte, x float64) []byte {
	switch {
	case !isFinite(x):
		return text
	case -1e15 < x && x < 1e15 && x == float64(int64(x)):
		return strconv.AppendInt(text, int64(x), 10)
	}
	return strconv.AppendFloat(text, x, 'g', -1, 64)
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
