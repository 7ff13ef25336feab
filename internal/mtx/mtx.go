// Package mtx reads MatrixMarket files.
package mtx

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	banner  = "matrixmarket"
	maxLine = 1 << 20
	maxSide = 1 << 28
)

// Is reports whether text has MatrixMarket's banner before all else but comments.
func Is(text []byte) bool {
	for line := range bytes.Lines(text) {
		if words, passable := bannerWords(line); !passable {
			return words != nil
		}
	}
	return false
}

// bannerWords splits a banner, which printf leaves with one % of its two. Any other line gives nil,
// and is passable if it is blank or a comment.
func bannerWords(line []byte) (words []string, passable bool) {
	line = bytes.TrimLeft(line, "\ufeff \t\r\n")
	rest := bytes.TrimLeft(line, "% ")
	if len(rest) < len(line) && len(rest) >= len(banner) && strings.EqualFold(string(rest[:len(banner)]), banner) {
		return strings.Fields(strings.ToLower(string(rest))), false
	}
	return nil, len(line) == 0 || line[0] == '%'
}

// Read reads a real, integer or pattern matrix in coordinate or array form: general, symmetric or
// skew-symmetric. Entries at one place are summed and zeros dropped. Errors start with name.
func Read(r io.Reader, name string) (*kernel.CSR, error) {
	p := &parser{name: name, lines: bufio.NewScanner(r)}
	p.lines.Buffer(make([]byte, 64<<10), maxLine)
	if err := p.readBanner(); err != nil {
		return nil, err
	}
	if err := p.readSize(); err != nil {
		return nil, err
	}
	for read := range p.count {
		if !p.next() {
			return nil, p.errorf("the file ends after %d of its %d entries", read, p.count)
		}
		if err := p.readEntry(); err != nil {
			return nil, err
		}
	}
	if p.next() || p.lines.Err() != nil {
		return nil, p.errorf("more than the %d entries that the size line gives", p.count)
	}
	return csr.OfFile(name, p.rows, p.cols, p.entries)
}

type parser struct {
	name  string
	lines *bufio.Scanner
	line  int
	text  []byte // the current line, from its first field

	array, pattern bool
	// mirror multiplies an entry to give the one across the diagonal; it is 0 for a general matrix.
	mirror            float64
	rows, cols, count int
	// row and col are the place of an array's next entry.
	row, col     int
	below, above bool
	entries      []csr.Entry
}

// errorf blames the current line, unless reading failed, which is then the cause.
func (p *parser) errorf(format string, args ...any) error {
	if err := p.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fault.Input("%s:%d: the line is longer than the limit of %d bytes", p.name, p.line+1, maxLine)
	} else if err != nil {
		return err
	}
	return fault.Input("%s:%d: %s", p.name, p.line, fmt.Sprintf(format, args...))
}

// next moves to the next line that is neither blank nor a comment.
func (p *parser) next() bool {
	for p.lines.Scan() {
		p.line++
		text := p.lines.Bytes()
		if p.text = text[skipBlanks(text, 0):]; len(p.text) > 0 && p.text[0] != '%' {
			return true
		}
	}
	return false
}

func (p *parser) fields() [][]byte { return bytes.FieldsFunc(p.text, isBlank) }

func isBlank(c rune) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func skipBlanks(text []byte, at int) int {
	for at < len(text) && isBlank(rune(text[at])) {
		at++
	}
	return at
}

func (p *parser) readBanner() error {
	var words []string
	for passable := true; passable && p.lines.Scan(); {
		p.line++
		words, passable = bannerWords(p.lines.Bytes())
	}
	if len(words) != 5 || words[0] != banner || words[1] != "matrix" {
		return p.errorf("a MatrixMarket file starts with a line such as %q", "%%MatrixMarket matrix coordinate real general")
	}
	form, field, symmetry := words[2], words[3], words[4]
	p.array, p.pattern = form == "array", field == "pattern"
	mirror, known := map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[symmetry]
	switch {
	case !p.array && form != "coordinate":
		return p.errorf("the form %.40q is neither coordinate nor array", form)
	case !slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, field) || p.array && p.pattern:
		return p.errorf("%.40q entries are not read; they must be real, integer or, in coordinate form, pattern", field)
	case !known:
		return p.errorf("the symmetry %.40q is not general, symmetric or skew-symmetric", symmetry)
	}
	p.mirror = mirror
	return nil
}

func (p *parser) readSize() error {
	want, sizes := "rows, columns and entries", make([]int, 3)
	if p.array {
		want, sizes = "rows and columns", sizes[:2]
	}
	if !p.next() || len(p.fields()) != len(sizes) {
		return p.errorf("expected the numbers of %s", want)
	}
	for k, field := range p.fields() {
		var err error
		if sizes[k], err = strconv.Atoi(string(field)); err != nil || sizes[k] < 0 {
			return p.errorf("expected the numbers of %s, not %.40q", want, field)
		}
	}
	p.rows, p.cols = sizes[0], sizes[1]
	switch {
	case max(p.rows, p.cols) > maxSide:
		return p.errorf("the matrix is %d by %d; the limit is %d a side", p.rows, p.cols, maxSide)
	case p.mirror != 0 && p.rows != p.cols:
		return p.errorf("a symmetric matrix is square, not %d by %d", p.rows, p.cols)
	case !p.array:
		p.count = sizes[2]
	case p.mirror == 0:
		p.count = p.rows * p.cols
	default:
		p.count = p.rows * (p.rows + int(p.mirror)) / 2
	}
	p.row = p.firstRow()
	return nil
}
