package format

import (
	"bytes"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/stream"
)

// The sample is this many rows, or fewer wide ones.
const (
	sampleRows    = 100
	sampleBytes   = 16 << 10
	sampleMinRows = 6
)

// delimiters are tried in this order; the earlier wins a tie.
const delimiters = "\t;|, "

// oneColumn is the delimiter of a table that has none: a character that no number holds.
const oneColumn = ';'

type kind uint8

const (
	empty kind = iota
	missing
	numeric
	word
)

// record is a line of the sample that is not blank.
type record struct {
	cells  [][]byte // without the empty ones at the end
	kinds  []kind
	counts [word + 1]int
	// width counts the empty cells at the end too.
	width            int
	start, end, line int
	hashed, quoted   bool // by its first character
	afterBlank       bool
}

func (r record) filled() int { return len(r.cells) - r.counts[empty] }

func (r record) wordy() bool { return r.counts[numeric] == 0 && r.counts[word] > 0 }

func (r record) kind(column int) kind {
	if column < len(r.kinds) {
		return r.kinds[column]
	}
	return empty
}

func readRecord(d Dialect, text []byte, start int) record {
	r := record{start: start, hashed: text[start] == '#', quoted: text[start] == '"'}
	r.cells, r.end = d.Row(text, start)
	r.width = len(r.cells)
	for len(r.cells) > 0 && len(r.cells[len(r.cells)-1]) == 0 {
		r.cells = r.cells[:len(r.cells)-1]
	}
	r.kinds = make([]kind, len(r.cells))
	for j, cell := range r.cells {
		r.kinds[j] = kindOf(cell)
		r.counts[r.kinds[j]]++
	}
	return r
}

func kindOf(cell []byte) kind {
	if len(cell) == 0 {
		return empty
	}
	if IsNumber(cell) {
		return numeric
	}
	if _, ok := Truth(cell); ok {
		return numeric
	}
	if IsMissing(cell) || IsInfinite(cell) {
		return missing
	}
	return word
}

func readSample(d Dialect, head []byte, line int) []record {
	var records []record
	rows, size, blank := 0, 0, false
	for at := 0; at < len(head) && rows < sampleRows && (size < sampleBytes || rows < sampleMinRows); {
		r := readRecord(d, head, at)
		r.line, r.afterBlank = line, blank
		line += bytes.Count(head[at:r.end], []byte{'\n'})
		if !r.hashed && len(r.cells) > 0 {
			rows, size = rows+1, size+r.end-at
		}
		if at, blank = r.end, len(r.cells) == 0; !blank {
			records = append(records, r)
		}
	}
	return records
}

// rowsOfNumbers returns the records that are likeliest to be data.
func rowsOfNumbers(records []record) []record {
	for _, unfit := range []func(record) bool{
		func(r record) bool { return r.hashed || r.counts[numeric] <= r.counts[word] },
		func(r record) bool { return r.hashed || r.counts[numeric] == 0 },
		func(r record) bool { return r.hashed },
	} {
		if rows := slices.DeleteFunc(slices.Clone(records), unfit); len(rows) > 0 && 4*len(rows) >= len(records) {
			return rows
		}
	}
	return records
}

// usual returns the commonest size, or the greater of two that are as common.
func usual(records []record, size func(record) int) int {
	counts, best := map[int]int{}, 0
	for _, r := range records {
		n := size(r)
		counts[n]++
		if counts[n] > counts[best] || counts[n] == counts[best] && n > best {
			best = n
		}
	}
	return best
}

// cleanCells counts a record's cells that are numbers, and as nearly one each those that are text
// but do not look like several cells under another delimiter.
func (r record) cleanCells(d stream.Delimiter) float64 {
	const textWorth = 0.9
	clean := float64(r.counts[numeric]) + textWorth*float64(r.counts[missing])
	for j, cell := range r.cells {
		if r.kinds[j] != word || bytes.ContainsFunc(cell, func(c rune) bool { return c != rune(d) && strings.ContainsRune("\t;|,\"", c) }) {
			continue
		}
		if fields := bytes.Fields(cell); len(fields) < 2 || !IsNumber(fields[0]) || !IsNumber(fields[len(fields)-1]) {
			clean += textWorth
		}
	}
	return clean
}

// chooseDelimiter takes the one that cuts the most lines into equally many clean cells.
func chooseDelimiter(head []byte, line int, labels bool) (stream.Delimiter, []record) {
	var (
		best      stream.Delimiter
		sample    []record
		bestScore = -1.0
		bestFits  int
	)
	for _, delimiter := range []stream.Delimiter(delimiters) {
		if bytes.IndexByte(head, byte(delimiter)) < 0 {
			continue
		}
		records := readSample(Dialect{Delimiter: delimiter}, head, line)
		width := usual(rowsOfNumbers(records), func(r record) int { return r.width })
		score, numbers, quoted, fits := 0.0, 0.0, false, 0
		for _, r := range records {
			if r.width == width && !r.hashed {
				fits++
				cells := float64(r.filled() * len(records))
				score, numbers, quoted = score+r.cleanCells(delimiter)/cells, numbers+float64(r.counts[numeric])/cells, r.quoted
			}
		}
		// Spaces are also found within titles and labels.
		weak := delimiter == ' ' && (numbers == 0 && !quoted || labels && numbers <= 0.5 || 2*countWidth(records, 1) > len(records))
		if delimiter == ' ' && sample != nil && bestFits >= fits && numbers < 0.5 {
			continue // the spaces are within cells, as in 2024-01-31 12:00
		}
		if width > 1 && score > bestScore+1e-9 && !weak {
			bestFits = fits
			best, sample, bestScore = delimiter, records, score
		}
	}
	if sample == nil {
		return oneColumn, readSample(Dialect{Delimiter: oneColumn}, head, line)
	}
	return best, sample
}

func countWidth(records []record, width int) int {
	n := 0
	for _, r := range records {
		if r.width == width && r.counts[numeric] > 0 {
			n++
		}
	}
	return n
}
