package table

import (
	"bytes"
	"encoding/binary"
	"slices"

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
	words    wordCache
	// starts holds where each of the block's rows starts in the chunk.
	starts []int
	quoted bool // the chunk has a quote
}

func newCSVParser(plan *csvPlan, file string) *csvParser {
	p := &csvParser{plan: plan, run: make([]int32, len(plan.fates)), where: make([]string, len(plan.others))}
	p.file, p.block.cells, p.block.width = file, newCells(plan.others), plan.features
	p.words.lexicon, p.block.lineOf = &plan.survey.lexicon, func(row int) int { return p.lineAt(p.starts[row]) }
	p.homes = p.block.cells.homes(plan.others)
	for j, fate := range slices.Backward(plan.fates) {
		if fate >= 0 && j+1 < len(p.run) && plan.kinds[j] == numberColumn {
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
	p.block.passed, p.block.last, p.starts = 0, lastRow{}, p.starts[:0]
	text, lastStart := chunk.Text, -1
	p.quoted = bytes.IndexByte(text, '"') >= 0
	for at := 0; at < len(text); {
		if text[at]-'0' > 9 {
			if end := p.filler(at); end > at {
				at = end
				continue
			}
		}
		p.starts, lastStart = append(p.starts, at), at
		next, broken := p.row(text, at)
		if broken.err != nil {
			p.block.broken, lastStart = append(p.block.broken, broken), -1
			p.endWithoutCells()
			_, next = p.plan.Row(text, at)
		}
		at = next
	}
	if lastStart >= 0 {
		p.block.last = p.describeRow(lastStart)
	}
	p.keepRowNames()
	return &p.block, nil
}

// filler deals with the line at start if it is blank, a comment or a row of empty cells, and returns
// where it ends. It returns start for a line to parse.
func (p *csvParser) filler(start int) int {
	text, width := p.chunk.Text, len(p.run)
	end := p.plan.Filler(text, start, width)
	if end == start {
		return start
	}
	isRow := text[start] != '#' && width > 1 && p.plan.Delimiter != ' ' && bytes.Count(text[start:end], []byte{byte(p.plan.Delimiter)}) >= width-1
	switch {
	case isRow && p.plan.emptyRows == emptyHasGaps:
		return start
	case isRow && p.plan.emptyRows == emptyGetsLine:
		p.block.empty, p.starts = append(p.block.empty, int32(len(p.block.ends))), append(p.starts, start)
		for k := range p.block.cells.targets {
			p.addGap(&p.block.cells.targets[k], nil, start, "the target")
		}
		p.endRowOfZeros()
	case isRow || text[start] == '#' || width == 1 && end < len(text) && text[end] > ' ':
		p.block.passed++
	}
	return end
}

// endWithoutCells takes back what a broken row has stored, so that it gives no other fault.
func (p *csvParser) endWithoutCells() {
	b, row := &p.block, len(p.block.ends)
	b.index, b.value = b.index[:b.start(row)], b.value[:b.start(row)]
	for _, c := range b.cells.all() {
		if n := len(c.gaps); n > 0 && int(c.gaps[n-1]) == row {
			c.gaps = c.gaps[:n-1]
		}
	}
	p.endRowOfZeros()
}

func (p *csvParser) endRowOfZeros() {
	for _, c := range p.block.cells.all() {
		if len(c.values) == len(p.block.ends) {
			c.addValue(0)
		}
	}
	p.block.endRow()
}

func (p *csvParser) row(text []byte, start int) (int, brokenRow) {
	width := len(p.run)
	at, j := start, 0
	for last := false; !last; j++ {
		if j < width && p.run[j] > 0 {
			at, j = p.plainFeatures(text, at, j)
		}
		var cell []byte
		cell, at, last = p.plan.Cell(text, at)
		if j >= width && len(cell) > 0 || last && j+1 < width {
			return 0, brokenRow{wholeRow, p.ragged(start)}
		}
		if j >= width {
			continue
		}
		if err := p.store(cell, j, start); err != nil {
			if cells, _ := p.plan.Row(text, start); len(cells) < width {
				return 0, brokenRow{wholeRow, p.ragged(start)}
			}
			return 0, brokenRow{j, err}
		}
	}
	if p.quoted && bytes.IndexByte(text[start:at-1], '\n') >= 0 {
		if err := p.checkQuotes(start, at); err != nil {
			return 0, brokenRow{wholeRow, err}
		}
	}
	if p.plan.reordered {
		p.block.sortRow()
	}
	p.block.endRow()
	return at, brokenRow{}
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
