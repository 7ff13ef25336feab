package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/fault"
)

// lastRow describes the last row of a table so far.
type lastRow struct {
	line int
	// word is a cell such as "Total" that no row nearby has.
	word string
}

var summaryWords = [...]string{"total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt"}

func summaryWord(cells [][]byte) []byte {
	for _, cell := range cells {
		bare := bytes.TrimSuffix(cell, []byte{':'})
		if len(bare) > 2 && bare[0] >= 'A' && slices.ContainsFunc(summaryWords[:], func(w string) bool { return bytes.EqualFold(bare, []byte(w)) }) {
			return cell
		}
	}
	return nil
}

func (p *csvParser) describeRow(start int) lastRow {
	row := lastRow{line: p.lineAt(start)}
	// Only a cell that may be text can hold the word, and those are mostly at either end.
	first, _, _ := p.plan.Cell(p.chunk.Text, start)
	cells := [][]byte{first}
	if len(p.run) < 256 {
		cells, _ = p.plan.Row(p.chunk.Text, start)
	}
	if word := summaryWord(cells); word != nil && !bytes.Contains(p.chunk.Text[:start], word) &&
		(p.chunk.Line == p.plan.firstLine || !bytes.Contains(p.plan.head[p.plan.Start:], word)) {
		row.word = string(word)
	}
	return row
}

// totals watches for a last row that sums up the others, which would pass for data.
type totals struct {
	rows int
	last lastRow
	// sums and final hold each feature and then each target: over all rows, and in the last.
	sums, final []float64
	features    int
}

// Fewer rows can add up by chance.
const fewestSummedRows = 5

func newTotals(features int) *totals { return &totals{features: features} }

func (t *totals) add(b *block) {
	rows := len(b.ends)
	if rows == 0 {
		return
	}
	if t.sums == nil {
		t.sums, t.final = make([]float64, t.features+len(b.cells.targets)), make([]float64, t.features+len(b.cells.targets))
	}
	t.rows, t.last = t.rows+rows, b.last
	sums, value := t.sums, b.value[:len(b.index)]
	for k, j := range b.index {
		if !b.hasWords || !math.IsNaN(value[k]) {
			sums[j] += value[k]
		}
	}
	clear(t.final)
	for k := b.start(rows - 1); k < len(b.index); k++ {
		t.final[b.index[k]] = value[k]
	}
	for j, c := range b.cells.targets {
		for _, v := range c.values {
			sums[t.features+j] += v
		}
		t.final[t.features+j] = c.values[rows-1]
	}
}

func (t *totals) check(file string, layout format.Layout) error {
	if t.last.line == 0 {
		return nil
	}
	evidence := "says " + t.last.word
	if t.last.word == "" {
		evidence = "is the sum of those above"
		summed := 0
		for j, v := range t.final {
			if math.Abs(t.sums[j]-2*v) > 1e-4*math.Abs(v) { // false for text
				return nil
			}
			if math.Abs(v) > 1 && !math.IsNaN(t.sums[j]) {
				summed++
			}
		}
		if t.rows < fewestSummedRows || summed < 2 && (summed == 0 || t.rows < 4*fewestSummedRows) {
			return nil
		}
	}
	return fault.Input("%s:%d: the last row %s, so it may not be data; %s", file, t.last.line, evidence,
		layout.Advice(fmt.Sprintf("data.last_line=%d to leave it out, or %d to keep it", t.last.line-1, t.last.line), "remove it, or move it up"))
}
