package edges

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// maxBytes limits an edge file after decompression. It is some 35 million edges.
const maxBytes = 512 << 20

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var source io.Reader = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		if source, err = gzip.NewReader(buffered); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
	}
	raw, err := io.ReadAll(io.LimitReader(source, maxBytes+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if len(raw) > maxBytes {
		return "", fmt.Errorf("%s: an edge file may hold at most %d MiB of text", path, maxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), raw)
	return norm.NFC.String(string(text)), err
}

// separatorOf picks the first of tab, semicolon, bar and comma that a line has outside quotes,
// and otherwise the space.
func separatorOf(line string) rune {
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
	return rune(separators[best])
}

// startsWithSpacedNumbers finds lines such as "1 2 0,5", whose comma or tab is not the separator.
func startsWithSpacedNumbers(line string) bool {
	first, rest, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	rest = strings.TrimLeft(rest, " ")
	return isNumber(first) && rest != "" && rest[0] >= '0' && rest[0] <= '9'
}

// split appends a line's fields, without the empty ones at the end, and says if there were any.
func split(fields []string, line string, separator rune) (_ []string, padded bool) {
	if separator == ' ' && !strings.Contains(line, `"`) {
		for field := range strings.FieldsSeq(line) {
			fields = append(fields, field)
		}
		return fields, false
	}
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
		fields, _ = reader.Read() // with lazy quotes, any line is a record
	} else {
		fields = append(fields, strings.Split(line, string(separator))...)
	}
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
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
