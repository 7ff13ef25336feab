package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
)

// gaps remembers the cells that were filled with their column's mean, so that a fold can fill them
// with the means of its own rows.
type gaps struct {
	// cells rise. Each is row·features + feature.
	cells []int
	means []float64
	// lengths are those of the filled rows, before any normalising.
	lengths []float64
}

func length(row []float64) float64 {
	if squares := kernel.Dot(row, row); isSafeSquare(squares) {
		return math.Sqrt(squares)
	}
	return floats.Norm(row, 2)
}

// closeGaps turns a source matrix of numbers and gaps into the table's features, in place. Dropped rows
// go, and a gap takes its column's mean, or 0 in a row that counts for nothing.
func (t *Table) closeGaps(x *kernel.Dense) {
	if t.kept != nil {
		for i, from := range t.kept {
			copy(x.Data[i*x.Cols:], x.Data[int(from)*x.Cols:][:x.Cols])
		}
		x.Rows, x.Data = len(t.kept), x.Data[:len(t.kept)*x.Cols]
	}
	g := t.gaps
	for i := range x.Rows {
		row := x.Data[i*x.Cols:][:x.Cols]
		for j, v := range row {
			switch {
			case !math.IsNaN(v):
			case g == nil:
				row[j] = 0
			default:
				row[j], g.cells = g.means[j], append(g.cells, i*x.Cols+j)
			}
		}
		if g != nil {
			g.lengths = append(g.lengths, length(row))
		}
	}
}

// of returns the cells of one row.
func (g *gaps) of(row int) []int {
	from, _ := slices.BinarySearch(g.cells, row*len(g.means))
	to := from
	for to < len(g.cells) && g.cells[to] < (row+1)*len(g.means) {
		to++
	}
	return g.cells[from:to]
}

// pick gives the gaps of some rows. Those of a table without any are nil.
func (g *gaps) pick(rows []int32) *gaps {
	if g == nil {
		return nil
	}
	picked := &gaps{means: g.means, lengths: Pick(g.lengths, 1, rows)}
	for k, i := range rows {
		for _, cell := range g.of(int(i)) {
			picked.cells = append(picked.cells, cell+(k-int(i))*len(g.means))
		}
	}
	return picked
}

// HasGaps reports whether some of the matrix's cells were filled with means.
func (t *Table) HasGaps() bool { return t.gaps != nil }

// observed adds to a block the entries that row i had in the file, and returns the features that it lacked.
func (t *Table) observed(b *block, cells *cellReader, i int, lacked []int32) []int32 {
	lacked = lacked[:0]
	for _, cell := range t.gaps.of(i) {
		lacked = append(lacked, int32(cell-i*t.Schema.Features))
	}
	scale := 1.0
	if t.Schema.Normalized {
		scale = t.gaps.lengths[i]
	}
	index, values := cells.row(i)
	for k, j := range index {
		if _, isGap := slices.BinarySearch(lacked, j); !isGap {
			b.add(j, scale*values[k])
		}
	}
	return lacked
}

// MeansOf gives what Schema.Means would be for some of the rows alone. The table must have gaps.
func (t *Table) MeansOf(rows []int32) []float64 {
	sums, cells, total := make(meanSums, t.Schema.Features), newCellReader(t.X, nil), 0.0
	var row block
	var lacked []int32
	weights := t.OwnWeights()
	for _, i := range rows {
		row.reset()
		lacked = t.observed(&row, cells, int(i), lacked)
		weight := 1.0
		if weights != nil {
			weight = weights[i]
		}
		total += weight
		for k, j := range row.index {
			sums.add(j, weight, row.value[k])
		}
		for _, j := range lacked {
			sums.addGap(j, weight)
		}
	}
	sums.finish(total)
	means := make([]float64, len(sums))
	for j, c := range sums {
		means[j] = c.sum
	}
	for _, c := range t.Schema.Categorical {
		clear(means[c.First:][:c.features()])
	}
	return means
}

// FilledWith gives the table with other means in its gaps: a copy, or itself if that changes nothing.
func (t *Table) FilledWith(means []float64) *Table {
	if t.gaps == nil || means == nil || slices.Equal(means, t.gaps.means) {
		return t
	}
	filled := *t
	filled.gaps = &gaps{cells: t.gaps.cells, means: means, lengths: make([]float64, t.Rows)}
	filled.Schema.Means, filled.Mapped, filled.borrowed, filled.held = means, false, false, resources{}
	cells, features := newCellReader(t.X, nil), t.Schema.Features
	x := &kernel.CSR{Rows: t.Rows, Cols: features, Start: []int{0}}
	var dense []float64
	if !cells.sparse {
		dense = make([]float64, t.Rows*features)
	}
	var row block
	var lacked []int32
	for i := range t.Rows {
		row.reset()
		lacked = t.observed(&row, cells, i, lacked)
		for _, j := range lacked {
			row.add(j, means[j])
		}
		if filled.gaps.lengths[i] = length(row.value); t.Schema.Normalized {
			normalize(row.value)
		}
		if dense != nil {
			scatter(dense[i*features:], features, &row, 0, []int{len(row.index)})
			continue
		}
		if len(lacked) > 0 {
			row.sortRow()
		}
		x.Index, x.Value = append(x.Index, row.index...), append(x.Value, row.value...)
		x.Start = append(x.Start, len(x.Index))
	}
	if filled.X = x; dense != nil {
		filled.X = &kernel.Dense{Rows: t.Rows, Cols: features, Data: dense}
	}
	return &filled
}
