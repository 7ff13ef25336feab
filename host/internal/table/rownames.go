package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/host/internal/format"
)

// RowNames is the first column of a matrix's file, where that is left out of the matrix.
type RowNames struct {
	Heading string
	Names   []string
}

// namesColumn gives the file's column that may name a matrix's rows, or -1.
func (p *csvPlan) namesColumn() int {
	first := slices.IndexFunc(p.Uses, func(use format.Use) bool { return use != format.Blank })
	if !p.matrix || first < 0 || p.fates[first] != skipped {
		return -1
	}
	return first
}

// keepRowNames has a block take the names of its rows along.
func (p *csvParser) keepRowNames() {
	j := p.plan.namesColumn()
	if p.block.rowNames = p.block.rowNames[:0]; j < 0 {
		return
	}
	for _, start := range p.starts {
		var cell []byte
		for k, at, last := 0, start, false; k <= j && !last; k++ {
			cell, at, last = p.plan.Cell(p.chunk.Text, at)
		}
		p.block.rowNames = append(p.block.rowNames, strings.ToValidUTF8(string(cell), "\ufffd"))
	}
}

// newRowNames is nil for a file that has none.
func (p *csvPlan) newRowNames() *RowNames {
	switch j := p.namesColumn(); {
	case j < 0:
		return nil
	case p.Names == nil:
		return &RowNames{}
	default:
		return &RowNames{Heading: p.Names[j]}
	}
}

// takeIDs makes row names of a matrix's first column if it is named as an id and only tells the rows
// apart. It returns the values of the other columns.
func (t *Table) takeIDs(values []float64) []float64 {
	const fewestRows = 3
	names := t.Schema.Names
	ids := findIDs(names)
	if len(names) < 2 || t.Rows < fewestRows || ids == nil || ids[0].feature != 0 {
		return values
	}
	id, rows := ids[0], &RowNames{Heading: names[0]}
	var rest []float64
	for row := range slices.Chunk(values, len(names)) {
		if row[0] != math.Trunc(row[0]) {
			return values
		}
		id.values, rest = append(id.values, math.Float64bits(row[0])), append(rest, row[1:]...)
		rows.Names = append(rows.Names, strconv.FormatFloat(row[0], 'f', -1, 64))
	}
	if !id.counts() && (!id.certain || !id.isDistinct()) {
		return values
	}
	if t.RowNames == nil {
		t.RowNames = rows
	}
	t.Schema.Names, t.Schema.Features = names[1:], len(names)-1
	t.Notes = append(t.Notes, fmt.Sprintf("%s: %q is a row id, and is left out; data.keep_ids=true keeps it", t.Name, names[0]))
	return rest
}
