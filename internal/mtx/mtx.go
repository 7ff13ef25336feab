// Package mtx reads MatrixMarket files.
package mtx

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	banner  = "%%matrixmarket"
	maxLine = 1 << 20
	maxSide = 1 << 28
)

// Is reports whether text starts as a MatrixMarket file does.
func Is(text []byte) bool {
	text = bytes.TrimLeft(text, "\ufeff \t\r\n")
	return len(text) >= len(banner) && strings.EqualFold(string(text[:len(banner)]), banner)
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
	name   string
	lines  *bufio.Scanner
	line   int
	fields [][]byte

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

// next splits the next line that is neither blank nor a comment.
func (p *parser) next() bool {
	for p.lines.Scan() {
		p.line++
		p.fields = slices.AppendSeq(p.fields[:0], bytes.FieldsSeq(p.lines.Bytes()))
		if len(p.fields) > 0 && p.fields[0][0] != '%' {
			return true
		}
	}
	return false
}

func (p *parser) readBanner() error {
	var words []string
	for len(words) == 0 && p.lines.Scan() {
		p.line++
		words = strings.Fields(strings.ToLower(strings.TrimPrefix(p.lines.Text(), "\ufeff")))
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
	if !p.next() || len(p.fields) != len(sizes) {
		return p.errorf("expected the numbers of %s", want)
	}
	for k, field := range p.fields {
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

// firstRow returns where the stored part of an array's current column starts.
func (p *parser) firstRow() int {
	switch p.mirror {
	case 1:
		return p.col
	case -1:
		return p.col + 1
	}
	return 0
}

func (p *parser) readEntry() error {
	i, j, rest := p.row, p.col, p.fields
	if p.array {
		if p.row++; p.row == p.rows {
			p.col++
			p.row = p.firstRow()
		}
	} else {
		if len(rest) < 2 {
			return p.errorf("expected a row and a column")
		}
		row, _ := strconv.Atoi(string(rest[0])) // what is no integer is out of range
		col, _ := strconv.Atoi(string(rest[1]))
		if row < 1 || row > p.rows || col < 1 || col > p.cols {
			return p.errorf("row %.20s, column %.20s is not within the %d by %d matrix, which counts from 1", rest[0], rest[1], p.rows, p.cols)
		}
		i, j, rest = row-1, col-1, rest[2:]
	}
	v, err := p.readValue(rest)
	if err != nil {
		return err
	}
	p.entries = append(p.entries, csr.Entry{Row: int32(i), Col: int32(j), Value: v})
	if p.mirror != 0 && i != j {
		if p.below, p.above = p.below || i > j, p.above || i < j; p.below && p.above {
			return p.errorf("a symmetric matrix stores one triangle, and this has entries in both; mark it general")
		}
		p.entries = append(p.entries, csr.Entry{Row: int32(j), Col: int32(i), Value: p.mirror * v})
	}
	return nil
}

func (p *parser) readValue(fields [][]byte) (float64, error) {
	if p.pattern && len(fields) == 0 {
		return 1, nil
	}
	if p.pattern || len(fields) != 1 {
		return 0, p.errorf("%d fields do not make an entry of this matrix", len(p.fields))
	}
	v, err := strconv.ParseFloat(string(fields[0]), 64)
	if err != nil || math.IsInf(v, 0) || math.IsNaN(v) {
		return 0, p.errorf("%.40q is not a finite number", fields[0])
	}
	return v, nil
}
