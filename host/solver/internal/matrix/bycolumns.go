package matrix

import (
	"github.com/admmhost/admmhost/internal/kernel"
)

// byColumns is a copy of every column of sparse data, in order of length. Its product with the rows' slopes takes
// half the time of one by rows: it stores no sums, and the processor foresees where each column ends.
type byColumns struct {
	*kernel.CSR
	features []int32 // of its rows
	sums     []float64
}

// HoldAll copies every column of sparse data, which costs about fifteen of their products by rows.
func (c *Columns) HoldAll() {
	if c.all != nil {
		return
	}
	d := c.d
	next := make([]int32, d.Held+2)
	for j := range d.Height() {
		next[c.length(j)+1]++
	}
	for length := range d.Held {
		next[length+1] += next[length]
	}
	features := make([]int32, d.Height())
	c.homes, c.held = kernel.Sized(c.homes, d.Height()), make([]heldColumn, d.Height())
	for j := range features {
		at := &next[c.length(j)]
		features[*at] = int32(j)
		*at++
		c.homes[j] = *at
	}
	c.all = &byColumns{c.copyOut(features, c.homes, 1), features, make([]float64, len(features))}
	for row := range c.held {
		c.held[row].index, c.held[row].values = c.all.Row(row, nil)
	}
}

// multiply writes each column's product with the slopes.
func (b *byColumns) multiply(dst, slopes []float64) {
	b.Multiply(b.sums, slopes, 1)
	for row, j := range b.features {
		dst[j] = b.sums[row]
	}
}
