package matrix

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Column is an entry's column of the design, and the output whose margins it moves.
type Column struct {
	Index  []int32
	Value  []float64
	Output int
}

// full reports whether it stores an entry for every row of v, so that its indices need not be read.
func (c *Column) full(v []float64) bool { return len(c.Value) == len(v) }

// Work is the cost of its product with v.
func (c *Column) Work(v []float64) float64 {
	if c.full(v) {
		return CachedShare * float64(len(v))
	}
	return float64(len(c.Value))
}

// Dot is its product with v.
func (c *Column) Dot(v []float64) float64 {
	if len(c.Index) < fewEntries {
		total, values := 0.0, c.Value[:len(c.Index)]
		for k, i := range c.Index {
			total += values[k] * v[i]
		}
		return total
	}
	if c.full(v) {
		return kernel.Dot(c.Value, v)
	}
	return kernel.SparseDot(c.Index, c.Value, v)
}

// AddTo adds a times it to v.
func (c *Column) AddTo(a float64, v []float64) {
	if len(c.Index) < fewEntries {
		values := c.Value[:len(c.Index)]
		for k, i := range c.Index {
			v[i] += a * values[k]
		}
	} else if c.full(v) {
		kernel.Axpy(a, c.Value, v)
	} else {
		kernel.SparseAxpy(a, c.Index, c.Value, v)
	}
}

// Weigh writes its values, each times its row's weight, and returns their product with the values.
func (c *Column) Weigh(dst, weights []float64) float64 {
	if c.full(weights) {
		kernel.Mul(dst, c.Value, weights)
		return kernel.Dot(dst, c.Value)
	}
	return kernel.SparseScale(dst, c.Index, c.Value, weights)
}

// Columns holds copies of the columns that working sets have asked for, as the variable sees them:
// scaled, centred, and with the intercept's. Most columns of a sparse problem are never needed.
type Columns struct {
	d      *Design
	counts []int32 // of every column's stored entries, before centring
	homes  []int32 // each column's place in held, from 1, or 0
	held   []heldColumn
	all    *byColumns // nil unless all are held
}

type heldColumn struct {
	index  []int32
	values []float64
	peak   float64 // 0 until known
}

// Work is the cost of reading the columns of a set of the variable's entries.
func (c *Columns) Work(set []int32) float64 {
	if _, dense := c.d.x.(kernel.DenseMatrix); dense {
		return CachedShare * float64(len(set)*c.d.Held)
	}
	stored := 0
	for _, entry := range set {
		stored += c.length(int(entry) / c.d.Width)
	}
	return float64(stored)
}

func (c *Columns) length(j int) int {
	if c.d.CentreOf(j) != 0 {
		return c.d.Held
	}
	if c.counts == nil {
		c.counts = countColumns(c.d)
	}
	return int(c.counts[j])
}

// Hold copies those of the set's columns that have no copy yet.
func (c *Columns) Hold(set []int32) {
	c.homes = kernel.Sized(c.homes, c.d.Height())
	var missing []int32
	for _, entry := range set {
		if j := entry / int32(c.d.Width); c.homes[j] == 0 {
			missing, c.homes[j] = append(missing, j), -1
		}
	}
	if missing == nil {
		return
	}
	slices.Sort(missing)
	for k, j := range missing {
		c.homes[j] = int32(len(c.held) + k + 1)
	}
	c.held = slices.Grow(c.held, len(missing))
	if x, dense := c.d.x.(kernel.DenseMatrix); dense {
		for _, values := range denseColumns(c.d, x, missing) {
			c.held = append(c.held, heldColumn{index: c.d.All, values: values})
		}
		return
	}
	t := c.copyOut(missing, c.homes, int32(len(c.held)+1))
	for row := range missing {
		index, values := t.Row(row, nil)
		c.held = append(c.held, heldColumn{index: index, values: values})
	}
}

// Missing counts the listed features that have no copy.
func (c *Columns) Missing(features []int32) (count int) {
	for _, j := range features {
		if c.homes[j] == 0 {
			count++
		}
	}
	return count
}

// Of returns a held entry's column.
func (c *Columns) Of(entry int32) Column {
	j := int(entry) / c.d.Width
	held := &c.held[c.homes[j]-1]
	return Column{Index: held.index, Value: held.values, Output: int(entry) - j*c.d.Width}
}

// List writes the columns of a held set over dst.
func (c *Columns) List(dst []Column, set []int32) []Column {
	dst = kernel.Sized(dst, len(set))
	for at, entry := range set {
		dst[at] = c.Of(entry)
	}
	return dst
}

// Peak is the largest magnitude in a held entry's column, among the rows that have weight.
func (c *Columns) Peak(entry int32) float64 {
	held := &c.held[c.homes[int(entry)/c.d.Width]-1]
	switch {
	case held.peak != 0:
	case c.d.absent == nil:
		held.peak = kernel.MaxAbs(held.values)
	default:
		for k, row := range held.index {
			if c.d.weight[row] > 0 {
				held.peak = max(held.peak, math.Abs(held.values[k]))
			}
		}
	}
	return held.peak
}

// Whole returns the map from the variable to all margins, as one matrix, or nil for a signal.
func (c *Columns) Whole() *kernel.CSR {
	d := c.d
	if d.IsSignal() {
		return nil
	}
	x, plain := d.x.(*kernel.CSR)
	if !plain || d.Intercept || d.scale != nil {
		all := kernel.RowNumbers(d.Height())
		x = c.copyOut(all, all, 0).Transpose()
	}
	if d.Width == 1 {
		return x
	}
	flat := kernel.NewCSR(d.Size(), 0)
	flat.AppendKronecker(x, d.Width, kernel.RowNumbers(d.Size()))
	return flat
}

// copyOut returns a matrix whose rows are the listed columns. places numbers those from first.
func (c *Columns) copyOut(features, places []int32, first int32) *kernel.CSR {
	d := c.d
	t := &kernel.CSR{Rows: len(features), Cols: d.Held, Start: make([]int, len(features)+1)}
	fill := columnCopy{CSR: t, wanted: make([]uint8, d.Height()), places: places, first: first}
	for row, j := range features {
		t.Start[row+1], fill.wanted[j] = t.Start[row]+c.length(int(j)), 1
	}
	t.Index, t.Value, fill.next = make([]int32, t.Start[t.Rows]), make([]float64, t.Start[t.Rows]), slices.Clone(t.Start)
	fill.pick(d)
	var centred []float64
	for row, j := range features {
		index, values := t.Row(row, nil)
		if centre := d.CentreOf(int(j)); centre != 0 {
			centred = kernel.Sized(centred, d.Held)
			for i := range centred {
				centred[i] = -centre
			}
			kernel.SparseAxpy(1, index[:fill.next[row]-t.Start[row]], values, centred)
			copy(index, d.All)
			copy(values, centred)
		}
		if scale := d.ScaleOf(int(j)); scale != 1 {
			kernel.Scale(values, scale, values)
		}
	}
	return t
}
