package edges

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/admmhost/admmhost/internal/stream"
)

// maxBytes limits an edge file after decompression. It is some 35 million edges.
const maxBytes = 512 << 20

// readText gives the file's lines in one Unicode form, each ending in a line feed.
func readText(path string) (string, error) {
	if path == "-" { // an objective has no standard input
		path = "./-"
	}
	file, err := stream.Open(path, nil)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := file.Text(0)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for chunk := (stream.Chunk{}); all.Len() <= maxBytes; all.Write(chunk.Text) {
		if chunk, err = text.Next(chunk.Text, stream.LastLineEnd); errors.Is(err, io.EOF) {
			return norm.NFC.String(all.String()), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", fmt.Errorf("%s: an edge file may hold at most %d MiB of text", path, maxBytes>>20)
}

// separatorOf picks the first of tab, semicolon, bar and comma that a line has outside quotes,
// and otherwise the space.
func separatorOf(line string) stream.Delimiter {
	const separators = "\t;|, "
	best, quoted := len(separators)-1, false
	for i := range len(line) {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '\t' || c == ';' || c == '|' || c == ','):
			best = min(best, strings.IndexByte(separators, c))
		}
	}
	if separators[best] != ' ' && startsWithSpacedNumbers(line) {
		return ' '
	}
	return stream.Delimiter(separators[best])
}

// startsWithSpacedNumbers finds lines such as "1 2 0,5", whose comma or tab is not the separator.
func startsWithSpacedNumbers(line string) bool {
	first, rest, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	rest = strings.TrimLeft(rest, " ")
	return isNumber(first) && rest != "" && rest[0] >= '0' && rest[0] <= '9'
}

// split appends a line's fields, without the empty ones at the end, and says if there were any.
func split(fields []string, line string, separator stream.Delimiter) (_ []string, padded bool) {
	if separator == ' ' && !strings.Contains(line, `"`) { // here any Unicode space separates
		return slices.AppendSeq(fields, strings.FieldsSeq(line)), false
	}
	text := []byte(line + "\n")
	for at, last := 0, false; !last; {
		rest := bytes.TrimSpace(text[at:])
		var cell []byte
		if cell, at, last = separator.Cell(text, at); len(cell) > 1 && cell[0] == '"' && bytes.HasPrefix(rest, cell) {
			cell = bytes.TrimSuffix(cell[1:], []byte(`"`)) // quoted by a writer that escapes nothing
		}
		fields = append(fields, string(cell))
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields, padded = fields[:len(fields)-1], true
	}
	return fields, padded
}

// withoutComment drops a line that starts with #, % or //, and the rest of a line from " #".
func withoutComment(line string) string {
	start := strings.TrimSpace(line)
	if start == "" || start[0] == '#' || start[0] == '%' || strings.HasPrefix(start, "//") {
		return ""
	}
	for i := 1; i < len(line); i++ {
		if line[i] == '#' && startsComment(line, i) {
			line = strings.TrimRight(line[:i], " \t")
		}
	}
	return strings.TrimRight(line, " \r\n\x1a")
}

// startsComment passes over a # in quotes, and over a spreadsheet's cell such as #N/A.
func startsComment(line string, i int) bool {
	spaced := line[i-1] == ' ' || line[i-1] == '\t' && strings.HasPrefix(line[i:], "# ")
	return spaced && strings.Count(line[:i], `"`)%2 == 0
}

var weightAttribute = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[{ ]['"]weight['"]: (?:np\.\w+\()?([^,)}]+)`)
})

// withoutAttributes replaces the {'weight': 2, ...} that networkx.write_edgelist ends a line with by
// the weight, if it has one.
func withoutAttributes(line string) (string, error) {
	open := strings.IndexByte(line, '{')
	if open < 1 || !strings.HasSuffix(line, "}") || !strings.ContainsRune(" \t,;|", rune(line[open-1])) || !strings.ContainsRune(`}'"`, rune(line[open+1])) {
		return line, nil
	}
	weight := weightAttribute().FindStringSubmatch(line[open:])
	switch {
	case weight == nil:
		return line[:open-1], nil
	case !isNumber(weight[1]):
		return "", fmt.Errorf("the weight %.40s is not a number", weight[1])
	}
	return line[:open] + weight[1], nil
}
