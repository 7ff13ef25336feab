package format

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

// Hints are the user's settings. What is left at zero is told from the text.
type Hints struct {
	Delimiter stream.Delimiter
	Mark      byte
	Header    *bool
	// Names are column names to expect, in lower case.
	Names map[string]bool
	// Features are the names in the training file's header, which may be numbers.
	Features []string
	// Labels says that the file holds only targets.
	Labels bool
	// Skipped says that the user has said where the table starts.
	Skipped bool
	// Secondary says that the keys for a file's header and lines are not this file's to set.
	Secondary bool
}

// Use says what a column of the file holds.
type Use uint8

// The uses of a column.
const (
	Data     Use = iota
	RowNames     // as R and pandas write them
	Blank        // a margin of the sheet, which must stay empty
)

// Layout is how a table lies in its file.
type Layout struct {
	Dialect
	Uses []Use
	// Names has one for each of Uses, or is nil without a header.
	Names []string
	// Text says for each of Uses that its first rows have no more numbers than words.
	Text []bool
	// Undecoded says that some names are not UTF-8, and have their bytes spelt out.
	Undecoded bool
	// Start is the offset of the first row of data.
	Start int
	Notes []string

	secondary bool
}

// Advice gives a setting, or else an edit where the setting would change how the training file is read.
func (l Layout) Advice(setting, edit string) string {
	if l.secondary {
		return edit
	}
	return "set " + setting
}

type sniffer struct {
	Layout
	hints   Hints
	file    string
	head    []byte
	records []record
	// width is that of a usual row, and numbers says which of its columns hold numbers.
	width   int
	numbers []bool
}

// Sniff finds the layout from a file's first lines, which start at the given line number. It refuses
// to guess where a wrong guess would pass unnoticed.
func Sniff(file string, head []byte, line int, hints Hints) (Layout, error) {
	s := &sniffer{hints: hints, file: file, head: head}
	s.secondary = hints.Secondary
	if err := checkWidth(file, head, line); err != nil {
		return s.Layout, err
	}
	if s.Delimiter = hints.Delimiter; s.Delimiter == 0 {
		s.Delimiter, s.records = chooseDelimiter(head, line, hints.Labels)
		if s.Delimiter == ',' && hints.Mark != 0 && s.areNumbers(rowsOfNumbers(s.records), Dialect{Mark: hints.Mark, Grouped: true}) {
			s.Delimiter = oneColumn
			s.records = readSample(s.Dialect, head, line)
		}
	} else {
		s.records = readSample(s.Dialect, head, line)
	}
	if len(s.records) == 0 {
		return s.Layout, fault.Input("%s has no rows of data", file)
	}
	s.measure()
	top := s.skipTitles()
	header, rows, err := s.divide(top)
	if err != nil {
		return s.Layout, err
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return s.Filler(head, r.start, s.width) > r.start })
	s.assignUses(header, rows)
	s.findText(rows)
	return s.Layout, s.chooseMark(rows)
}

// divide gives the header, which may be nil, and the rows of the table that starts at record top.
func (s *sniffer) divide(top int) (header [][]byte, rows []record, err error) {
	rows = s.records[top:]
	s.Start = rows[0].start
	if first := rows[0]; !first.hashed && first.counts[numeric] > 0 && !s.hasWordAboveNumbers(first) && !s.hasKnownName(first) && (s.hints.Header == nil || *s.hints.Header) {
		if header, err = s.looseHeader(top); header != nil || err != nil {
			return header, rows, err
		}
	}
	switch header, err = s.findHeader(top); {
	case err != nil:
		return nil, nil, err
	case header == nil:
		return nil, rows, s.checkPairs(top)
	}
	s.Start = rows[0].end
	return s.withoutPunctuation(header), rows[1:], nil
}

// withoutPunctuation reads a header such as "y, a, b" above cells that spaces or tabs separate.
func (s *sniffer) withoutPunctuation(header [][]byte) [][]byte {
	inner := header[:max(0, len(header)-1)]
	for _, mark := range []byte(",;") {
		if !slices.ContainsFunc(inner, func(name []byte) bool { return !bytes.HasSuffix(name, []byte{mark}) }) {
			for j, name := range inner {
				inner[j] = name[:len(name)-1]
			}
		}
	}
	return header
}

const maxColumns = 1 << 22

func checkWidth(file string, head []byte, line int) error {
	if len(head) <= maxColumns {
		return nil
	}
	for text := range bytes.Lines(head) {
		for _, delimiter := range []byte(delimiters) {
			if n := bytes.Count(text, []byte{delimiter}); n >= maxColumns {
				return fault.Input("%s:%d: %d cells; the limit for a table in text is %d", file, line, n+1, maxColumns)
			}
		}
		line++
	}
	return nil
}

func (s *sniffer) measure() {
	rows := rowsOfNumbers(s.records)
	s.width = usual(rows, func(r record) int { return len(r.cells) })
	s.numbers = make([]bool, s.width)
	for j := range s.numbers {
		counts := countKinds(rows[len(rows)/2:], j)
		s.numbers[j] = counts[numeric] > 0 && counts[numeric] >= counts[word]
	}
}

func (s *sniffer) note(format string, args ...any) {
	s.Notes = append(s.Notes, s.file+": "+fmt.Sprintf(format, args...))
}
