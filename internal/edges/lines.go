package edges

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/stream"
	"github.com/admmhost/admmhost/sdk/linop"
)

// reading is the state of one pass over a file.
type reading struct {
	parser
	list   []linop.Edge
	fields []string
	// The last line above the first edge.
	header     []string
	headerText string
	headerLine int
	begun      bool
	// Whether any edge has a weight, and the first line with an empty cell in its place.
	weighted  bool
	blankLine int
}

func (p parser) parse(text string) ([]linop.Edge, error) {
	r := reading{parser: p, list: make([]linop.Edge, 0, min(strings.Count(text, "\n")+1, 1<<20))}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := r.take(withoutComment(line), number); err != nil {
			return nil, err
		}
	}
	if !r.begun && r.header != nil {
		return nil, r.at(r.headerLine, fmt.Errorf("no line is an edge: %.40q is neither a node's number nor a column's name", r.header[0]))
	}
	if r.weighted && r.blankLine > 0 {
		return nil, r.at(r.blankLine, errors.New("the weight is empty, though other edges have one; write 1 for a plain edge"))
	}
	return r.list, nil
}

func (r *reading) at(line int, err error) error { return fmt.Errorf("%s:%d: %w", r.path, line, err) }

func (r *reading) take(line string, number int) error {
	line, err := withoutAttributes(line)
	if err != nil {
		return r.at(number, err)
	}
	separator := separatorOf(line)
	if separator == '\t' && (r.header == nil || r.header[0] != "") {
		line = trimIndent(line)
	}
	var padded bool
	if r.fields, padded = split(r.fields[:0], line, separator); len(r.fields) == 0 {
		return nil
	}
	if !r.begun {
		if r.isHeading(r.fields) {
			r.header, r.headerText, r.headerLine = slices.Clone(r.fields), line, number
			return nil
		}
		if err := r.begin(line, separator); err != nil {
			return r.at(r.headerLine, err)
		}
	}
	fields := arrange(r.fields, r.header)
	edge, err := r.edge(fields, separator)
	if err != nil {
		return r.at(number, err)
	}
	r.weighted = r.weighted || len(fields) == 3
	if len(fields) == 2 && padded && r.blankLine == 0 {
		r.blankLine = number
	}
	if edge.Weight > 0 {
		r.list = append(r.list, edge)
	}
	return nil
}

// begin looks at the header again, now that the first edge shows how the file is written.
func (r *reading) begin(firstEdge string, separator stream.Delimiter) error {
	r.begun = true
	if len(r.header) == 2 && len(r.fields) == 3 && separator == ' ' && strings.HasPrefix(firstEdge, `"`) && strings.HasPrefix(r.headerText, `"`) {
		return errors.New("the rows have one field more than this header; write the file without row names")
	}
	if fields, _ := split(nil, r.headerText, separator); len(fields) > 1 && !r.isHeading(fields) {
		_, err := r.edge(fields, separator)
		return err
	}
	// Above edges by name, a header could just as well be an edge with two misspelt names.
	if len(r.header) == 2 && !isNumber(r.fields[0]) && !namesAnEnd(r.header[0]) {
		return fmt.Errorf("%.40q are not names of feature columns; if the line is a header, start it with #", r.header)
	}
	return nil
}

func namesAnEnd(heading string) bool {
	usual := []string{"from", "source", "src", "node", "feature", "column", "var", "v", "x", "u", "i", "a"}
	return slices.Contains(usual, strings.TrimRight(strings.ToLower(heading), "1_ "))
}

// isHeading tells a title or header from a first edge, even from one with a misspelt name.
func (p parser) isHeading(fields []string) bool {
	if fields[0] == "" && len(fields) > 1 && isNumber(fields[1]) {
		return false
	}
	if isNumber(fields[0]) || len(fields) == 3 && isNumber(fields[2]) && len(p.names()) > 0 && !isNumber(fields[1]) {
		return false
	}
	return !slices.ContainsFunc(fields[:min(2, len(fields))], func(field string) bool {
		_, isName := p.names()[field]
		return isName && !isNumber(field)
	})
}

// trimIndent leaves the tab that starts a header, where it stands for an unnamed column.
func trimIndent(line string) string {
	if rest := strings.TrimLeft(line, " \t"); rest != "" && rest[0] >= '0' && rest[0] <= '9' {
		return rest
	}
	return line
}

func isNumber(field string) bool {
	_, err := strconv.ParseFloat(field, 64)
	return err == nil
}

// arrange puts a row in the order i, j, weight, where its header shows that it is otherwise: R and
// pandas write row numbers first.
func arrange(fields, header []string) []string {
	if len(header) > 2 && slices.Contains([]string{"", "id", "index", "edge", "unnamed: 0"}, strings.ToLower(header[0])) {
		return arrange(fields[min(1, len(fields)):], header[1:])
	}
	k := slices.IndexFunc(header, func(name string) bool { return strings.EqualFold(name, "weight") })
	if k < 0 || k >= len(fields) || len(fields) < 3 || len(fields) > len(header) {
		return fields
	}
	weight := fields[k]
	return append(slices.Delete(fields, k, k+1)[:2], weight)
}
