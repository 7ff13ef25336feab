package format

import (
	"bytes"
	"slices"
	"strconv"
)

// judgeNumbers tells a header from data where the first row has numbers in the numeric columns.
func (s *sniffer) judgeNumbers(r record, below []record) (isHeader, sure bool) {
	if r.wordy() && s.width > 1 && !slices.Contains(s.numbers, true) {
		return s.judgeWords(r, below)
	}
	for j := range min(len(r.cells), s.width) {
		// A name such as y may also be a label, but then it comes again.
		again := func(b record) bool { return j < len(b.cells) && bytes.Equal(b.cells[j], r.cells[j]) }
		if s.isKnownName(r, j) && !slices.ContainsFunc(below, again) {
			return true, s.numbers[j] || s.width == 1 || len(r.cells[j]) > 1
		}
	}
	if len(below) == 0 {
		return false, true
	}
	start, step, length := s.progression(r)
	_, _, next := s.progression(below[0])
	switch {
	case r.quoted && !bytes.Contains(s.head[below[0].start:below[len(below)-1].end], []byte{'"'}) && !bytes.Contains(r.cells[0], []byte{','}):
		return true, true
	case r.kinds[0] == empty && below[0].kind(0) != empty && start == 0 && step == 1:
		return true, true // pandas: an index, and columns without names
	case s.hints.Features != nil && s.countFeatureNames(r) == len(s.hints.Features):
		// A few names, or ones that are also values further down, may be a row of data.
		return true, len(s.hints.Features) > 2 && !slices.ContainsFunc(below, func(b record) bool { return s.countFeatureNames(b) > 0 })
	}
	counts := length >= 4 || length == 3 && start == 0 && step == 1
	return false, (!counts || next == length) && !s.mayBeColumnNumbers(r, below)
}

// countFeatureNames counts the training file's names that are among a record's cells.
func (s *sniffer) countFeatureNames(r record) int {
	cells := make(map[string]bool, len(r.cells))
	for _, cell := range r.cells {
		cells[string(cell)] = true
	}
	return len(slices.DeleteFunc(slices.Clone(s.hints.Features), func(name string) bool { return !cells[name] }))
}

// progression describes a record's numbers if they rise evenly, as years or column numbers do.
func (s *sniffer) progression(r record) (start, step float64, length int) {
	step = 1
	for _, cell := range r.cells {
		v, ok := Dialect{Mark: '.'}.Number(cell)
		switch {
		case !ok:
			continue
		case length == 0:
			start = v
		case length == 1:
			step = v - start
		}
		if step <= 0 || v != start+float64(float64(length)*step) { // not fused, so that every processor reads a file alike
			return 0, 0, 0
		}
		length++
	}
	return start, step, length
}

// judgeWords tells a header from data in a table without numbers: a level comes again, and a name does not.
func (s *sniffer) judgeWords(r record, below []record) (isHeader, sure bool) {
	again := recurring(r, below)
	if again == 0 {
		// That means little unless the other rows' words do come again.
		for i, b := range below {
			if 2*recurring(b, below[i+1:]) >= b.counts[word] {
				return true, true
			}
		}
		return true, s.hasKnownName(r) || len(below) == 0
	}
	return false, 2*again > r.counts[word] && !s.hasKnownName(r)
}

// recurring counts a record's words that come again below them.
func recurring(r record, below []record) (count int) {
	for j, cell := range r.cells {
		if r.kinds[j] == word && slices.ContainsFunc(below, func(b record) bool { return j < len(b.cells) && bytes.Equal(b.cells[j], cell) }) {
			count++
		}
	}
	return count
}

// countsFromZero gives the greatest of a record's numbers if they count from 0, once or several times,
// as pandas names the columns of frames that it has joined. Otherwise it gives -1.
func countsFromZero(r record) int {
	greatest, next := -1, 0
	for j, cell := range r.cells {
		switch {
		case r.kinds[j] != numeric:
			continue
		case string(cell) == "0":
			next = 0
		case string(cell) != strconv.Itoa(next):
			return -1
		}
		greatest, next = max(greatest, next), next+1
	}
	return greatest
}

// mayBeColumnNumbers reports whether a first row counts from 0 and is unlike the rows below it.
func (s *sniffer) mayBeColumnNumbers(r record, below []record) bool {
	const enoughRows = 4
	greatest := countsFromZero(r)
	switch {
	case greatest < 0 || greatest == 0 && r.counts[numeric] > 2 || len(below) < enoughRows:
		return false
	case r.counts[word] > 0 && recurring(r, below) == 0:
		return true
	case greatest >= 2 && !slices.ContainsFunc(below, func(b record) bool { return countsFromZero(b) >= 0 }):
		return true
	}
	for j := range r.cells { // pandas writes every float with a decimal mark, even 0.0
		if r.kinds[j] == numeric && countKinds(below, j)[empty] < len(below) && !slices.ContainsFunc(below, func(b record) bool {
			return b.kind(j) == numeric && countDigits(bytes.TrimPrefix(b.cells[j], []byte("-"))) >= len(bytes.TrimPrefix(b.cells[j], []byte("-")))
		}) {
			return true
		}
	}
	return false
}
