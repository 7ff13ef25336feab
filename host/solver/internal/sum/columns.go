package sum

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/qp"
	"github.com/admmhost/admmhost/internal/kernel"
)

// columnCopies holds the columns that working sets have asked for, as the variable sees them:
// scaled, centred, and with the intercept's. Most columns of a sparse problem are never needed.
type columnCopies struct {
	counts []int32 // of every column's stored entries, before centring
	homes  []home
	copies []*kernel.CSR // each has a row for each of some columns
	copied int           // of the stored entries
	wanted []uint8       // all 0 between copies
	next   []int
}

// home is the place of a column's copy. Copies count from 1, and 0 is none.
type home struct {
	copy, row int32
	peak      float64 // 0 until known
}

// WideAndSparse reports whether a copy of the matrix by columns is as sparse as the matrix.
func (d *Design) WideAndSparse() bool {
	_, sparse := d.x.(*kernel.CSR)
	return sparse && d.features > fewFeatures
}

// StoredIn counts the entries in the columns of a working set.
func (d *Design) StoredIn(set []int32) float64 {
	stored := 0
	for _, entry := range set {
		stored += d.columnLength(d.featureOf(entry))
	}
	return float64(stored)
}

// featureOf spares the usual single output a division.
func (d *Design) featureOf(entry int32) int {
	if d.width == 1 {
		return int(entry)
	}
	return int(entry) / d.width
}

func (d *Design) columnLength(j int) int {
	if d.centreOf(j) != 0 {
		return d.n
	}
	if d.columns.counts == nil {
		d.columns.counts = d.countColumns()
	}
	return int(d.columns.counts[j])
}

func (d *Design) countColumns() []int32 {
	counts := make([]int32, d.height())
	if x, ok := d.x.(*kernel.CSR); ok {
		for _, j := range x.Index[x.Start[0]:x.Start[x.Rows]] {
			counts[j]++
		}
		return counts
	}
	for i := range d.n {
		index, values := d.rowOf(&d.workers[0], i)
		for k, value := range values {
			if value != 0 {
				counts[columnAt(index, k)]++
			}
		}
	}
	return counts
}

// hold copies those of the set's columns that have no copy yet. Each time it reads the whole
// matrix, so it takes all the others too once the reading has cost as much as they would.
func (d *Design) hold(set []int32) {
	const readsPerCopy = 25 // entries that are read in the time that one is copied to fresh memory
	c := &d.columns
	c.homes = kernel.Sized(c.homes, d.height())
	var missing []int32
	claim := func(j int) {
		if c.homes[j].copy == 0 {
			c.homes[j] = home{copy: int32(len(c.copies) + 1), row: int32(len(missing))}
			missing = append(missing, int32(j))
			c.copied += d.columnLength(j)
		}
	}
	for _, entry := range set {
		claim(d.featureOf(entry))
	}
	if missing == nil {
		return
	}
	rest := d.stored - c.copied
	if (len(c.copies)+1)*d.stored >= readsPerCopy*rest {
		for j := range c.homes {
			claim(j)
		}
	}
	c.copies = append(c.copies, d.copyColumns(missing))
}

// column returns a held entry's column.
func (d *Design) column(entry int32) qp.Column {
	j := d.featureOf(entry)
	at := &d.columns.homes[j]
	index, values := d.columns.copies[at.copy-1].Row(int(at.row), nil)
	return qp.Column{Index: index, Value: values, Output: int(entry) - j*d.width}
}

// Peak is the largest magnitude in a held entry's column.
func (d *Design) Peak(entry int32) float64 {
	at := &d.columns.homes[d.featureOf(entry)]
	if at.peak == 0 {
		at.peak = kernel.MaxAbs(d.column(entry).Value)
	}
	return at.peak
}

// copyColumns returns a matrix whose rows are the listed columns.
func (d *Design) copyColumns(features []int32) *kernel.CSR {
	c := &d.columns
	c.wanted, c.next = kernel.Sized(c.wanted, d.height()), kernel.Sized(c.next, d.height())
	t := &kernel.CSR{Rows: len(features), Cols: d.n, Start: make([]int, len(features)+1)}
	for row, j := range features {
		t.Start[row+1] = t.Start[row] + d.columnLength(int(j))
		c.wanted[j], c.next[j] = 1, t.Start[row]
	}
	t.Index, t.Value = make([]int32, t.Start[t.Rows]), make([]float64, t.Start[t.Rows])
	if x, ok := d.x.(*kernel.CSR); ok {
		c.pickSparse(t, x)
	} else {
		d.pickNonzeros(t)
	}
	var centred []float64
	for row, j := range features {
		index, values := t.Row(row, nil)
		if centre := d.centreOf(int(j)); centre != 0 {
			centred = slices.Grow(centred[:0], d.n)[:d.n]
			for i := range centred {
				centred[i] = -centre
			}
			stored := c.next[j] - t.Start[row]
			kernel.SparseAxpy(1, index[:stored], values, centred)
			copy(index, d.all)
			copy(values, centred)
		}
		if scale := d.scaleOf(int(j)); scale != 1 {
			kernel.Scale(values, scale, values)
		}
		c.wanted[j] = 0
	}
	return t
}

// pickSparse puts x's entries in the wanted columns into t.
func (c *columnCopies) pickSparse(t, x *kernel.CSR) {
	wanted, next, toIndex, toValue := c.wanted, c.next, t.Index, t.Value[:len(t.Index)]
	var picked [2048]int32
	row := 0
	for from, end := x.Start[0], x.Start[x.Rows]; from < end; from += len(picked) {
		index, values := x.Index[from:min(from+len(picked), end)], x.Value[from:]
		for _, k := range picked[:kernel.Pick(picked[:], index, wanted)] {
			for from+int(k) >= x.Start[row+1] {
				row++
			}
			at := &next[index[k]]
			toIndex[*at], toValue[*at] = int32(row), values[k]
			*at++
		}
	}
}

// pickNonzeros is pickSparse for any other matrix.
func (d *Design) pickNonzeros(t *kernel.CSR) {
	c := &d.columns
	for i := range d.n {
		index, values := d.rowOf(&d.workers[0], i)
		for k, value := range values {
			if j := columnAt(index, k); c.wanted[j] == 1 && value != 0 {
				t.Index[c.next[j]], t.Value[c.next[j]] = int32(i), value
				c.next[j]++
			}
		}
	}
}
