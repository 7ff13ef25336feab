package sum

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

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

// copyColumns returns a matrix whose rows are the listed columns. places numbers those from first.
func (d *Design) copyColumns(features, places []int32, first int32) *kernel.CSR {
	t := &kernel.CSR{Rows: len(features), Cols: d.n, Start: make([]int, len(features)+1)}
	c := columnCopy{CSR: t, wanted: make([]uint8, d.height()), places: places, first: first}
	for row, j := range features {
		t.Start[row+1], c.wanted[j] = t.Start[row]+d.columnLength(int(j)), 1
	}
	t.Index, t.Value, c.next = make([]int32, t.Start[t.Rows]), make([]float64, t.Start[t.Rows]), slices.Clone(t.Start)
	if x, ok := d.x.(*kernel.CSR); ok {
		c.pickSparse(x)
	} else {
		c.pickNonzeros(d)
	}
	var centred []float64
	for row, j := range features {
		index, values := t.Row(row, nil)
		if centre := d.centreOf(int(j)); centre != 0 {
			centred = kernel.Sized(centred, d.n)
			for i := range centred {
				centred[i] = -centre
			}
			kernel.SparseAxpy(1, index[:c.next[row]-t.Start[row]], values, centred)
			copy(index, d.all)
			copy(values, centred)
		}
		if scale := d.scaleOf(int(j)); scale != 1 {
			kernel.Scale(values, scale, values)
		}
	}
	return t
}

// pickSparse adds x's entries in the wanted columns.
func (c *columnCopy) pickSparse(x *kernel.CSR) {
	var picked [2048]int32
	row, rowEnd := -1, x.Start[0]
	for from, end := x.Start[0], x.Start[x.Rows]; from < end; from += len(picked) {
		index, values := x.Index[from:min(from+len(picked), end)], x.Value[from:]
		for _, k := range picked[:kernel.Pick(picked[:], index, c.wanted)] {
			for from+int(k) >= rowEnd {
				row++
				rowEnd = x.Start[row+1]
			}
			c.add(index[k], row, values[k])
		}
	}
}

// pickNonzeros is pickSparse for any other matrix.
func (c *columnCopy) pickNonzeros(d *Design) {
	for i := range d.n {
		index, values := d.rowOf(&d.workers[0], i)
		for k, value := range values {
			if j := columnAt(index, k); c.wanted[j] == 1 && value != 0 {
				c.add(int32(j), i, value)
			}
		}
	}
}
