package sum

import "github.com/admmhost/admmhost/internal/kernel"

// shortRow is the length below which a mispredicted end of a row costs as much as its entries.
const shortRow = 64

// orderByLength sorts the rows of each chunk by length, if they are short and their lengths vary.
// The processor then predicts where each ends, which can halve a pass.
func (d *Design) orderByLength() {
	x, sparse := d.x.(*kernel.CSR)
	if !sparse || d.width > 1 || x.Stored() > d.n*shortRow/2 || d.n < 2000 {
		return
	}
	length := func(i int) int { return min(x.Start[i+1]-x.Start[i], shortRow) }
	changes := 0
	for i := range 1000 {
		if length(i) != length(i+1) {
			changes++
		}
	}
	if changes < 500 {
		return
	}
	d.order = make([]int32, d.n)
	d.pass(nil, func(_ *worker, _ []float64, from, to int) {
		var next [shortRow + 2]int
		for i := from; i < to; i++ {
			next[length(i)+1]++
		}
		for k := range shortRow {
			next[k+1] += next[k]
		}
		for i := from; i < to; i++ {
			d.order[from+next[length(i)]] = int32(i - from)
			next[length(i)]++
		}
	})
}

// inOrder returns x as it is best read in the chunk of rows from to to.
func (d *Design) inOrder(w *worker, x kernel.Matrix, from, to int) kernel.Matrix {
	if d.order == nil {
		return x
	}
	o := &w.ordered
	o.Matrix, o.order = x, d.order[from:to]
	o.rows, o.part = kernel.Sized(o.rows, to-from), kernel.Sized(o.part, to-from)
	return o
}

// ordered takes the rows of one chunk in another order, for products of width 1.
type ordered struct {
	kernel.Matrix
	order, rows []int32
	part        []float64
}

func (o *ordered) Margins(z, w []float64, width int, rows []int32) {
	for k, at := range o.order {
		o.rows[k] = rows[at]
	}
	o.Matrix.Margins(o.part, w, width, o.rows)
	for k, at := range o.order {
		z[at] = o.part[k]
	}
}

func (o *ordered) Accumulate(g, r []float64, width int, rows []int32) {
	for k, at := range o.order {
		o.rows[k], o.part[k] = rows[at], r[at]
	}
	o.Matrix.Accumulate(g, o.part, width, o.rows)
}
