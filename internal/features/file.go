package features

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

// maxBytes limits a file after decompression. It is some 30 million lines.
const maxBytes = 512 << 20

// Entry is one line of a file, or one item of a list: some features, and their value as it was written.
type Entry struct {
	Span
	Name, Value string
	// Where is the file and line, for messages.
	Where string

	commaIsMark bool // since semicolons separate the cells
}

// The headings that are known, besides the value's own.
var (
	nameHeadings  = []string{"feature", "features", "column", "variable", "name", "term", "predictor", "covariate"}
	indexHeadings = []string{"", "#", "index", "unnamed: 0", "...1"}
)

// readFile reads lines of a name and a value. A header may say which columns those are: feature, and the
// given heading.
func readFile(path, heading string, names *Names) ([]Entry, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	r := reader{heading: heading, names: names, value: 1}
	r.delimiter = r.chooseDelimiter(text)
	var entries []Entry
	for line, cells := range rows(text, r.delimiter) {
		entry := Entry{Where: path + ":" + strconv.Itoa(line), commaIsMark: r.delimiter == ';'}
		if entries == nil && r.takeHeading(cells) {
			continue
		}
		if entry.Name, entry.Value, err = r.pick(cells); err == nil {
			entry.Span, err = names.Find(entry.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Where, err)
		}
		entries = append(entries, entry)
	}
	if entries == nil {
		return nil, fmt.Errorf("%s names no feature; it needs lines of feature,%s, and the features are %s", path, heading, fault.List(names.names))
	}
	return entries, nil
}

func readText(path string) ([]byte, error) {
	file, err := stream.Open(path, nil)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := file.Text(0)
	var all []byte
	for err == nil && len(all) <= maxBytes {
		var chunk stream.Chunk
		chunk, err = text.Next(nil, stream.LastLineEnd)
		all = append(all, chunk.Text...)
	}
	switch {
	case err == nil:
		return nil, fmt.Errorf("%s: the limit is %d MiB of text", path, maxBytes>>20)
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return all, nil
}

// rows gives each line's number and cells, without the empty ones at its end. It skips empty rows and comments.
func rows(text []byte, delimiter stream.Delimiter) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		number := 0
		for line := range bytes.Lines(text) {
			if number++; bytes.HasPrefix(line, []byte("# ")) {
				continue
			}
			raw, _ := delimiter.Row(line, 0)
			var cells []string
			for _, cell := range raw {
				cells = append(cells, string(cell))
			}
			for len(cells) > 0 && cells[len(cells)-1] == "" {
				cells = cells[:len(cells)-1]
			}
			if len(cells) > 0 && !yield(number, cells) {
				return
			}
		}
	}
}

// reader knows how one file is laid out.
type reader struct {
	heading   string
	names     *Names
	delimiter stream.Delimiter
	// name and value are their cells' places, and width is the header's number of cells.
	name, value, width int
	headed             bool
}

// chooseDelimiter takes the one that sets a known name apart in most of the first lines.
func (r *reader) chooseDelimiter(text []byte) stream.Delimiter {
	const enough = 100
	best, most := stream.Delimiter(','), 0
	for _, delimiter := range []stream.Delimiter{',', ';', '\t', '|', ' '} {
		found := 0
		for line, cells := range rows(text, delimiter) {
			if line > enough {
				break
			}
			if len(cells) > 1 && slices.ContainsFunc(cells, func(cell string) bool { return r.names.has(cell) || strings.EqualFold(cell, r.heading) }) {
				found++
			}
		}
		if found > most {
			best, most = delimiter, found
		}
	}
	return best
}

// takeHeading reports whether a line above the first entry is a title or the header. Any other is an
// entry, so that a misspelt name there is refused like one further down.
func (r *reader) takeHeading(cells []string) bool {
	if r.headed {
		return false
	}
	among := func(headings ...string) func(string) bool {
		return func(cell string) bool { return slices.Contains(headings, strings.ToLower(cell)) }
	}
	name := slices.IndexFunc(cells, among(nameHeadings...))
	value := slices.IndexFunc(cells, among(r.heading, r.heading+"s"))
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	switch {
	case value >= 0 && name >= 0:
	case r.names.has(cells[first]) && cells[0] != "" && value < 0:
		return false
	case value > 0: // the names have some other heading, or none
		name = 0
	case name >= 0 && len(cells) == name+2, len(cells) == 2 && among(indexHeadings...)(cells[0]):
		name = max(name, 0)
		value = name + 1
	default:
		return r.isTitle(cells[first:])
	}
	r.name, r.value, r.width, r.headed = name, value, len(cells), true
	return true
}

// isTitle holds for a line of one cell, or of several words, that names no feature.
func (r *reader) isTitle(cells []string) bool {
	for k, cell := range cells {
		if r.names.has(cell) || r.names.has(strings.Join(cells[:k+1], " ")) {
			return false
		}
	}
	return len(cells) == 1 || r.delimiter == ' ' && len(cells) > 2
}

func (r *reader) pick(cells []string) (name, value string, err error) {
	width := max(r.width, 2)
	if r.headed && len(cells) == width+1 && r.delimiter != ',' && r.names.has(cells[r.name+1]) {
		cells = cells[1:] // R's write.table gives the row names no heading
	}
	if len(cells) > width {
		return "", "", fmt.Errorf("the line has %d cells, not the %d of feature,%s; a name or number with a separator in it needs quotes, and further columns need a header", len(cells), width, r.heading)
	}
	cells = append(cells, make([]string, width-len(cells))...)
	return cells[r.name], cells[r.value], nil
}

var (
	thousands  = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	plainSigns = strings.NewReplacer(",", ".", "−", "-", "∞", "inf")
)

// IsBlank reports a value that was left out.
func (e Entry) IsBlank() bool {
	return slices.Contains([]string{"", "na", "nan", "n/a", "#n/a"}, strings.ToLower(e.Value))
}

// Number reads the value, which may be infinite and may have a decimal comma.
func (e Entry) Number() (float64, error) {
	if !e.commaIsMark && thousands.MatchString(e.Value) {
		return 0, fmt.Errorf("%s: %s could be a fraction or thousands; write it without the comma", e.Where, e.Value)
	}
	x, err := strconv.ParseFloat(plainSigns.Replace(e.Value), 64)
	if err != nil || math.IsNaN(x) {
		return 0, fmt.Errorf("%s: %s has %.40q, which is not a number", e.Where, e.Name, e.Value)
	}
	return x, nil
}
