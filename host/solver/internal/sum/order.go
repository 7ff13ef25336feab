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
			d.order[from+next[length(i)]] = int32(i)
			next[length(i)]++
		}
	})
}

// inOrder returns x as it is best read in the chunk of rows from to to. x is the matrix, or a copy
// of that chunk.
func (d *Design) inOrder(w *worker, x kernel.Matrix, from, to int) kernel.Matrix {
	if d.order == nil {
		return x
	}
	o := &w.ordered
	o.Matrix, o.order, o.first, o.part = x, d.order[from:to], int32(from), kernel.Sized(o.part, to-from)
	return o
}

// ordered takes the rows of one chunk in another order, for products of width 1.
type ordered struct {
	kernel.Matrix
	order, shifted []int32
	first          int32
	part           []float64
}

// rows gives the order in the numbers of a matrix in which the chunk starts at the given row.
func (o *ordered) rows(first int32) []int32 {
	if first == o.first {
		return o.order
	}
	o.shifted = kernel.Sized(o.shifted, len(o.order))
	for k, row := range o.order {
		o.shifted[k] = row - o.first + first
	}
	return o.shifted
}

func (o *ordered) Margins(z, w []float64, width int, rows []int32) {
	first, part := o.first, o.part[:len(o.order)]
	o.Matrix.Margins(part, w, width, o.rows(rows[0]))
	for k, row := range o.order {
		z[row-first] = part[k]
	}
}

func (o *ordered) Accumulate(g, r []float64, width int, rows []int32) {
	first, part := o.first, o.part[:len(o.order)]
	for k, row := range o.order {
		part[k] = r[row-first]
	}
	o.Matrix.Accumulate(g, part, width, o.rows(rows[0]))
}
