package format

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func (s *sniffer) assignUses(header [][]byte, rows []record) {
	if header != nil && len(header) == s.width-1 && len(header[0]) > 0 && areRowNames(rows, 0, s.Delimiter == ',') {
		header = slices.Insert(header, 0, nil) // R's write.table gives the row names no heading
	}
	// A short header stands, so that the first row is refused for its length.
	width := s.width
	if header != nil {
		width = len(header)
	}
	s.Uses = make([]Use, width)
	for _, name := range header {
		s.Names = append(s.Names, s.spell(name))
	}
	if s.Undecoded {
		s.note("the header is not UTF-8, so some names have their bytes spelt out; data.encoding names the code page")
	}
	leading := true
	for j := range s.Uses {
		unnamed := header == nil || len(header[j]) == 0
		switch {
		case unnamed && len(rows) > 1 && !slices.ContainsFunc(rows, func(r record) bool { return r.kind(j) != empty }) && (leading || header != nil):
			s.Uses[j] = Blank
		case leading && header != nil && j+1 < width && (unnamed || isIndexName(s.Names[j])) && areRowNames(rows, j, false):
			s.Uses[j] = RowNames
			s.note("column %d holds row numbers or names, and is left out", j+1)
		default:
			if leading && header == nil && len(rows) > 5 && j+1 < width && rows[0].kind(j) == numeric && areRowNames(rows, j, true) {
				s.note("column %d looks like row numbers; data.ignore can leave it out", j+1)
			}
			leading = false
		}
	}
}

// spell keeps apart the names of a header in an unknown code page.
func (s *sniffer) spell(name []byte) string {
	if utf8.Valid(name) {
		return string(name)
	}
	s.Undecoded = true
	// Models of format 1 have replacement characters, which serve where they tell the names apart.
	if old := strings.ToValidUTF8(string(name), "\ufffd"); slices.Contains(s.hints.Features, old) && !slices.Contains(s.hints.Features, old+".1") {
		return old
	}
	var spelt strings.Builder
	for _, c := range name {
		if c < utf8.RuneSelf {
			spelt.WriteByte(c)
		} else {
			fmt.Fprintf(&spelt, "<%02x>", c)
		}
	}
	return spelt.String()
}

func (s *sniffer) findText(rows []record) {
	s.Text = make([]bool, len(s.Uses))
	for j := range s.Text {
		counts := countKinds(rows, j)
		s.Text[j] = counts[numeric] <= counts[word]
	}
}

func countKinds(rows []record, column int) (counts [word + 1]int) {
	for _, r := range rows {
		counts[r.kind(column)]++
	}
	return counts
}

// isIndexName knows the headings that pandas, readr and spreadsheets give to row numbers.
func isIndexName(name string) bool {
	return strings.HasPrefix(name, "Unnamed: 0") || slices.Contains([]string{"...1", "#", "rownames", "row.names"}, name)
}

// areRowNames reports whether a column holds distinct words or whole numbers. If strict, unquoted
// numbers must also count the rows.
func areRowNames(rows []record, column int, strict bool) bool {
	seen, first := map[string]bool{}, 1
	for i, r := range rows {
		if r.kind(column) == empty || seen[string(r.cells[column])] {
			return false
		}
		cell := r.cells[column]
		seen[string(cell)] = true
		if r.kind(column) != numeric || r.quoted && column == 0 && isRowNameOfR(cell) {
			continue
		}
		v, ok := Dialect{Mark: '.'}.Number(cell)
		if i == 0 && v == 0 {
			first = 0
		}
		if !ok || v < 0 || v != math.Trunc(v) || strict && v != float64(first+i) {
			return false
		}
	}
	return true
}

// isRowNameOfR knows a row's number, and the 7.1 that R makes of it when the row is drawn again.
func isRowNameOfR(cell []byte) bool {
	row, draw, _ := bytes.Cut(cell, []byte{'.'})
	return countDigits(row) == len(row) && countDigits(draw) == len(draw)
}
