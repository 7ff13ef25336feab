package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/stream"
)

func (p *csvParser) columnName(j int) string {
	if p.plan.Names == nil || p.plan.Names[j] == "" {
		return fmt.Sprintf("column %d", j+1)
	}
	return fmt.Sprintf("column %d (%.40q)", j+1, p.plan.Names[j])
}

func (p *csvParser) repeatsHeader(cell []byte, j int) bool {
	return p.plan.Names != nil && p.plan.Names[j] == string(cell) && len(cell) > 0
}

// isHeader reports whether the row at start is the header again.
func (p *csvParser) isHeader(start int) bool {
	cells, _ := p.plan.Row(p.chunk.Text, start)
	for j, name := range p.plan.Names {
		if p.plan.Uses[j] == format.Data && (j >= len(cells) || string(cells[j]) != name) {
			return false
		}
	}
	return true
}

func (p *csvParser) headerAgain(start int) error {
	return p.errorAt(start, "the header comes again; remove the line")
}

func (p *csvParser) notNumber(cell []byte, j, start int) error {
	return cmp.Or(p.strayRow(cell, j, start), p.errorAt(start, "%s: %.40q is not a number; correct it", p.columnName(j), cell))
}

// strayRow explains a word among numbers by what its row seems to be, or returns nil.
func (p *csvParser) strayRow(cell []byte, j, start int) error {
	var remedy string
	switch isFirst := p.chunk.Line == p.plan.firstLine && len(p.block.ends) == 0; {
	case format.IsNumber(cell):
		return p.otherMark(cell, j, start)
	case p.repeatsHeader(cell, j):
		return p.headerAgain(start)
	case summaryWord([][]byte{cell}) != nil:
		remedy = p.endHere(start)
	case !isFirst:
		return nil
	default:
		cells, _ := p.plan.Row(p.chunk.Text, start)
		switch {
		case slices.ContainsFunc(cells, format.IsNumber):
			return nil
		case p.plan.Names == nil:
			remedy = "if this line is the header, " + p.plan.Advice("data.header=true", "remove it")
		case p.plan.knownHeader:
			remedy = "correct it; if this line gives units, remove it"
		default:
			remedy = fmt.Sprintf("if this line is the header, %s; if it gives units, remove it", p.plan.Advice(fmt.Sprintf("data.skip=%d", p.lineAt(start)-1), "remove those above"))
		}
	}
	return p.errorAt(start, "%s: %.40q is not a number; %s", p.columnName(j), cell, remedy)
}

// otherMark refuses a number in another dialect than the first rows have.
func (p *csvParser) otherMark(cell []byte, j, start int) error {
	names := map[byte]string{'.': "point", ',': "comma"}
	remedy := "if every number has this one's mark, set data.decimal=" + names['.'+','-p.plan.Mark]
	if _, groups := (format.Dialect{Mark: p.plan.Mark, Grouped: true}).Number(cell); groups {
		remedy += ", or if that mark groups thousands, data.decimal=" + names[p.plan.Mark]
	}
	return p.errorAt(start, "%s: %.40q is not a number with %q as the decimal mark; use one mark throughout; %s", p.columnName(j), cell, p.plan.Mark, remedy)
}

func (p *csvParser) ragged(start int) error {
	cells, _ := p.plan.Row(p.chunk.Text, start)
	line := p.lineAt(start)
	remedy := p.endHere(start)
	switch {
	case line == p.plan.firstLine && p.plan.Names != nil && !p.plan.knownHeader && !slices.ContainsFunc(cells, format.IsNumber):
		remedy = "if the line above is a title, " + p.plan.Advice(fmt.Sprintf("data.skip=%d", line-1), "remove it")
	case line == p.plan.firstLine && p.plan.Names != nil:
		remedy = "the header above must name each column"
	case len(cells) > len(p.run):
		remedy = "a cell that holds the delimiter needs quotes"
	}
	return p.errorAt(start, "the table has %d columns, and this row %d (data.delimiter is %q); %s", len(p.run), len(cells), p.plan.Delimiter, remedy)
}

// endHere advises ending the table above the row at start, unless that would lose rows below it.
func (p *csvParser) endHere(start int) string {
	text := p.chunk.Text
	_, at := p.plan.Row(text, start)
	for at < len(text) {
		var cells [][]byte
		if cells, at = p.plan.Row(text, at); len(cells) >= len(p.run) && summaryWord(cells) == nil && slices.ContainsFunc(cells, format.IsNumber) {
			return "correct the line, or remove it"
		}
	}
	if p.chunk.Done < 1 {
		return "correct the line, or remove it"
	}
	return "if the table ends above this line, " + p.plan.Advice(fmt.Sprintf("data.last_line=%d", p.lineAt(start)-1), "remove the rest")
}

// checkQuotes refuses a row of several lines whose first and last would each be a row without the
// quotes: two stray ones would otherwise make one cell of all the rows between them.
func (p *csvParser) checkQuotes(start, end int) error {
	text := p.chunk.Text[start:end]
	for _, line := range [][]byte{text[:bytes.IndexByte(text, '\n')+1], text[stream.LastLineEnd(text[:len(text)-1]):]} {
		cells, _ := p.plan.Row(line, 0)
		if len(cells) != len(p.run) || len(cells) == 1 {
			return nil
		}
		for j, cell := range cells {
			if _, ok := p.value(cell); !ok && !p.plan.Text[j] && !format.IsMissing(cell) {
				return nil
			}
		}
	}
	return p.errorAt(start, "a quote opens here and closes on line %d, which makes one cell of what look like rows; remove those quotes, or save the file with its text quoted", p.lineAt(end-1))
}
