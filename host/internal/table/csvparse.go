package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/number"
	"github.com/admmhost/admmhost/internal/stream"
)

type csvParser struct {
	textParser
	plan  *csvPlan
	homes []*column
	// where names the columns in homes, for messages.
	where []string
	// run counts the features in a row from each column on, short of the last column.
	run []int32
	// bareMark is the decimal mark of numbers outside quotes.
	bareMark byte
}

func newCSVParser(plan *csvPlan, file string) *csvParser {
	p := &csvParser{plan: plan, run: make([]int32, len(plan.fates)), where: make([]string, len(plan.others))}
	p.file, p.block.cells, p.block.width = file, newCells(plan.others), plan.features
	p.homes = p.block.cells.homes(plan.others)
	for j, fate := range slices.Backward(plan.fates) {
		if fate >= 0 && j+1 < len(p.run) {
			p.run[j] = p.run[j+1] + 1
		} else if fate <= kept {
			p.where[kept-fate] = p.columnName(j)
		}
	}
	if p.bareMark = plan.Mark; plan.Mark == byte(plan.Delimiter) {
		p.bareMark = 0xff // no text has it
	}
	return p
}

func (p *csvParser) parse(chunk stream.Chunk) (*block, error) {
	p.begin(chunk)
	p.block.passed = 0
	text, lastStart := chunk.Text, -1
	for at := 0; at < len(text); {
		if text[at]-'0' > 9 {
			if end := p.plan.Filler(text, at, len(p.run)); end > at {
				if text[at] == '#' || len(p.run) == 1 && end < len(text) && text[end] > ' ' {
					p.block.passed++
				}
				at = end
				continue
			}
		}
		var err error
		lastStart = at
		if at, err = p.row(text, at); err != nil {
			return nil, err
		}
	}
	if lastStart >= 0 {
		p.block.last = p.describeRow(lastStart)
	}
	return &p.block, nil
}

func (p *csvParser) row(text []byte, start int) (int, error) {
	width := len(p.run)
	at, j := start, 0
	for last := false; !last; j++ {
		if j < width && p.run[j] > 0 {
			at, j = p.plainFeatures(text, at, j)
		}
		var cell []byte
		cell, at, last = p.plan.Cell(text, at)
		if j >= width && len(cell) > 0 || last && j+1 < width {
			return 0, p.ragged(start)
		}
		if j < width {
			if err := p.store(cell, j, start); err != nil {
				return 0, err
			}
		}
	}
	if p.plan.reordered {
		p.block.sortRow()
	}
	p.block.endRow()
	return at, nil
}

// plainFeatures reads features from column j on, as long as each is a bare number and a delimiter.
func (p *csvParser) plainFeatures(text []byte, at, j int) (int, int) {
	b, delimiter := &p.block, byte(p.plan.Delimiter)
	fates := p.plan.fates[:j+int(p.run[j])]
	stored := len(b.index)
	index := slices.Grow(b.index, len(fates)-j)[:stored+len(fates)-j]
	value := slices.Grow(b.value, len(fates)-j)[:len(index)]
	fourZeros := (uint64(delimiter)<<8 | '0') * 0x0001_0001_0001_0001
	for j < len(fates) {
		var v float64
		if digit := text[at] - '0'; at+1 < len(text) && text[at+1] == delimiter && digit <= 9 {
			if digit == 0 && j+4 <= len(fates) && at+8 <= len(text) && binary.LittleEndian.Uint64(text[at:]) == fourZeros {
				at, j = at+8, j+4
				continue
			}
			v, at = float64(digit), at+2
		} else {
			var end int
			if v, end = number.Scan(text, at, p.bareMark); end == at || text[end] != delimiter {
				break
			}
			at = end + 1
		}
		index[stored], value[stored] = fates[j], v
		if j++; v != 0 {
			stored++
		}
	}
	b.index, b.value = index[:stored], value[:stored]
	return at, j
}

// store puts the cell in column j of the row at start where it belongs.
func (p *csvParser) store(cell []byte, j, start int) error {
	fate := p.plan.fates[j]
	switch {
	case fate == skipped || fate == blank && len(cell) == 0:
		return nil
	case fate == blank:
		return p.errorAt(start, "%s has no name and is empty in the first rows, but holds %.40q; fill the column in or remove it", p.columnName(j), cell)
	}
	v, isNumber := p.plan.Number(cell)
	if !isNumber && p.plan.matrix && fate >= 0 && isGap(cell) {
		v, isNumber = math.NaN(), true
	}
	if !isNumber && p.plan.weights >= 0 && format.IsMissing(cell) && p.weightless(start) {
		cell, v, isNumber = nil, 0, true // an absent row needs no values
	}
	if fate <= kept && !p.plan.others[kept-fate].Role.isNumeric() {
		if !isNumber && (format.IsNumber(cell) || p.repeatsHeader(cell, j) && len(p.run) == 1) {
			return p.notNumber(cell, j, start)
		}
		if isNumber && len(cell) > 1 && (p.plan.Mark != '.' || slices.Contains(cell, ',')) && bytes.ContainsAny(cell, ".,") {
			p.homes[kept-fate].addValue(v) // its spelling would be misread elsewhere
			return nil
		}
		return p.addLabel(p.homes[kept-fate], cell, v, isNumber, start, p.where[kept-fate])
	}
	if !isNumber {
		if v, isNumber = format.Truth(cell); !isNumber {
			return p.notNumber(cell, j, start)
		}
	}
	switch {
	case fate >= 0:
		p.block.add(fate, v)
	case v < 0 && p.homes[kept-fate] == p.block.cells.weights:
		return p.errorAt(start, "%s: the weight %s is negative", p.columnName(j), cell)
	default:
		p.homes[kept-fate].addValue(v)
	}
	return nil
}

func (p *csvParser) weightless(start int) bool {
	cells, _ := p.plan.Row(p.chunk.Text, start)
	if len(cells) <= p.plan.weights {
		return false
	}
	weight, ok := p.plan.Number(cells[p.plan.weights])
	return ok && weight == 0
}
