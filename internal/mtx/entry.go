package mtx

import (
	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/number"
)

// readEntry scans the current line in one pass. It is split into fields only to word an error.
func (p *parser) readEntry() error {
	i, j, at := p.row, p.col, 0
	if p.array {
		if p.row++; p.row == p.rows {
			p.col++
			p.row = p.firstRow()
		}
	} else {
		i, at = scanIndex(p.text, at)
		j, at = scanIndex(p.text, at)
		if i < 0 || i >= p.rows || j < 0 || j >= p.cols {
			return p.placeError()
		}
	}
	v, end := 1.0, at
	if !p.pattern {
		v, end = number.Scan(p.text, at, '.')
	}
	if end == at && !p.pattern || skipBlanks(p.text, end) < len(p.text) {
		return p.valueError()
	}
	p.entries = csr.Append(p.entries, p.count, i, j, v)
	if p.mirror != 0 && i != j {
		if p.below, p.above = p.below || i > j, p.above || i < j; p.below && p.above {
			return p.errorf("a symmetric matrix stores one triangle, and this has entries in both; mark it general")
		}
		p.entries = csr.Append(p.entries, p.count, j, i, p.mirror*v)
	}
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

// scanIndex reads the field at text[at] as an index from 0, and finds the next field. What is no
// integer is out of range.
func scanIndex(text []byte, at int) (index, next int) {
	if at < len(text) && text[at] == '+' {
		at++
	}
	for ; at < len(text) && text[at]-'0' <= 9 && index <= maxSide; at++ {
		index = 10*index + int(text[at]-'0')
	}
	if next = skipBlanks(text, at); next == at && at < len(text) {
		return -1, next
	}
	return index - 1, next
}

func (p *parser) placeError() error {
	fields := p.fields()
	if len(fields) < 2 {
		return p.errorf("expected a row and a column")
	}
	return p.errorf("row %.20s, column %.20s is not within the %d by %d matrix, which counts from 1", fields[0], fields[1], p.rows, p.cols)
}

func (p *parser) valueError() error {
	fields, want := p.fields(), 3
	if p.array {
		want = 1
	}
	if p.pattern || len(fields) != want {
		return p.errorf("%d fields do not make an entry of this matrix", len(fields))
	}
	return p.errorf("%.40q is not a finite number", fields[want-1])
}
