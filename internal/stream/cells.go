package stream

import (
	"bytes"
	"strings"
)

// Delimiter cuts lines into cells. A space stands for any run of spaces and tabs.
type Delimiter byte

// Cell reads the cell at text[i], without its quotes and padding, and returns where the next one
// starts. The text ends in a line feed.
func (d Delimiter) Cell(text []byte, i int) (cell []byte, next int, last bool) {
	i = d.skipPadding(text, i)
	if text[i] == '"' {
		if closing, end := d.quoted(text, i); end > 0 {
			if cell = text[i+1 : closing]; bytes.IndexByte(cell, '"') >= 0 {
				written := `""`
				if _, escaped := d.escaped(text, i); escaped > 0 {
					written = `\"`
				}
				cell = bytes.ReplaceAll(cell, []byte(written), []byte(`"`))
			}
			next, last = d.after(text, end)
			return bytes.TrimSpace(cell), next, last
		}
	}
	end := i
	for !d.ends(text[end]) {
		end++
	}
	next, last = d.after(text, end)
	return bytes.TrimSpace(text[i:end]), next, last
}

func (d Delimiter) ends(c byte) bool {
	return c == byte(d) || c == '\n' || c == '\t' && d == ' '
}

func (d Delimiter) skipPadding(text []byte, i int) int {
	for text[i] == ' ' || text[i] == '\r' || text[i] == '\t' && d != '\t' {
		i++
	}
	return i
}

// after steps over the delimiter or line feed at text[end].
func (d Delimiter) after(text []byte, end int) (next int, last bool) {
	if d == ' ' {
		if end = d.skipPadding(text, end); text[end] != '\n' {
			return end, false
		}
	}
	return end + 1, text[end] == '\n'
}

// quoted finds the quote that closes text[open], and the delimiter after it. That end is 0 where
// other text follows, so that the quotes are part of the cell, and -1 where none closes it.
func (d Delimiter) quoted(text []byte, open int) (closing, end int) {
	for closing = open + 1; ; closing += 2 {
		n := bytes.IndexByte(text[closing:], '"')
		if n < 0 {
			return 0, -1
		}
		if closing += n; text[closing-1] == '\\' {
			if closing, end := d.escaped(text, open); end > 0 {
				return closing, end
			}
		}
		if text[closing+1] != '"' {
			return closing, d.endAfter(text, closing)
		}
	}
}

// endAfter finds the delimiter that follows a closing quote, or gives 0.
func (d Delimiter) endAfter(text []byte, closing int) int {
	for _, end := range [...]int{closing + 1, d.skipPadding(text, closing+1)} {
		if d.ends(text[end]) {
			return end
		}
	}
	return 0
}

// escaped is quoted for a cell on one line whose own quotes follow a backslash, as R's write.table has
// them. The end is 0 where that reading fails, as it does for "C:\data\" before another cell.
func (d Delimiter) escaped(text []byte, open int) (closing, end int) {
	for closing = open + 1; text[closing] != '"' || text[closing-1] == '\\'; closing++ {
		if text[closing] == '\n' {
			return 0, 0
		}
	}
	if d.ends(text[closing-1]) {
		return 0, 0
	}
	return closing, d.endAfter(text, closing)
}

// Cut returns the length of the whole rows of text. A line feed within quotes ends no row.
func (d Delimiter) Cut(text []byte) int {
	text = text[:LastLineEnd(text)]
	rowStart := 0
	for i := 0; ; {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return len(text)
		}
		if feed := bytes.LastIndexByte(text[i:i+n], '\n'); feed >= 0 {
			rowStart = i + feed + 1
		}
		open := i + n
		i = open + 1
		before := bytes.TrimRight(text[rowStart:open], " ")
		if open > rowStart && !d.ends(text[open-1]) && len(before) > 0 && !d.ends(before[len(before)-1]) {
			continue
		}
		switch _, end := d.quoted(text, open); {
		case end < 0:
			return rowStart
		case end > 0:
			i = end
		}
	}
}

// Row reads the row at text[i], and returns where the next one starts.
func (d Delimiter) Row(text []byte, i int) (cells [][]byte, next int) {
	line, _, _ := bytes.Cut(text[i:], []byte{'\n'})
	if d != ' ' { // runs of spaces would count for far more cells than there are
		cells = make([][]byte, 0, bytes.Count(line, []byte{byte(d)})+1)
	}
	for last := false; !last; {
		var cell []byte
		cell, i, last = d.Cell(text, i)
		cells = append(cells, cell)
	}
	return cells, i
}

// Filler returns where the line at text[i] ends if it is blank or a comment, and otherwise i.
func (d Delimiter) Filler(text []byte, i, width int) int {
	end := i
	// In a table of one column, a pair of quotes is how a missing value is written.
	for c := text[end]; c == byte(d) || c == ' ' || c == '\t' || c == '\r' || c == '"' && width > 1; c = text[end] {
		end++
	}
	if text[end] == '\n' {
		return end + 1
	}
	if text[i] != '#' {
		return i
	}
	line := text[i : i+bytes.IndexByte(text[i:], '\n')+1]
	// A row may start with a cell such as #N/A or #12.
	if cells, _ := d.Row(line, 0); strings.IndexByte(" #\r\n", line[1]) >= 0 || width > 1 && len(cells) < width {
		return i + len(line)
	}
	return i
}
