package matrix

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
)

// countColumns counts the entries that a columnCopy takes from each column.
func countColumns(d *Design) []int32 {
	counts := make([]int32, d.Height())
	switch x := d.x.(type) {
	case *kernel.CSR:
		for _, j := range x.Index[x.Start[0]:x.Start[x.Rows]] {
			counts[j]++
		}
	case *kernel.CSC:
		for j := range x.Cols {
			counts[j] = int32(x.Start[j+1] - x.Start[j])
		}
	default:
		for i := range d.Held {
			index, values := d.Row(&d.Workers[0], i)
			for k, value := range values {
				if value != 0 {
					counts[ColumnAt(index, k)]++
				}
			}
		}
	}
	return counts
}

// columnCopy is a matrix that is being filled with some columns, one to a row.
type columnCopy struct {
	*kernel.CSR
	wanted []uint8 // by column
	places []int32 // each wanted column's row, counted from first
	first  int32
	next   []int // each row's next free entry
}

func (c *columnCopy) add(column int32, row int, value float64) {
	at := &c.next[c.places[column]-c.first]
	c.Index[*at], c.Value[*at] = int32(row), value
	*at++
}

// pick adds the design's stored entries in the wanted columns.
func (c *columnCopy) pick(d *Design) {
	switch x := d.x.(type) {
	case *kernel.CSR:
		c.pickSparse(x)
	case *kernel.CSC:
		for j, wanted := range c.wanted[:x.Cols] {
			for k := x.Start[j]; k < x.Start[j+1] && wanted == 1; k++ {
				c.add(int32(j), int(x.Index[k]), x.Value[k])
			}
		}
	default:
		var columns []int32
		for j, wanted := range c.wanted[:d.Features] {
			if wanted == 1 {
				columns = append(columns, int32(j))
			}
		}
		c.pickDense(d, columns)
	}
}

func (c *columnCopy) pickDense(d *Design, columns []int32) {
	for i := range d.Held {
		index, values := d.Row(&d.Workers[0], i)
		if index != nil && c.wanted[index[0]] == 1 { // a signal's
			c.add(index[0], i, values[0])
		}
		for k := 0; k < len(columns) && index == nil; k++ {
			if value := values[columns[k]]; value != 0 {
				c.add(columns[k], i, value)
			}
		}
	}
}

// pickSparse takes the entries a block at a time. It finds a picked one's row by counting the rows that start up to
// it, in a bitmap. A search from the last entry's row would have to wait for that one's.
func (c *columnCopy) pickSparse(x *kernel.CSR) {
	const block = 2048
	var picked, rows [block]int32 // rows lists those that have entries in the block
	toIndex, toValue, next, places, first := c.Index, c.Value, c.next, c.places, c.first
	for row, from, end := 0, x.Start[0], x.Start[x.Rows]; from < end; from += block {
		to := min(from+block, end)
		var starts [block / 64]uint64
		for listed := 0; x.Start[row] < to; row++ {
			if at := max(x.Start[row], from); at < x.Start[row+1] {
				kernel.Marks(starts[:]).Set(at - from)
				rows[listed] = int32(row)
				listed++
			}
		}
		row-- // which may go on in the next block
		var before [block / 64]int
		for word := 1; word < len(before); word++ {
			before[word] = before[word-1] + bits.OnesCount64(starts[word-1])
		}
		index, values := x.Index[from:to], x.Value[from:to]
		for _, k := range picked[:kernel.Pick(picked[:], index, c.wanted)] {
			started := before[k>>6] + bits.OnesCount64(starts[k>>6]<<(63-k&63))
			free := &next[places[index[k]]-first]
			at := *free
			toIndex[at], toValue[at], *free = rows[started-1], values[k], at+1
		}
	}
}

// denseColumns copies some rising columns of dense data, as the variable sees them.
func denseColumns(d *Design, x kernel.DenseMatrix, features []int32) [][]float64 {
	columns, _ := kernel.Lines(nil, len(features), d.Held, 0)
	d.Divide(len(features), nil, func(_ *Worker, _ []float64, from, to int) {
		stored, _ := slices.BinarySearch(features[from:to], int32(d.Features)) // the intercept's is all 0
		x.Columns(columns[from:], features[from:][:stored], 0, d.Held)
		for k := from; k < to; k++ {
			floats.AddConst(-d.CentreOf(int(features[k])), columns[k])
			kernel.Scale(columns[k], d.ScaleOf(int(features[k])), columns[k])
		}
	})
	return columns
}
