package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

func (s *sniffer) text(r record) []byte { return bytes.TrimSpace(s.head[r.start:r.end]) }

// looksLikeData reports whether a record has numbers about where the rows below have.
func (s *sniffer) looksLikeData(r record) bool {
	first := slices.Index(s.numbers, true)
	if r.hashed && r.kinds[0] == word && s.Filler(s.head, r.start, s.width) > r.start || first >= 0 && r.kind(first) == word {
		return false
	}
	values, columns := 0, 0
	for j, isNumber := range s.numbers {
		if isNumber {
			columns++
			if k := r.kind(j); k == numeric || k == missing {
				values++
			}
		}
	}
	return 2*values >= columns && r.width >= s.width && (columns > 0 || r.filled() > 1 || s.width == 1)
}

// skipTitles returns the first record that is neither a title nor a comment.
func (s *sniffer) skipTitles() int {
	data := slices.IndexFunc(s.records, s.looksLikeData)
	if data < 0 {
		data = len(s.records) - 1
	}
	top := 0
	for top < data && s.isTitle(top, data) {
		top++
	}
	if titles := slices.DeleteFunc(slices.Clone(s.records[:top]), func(r record) bool { return r.hashed }); len(titles) > 0 {
		first := titles[0]
		s.note("what is above line %d is taken for a title, and skipped: %.40q", s.records[top].line, s.text(first))
	}
	return top
}

// isTitle judges record i, which lies above the first row of data.
func (s *sniffer) isTitle(i, data int) bool {
	r := s.records[i]
	if r.hashed {
		return i+1 < data || s.hashedHeader(r) == nil && s.Filler(s.head, r.start, s.width) > r.start
	}
	if s.hints.Skipped {
		return false
	}
	apart := false
	for _, below := range s.records[i+1 : data] {
		apart = apart || below.afterBlank
		if !below.hashed && below.counts[word] > below.counts[numeric] && s.hasWordAboveNumbers(below) && len(below.cells) >= s.width-1 && (apart ||
			below.filled() > r.filled() && !s.hasKnownName(r) || r.filled() > s.width && len(below.cells) == s.width ||
			s.hasKnownName(below) && !s.hasKnownName(r)) {
			return true
		}
	}
	// With no header below, only a lone cell of text is a title: anything more may be a faulty header.
	columns := s.records[data].filled()
	if r.filled() > 1 || r.counts[word] == 0 || columns == 1 || len(r.cells) > 1 && s.records[data].kind(0) != empty {
		return false
	}
	fromR := s.width == 2 && r.quoted && s.records[data].quoted
	return !fromR && (r.width < s.width || s.numbers[min(len(r.cells), s.width)-1] || !slices.Contains(s.numbers, true))
}

// hasWordAboveNumbers tells a row of names from one of levels and gaps.
func (s *sniffer) hasWordAboveNumbers(r record) bool {
	for j, isNumber := range s.numbers {
		if isNumber && r.kind(j) == word {
			return true
		}
	}
	return false
}

// hashedHeader returns the names in a header that starts with #, as NumPy writes one, or nil.
func (s *sniffer) hashedHeader(r record) [][]byte {
	names := readRecord(s.Dialect, s.head, r.start+1)
	if !names.wordy() || len(names.cells) != s.width || s.width == 1 {
		return nil
	}
	return names.cells
}

func (s *sniffer) isKnownName(r record, j int) bool {
	return r.kinds[j] == word && s.hints.Names[strings.ToLower(string(r.cells[j]))]
}

func (s *sniffer) hasKnownName(r record) bool {
	for j := range r.cells {
		if s.isKnownName(r, j) {
			return true
		}
	}
	return false
}

// findHeader returns the cells of record top if they name the columns, or nil if they are data.
func (s *sniffer) findHeader(top int) ([][]byte, error) {
	r := s.records[top]
	if s.hints.Header != nil && !*s.hints.Header {
		return nil, nil
	}
	if r.hashed && s.hashedHeader(r) != nil {
		return s.hashedHeader(r), nil
	}
	isHeader, sure := true, true
	switch {
	case s.hints.Header != nil:
	case s.looksLikeData(r):
		isHeader, sure = s.judgeNumbers(r, s.records[top+1:])
	case r.counts[word] == 0:
		isHeader = false // a row with gaps, or a short one that is refused when it is read
	case !s.hasWordAboveNumbers(r) && r.width >= s.width && !s.hasKnownName(r) && (r.kinds[0] != empty || recurring(r, s.records[top+1:]) > 0):
		isHeader, sure = false, recurring(r, s.records[top+1:]) > 0 // a row of levels and gaps
	default:
		sure = r.counts[word] > r.counts[numeric] || s.hasKnownName(r) || r.kinds[0] == empty
	}
	if !sure {
		edit := "start the file with a row of names that are not numbers"
		if s.hints.Features != nil {
			edit = "set data.header=true if it is a header, or else put the training file's above it"
		}
		return nil, fault.Input("%s:%d: cannot tell whether %.60q is a header or data; %s", s.file, r.line, s.text(r),
			s.Advice(fmt.Sprintf("data.header to true or false, or data.skip=%d if it is a title", r.line), edit))
	}
	if !isHeader {
		return nil, nil
	}
	// Columns at the end may have values and no name.
	return append(r.cells, make([][]byte, max(0, min(r.width, s.width)-len(r.cells)))...), nil
}

// looseHeader looks above a table without a header for a line that names its columns all the same,
// with another separator or among other comments, as numpy.savetxt writes whatever it is given.
func (s *sniffer) looseHeader(top int) ([][]byte, error) {
	for i, r := range slices.Backward(s.records[:top]) {
		line := append(bytes.Clone(bytes.TrimLeft(s.text(r), "# ")), '\n')
		for _, delimiter := range []stream.Delimiter(delimiters) {
			names := readRecord(Dialect{Delimiter: delimiter}, line, 0)
			// A comment of a few words is a header only if one of them is a name to expect.
			if names.wordy() && len(names.cells) == s.width && s.width > 1 && (s.hasKnownName(names) || r.hashed && i == top-1 && delimiter != ' ') {
				s.note("line %d is taken for the header", r.line)
				return names.cells, nil
			}
		}
		words := bytes.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(delimiters+"\n", c) })
		if s.hints.Header == nil && s.width > 1 && len(words) >= s.width && s.hints.Names[strings.ToLower(string(words[0]))] {
			return nil, fault.Input("%s:%d: %.60q may be a header, but not of %d columns; correct it, or if it is a comment, %s",
				s.file, r.line, s.text(r), s.width, s.Advice("data.header=false", "remove it"))
		}
	}
	return nil, nil
}
