package matrix

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Products multiplies by a design and by its transpose. Scaling and centring are moved from the
// matrix to the vector, so that sparse data stay sparse and mapped data are not copied.
type Products struct {
	d              *Design
	folded, offset []float64 // the last point given to Fold
	picks          bool      // its nonzeros are listed in support and values
	support        []int32
	values         []float64
}

// NewProducts returns the products with the design.
func NewProducts(d *Design) *Products { return &Products{d: d, offset: make([]float64, d.Width)} }

// Fold sets the point whose margins follow.
func (p *Products) Fold(x []float64) {
	d := p.d
	weights := x[:d.Features*d.Width]
	if p.picks = false; d.scale == nil {
		p.folded = weights
	} else {
		p.folded = kernel.Sized(p.folded, len(weights))
		ScaleRows(p.folded, weights, d.scale)
	}
	if d.Intercept {
		asRow(d.centre).Margins(p.offset, p.folded, d.Width, firstRow)
		kernel.Combine(p.offset, 1, x[len(weights):], -1, p.offset)
	}
}

var firstRow = []int32{0}

func asRow(v []float64) *kernel.Dense { return &kernel.Dense{Rows: 1, Cols: len(v), Data: v} }

// FoldForPass is Fold for all the rows. That pays for listing the point's nonzeros, if there are
// none, or so few that dense rows should be read only there.
func (p *Products) FoldForPass(x []float64) {
	p.Fold(x)
	_, dense := p.d.x.(*kernel.Dense)
	p.support, p.values, p.picks = p.support[:0], p.values[:0], true
	for j := 0; j < len(p.folded) && p.picks; j++ {
		if p.folded[j] != 0 {
			p.support, p.values = append(p.support, int32(j)), append(p.values, p.folded[j])
			p.picks = dense && p.d.Width == 1 && sparsePoint*len(p.support) < p.d.Features
		}
	}
}

// Chunk returns the matrix as the rows from to to are best read in a pass.
func (p *Products) Chunk(w *Worker, from, to int) kernel.Matrix {
	if p.d.order == nil {
		return p.d.x
	}
	w.ordered = ordered{p.d.x, p.d.order[from:to], int32(from), kernel.Sized(w.ordered.part, to-from)}
	return &w.ordered
}

// Margins writes the listed rows' margins at the folded point. x is a Chunk, or the design's Rows.
func (p *Products) Margins(x kernel.Matrix, z []float64, rows []int32) {
	d := p.d
	switch {
	case !p.picks:
		x.Margins(z, p.folded, d.Width, rows)
	case len(p.support) == 0:
		clear(z)
	default:
		for i, row := range rows {
			_, values := x.Row(int(row), nil)
			z[i] = kernel.SparseDot(p.support, p.values, values)
		}
	}
	for i := 0; i < len(z) && d.Intercept && d.Width > manyOutputs; i += d.Width {
		kernel.Axpy(1, p.offset, z[i:])
	}
	for c := 0; c < d.Width && d.Intercept && d.Width <= manyOutputs; c++ {
		for i := c; i < len(z); i += d.Width {
			z[i] += p.offset[c]
		}
	}
}

// AllMargins returns every row's margins at x.
func (p *Products) AllMargins(x []float64) []float64 {
	z := make([]float64, p.d.Held*p.d.Width)
	p.Fold(x)
	p.d.Pass(nil, func(w *Worker, _ []float64, from, to int) {
		p.Margins(p.Chunk(w, from, to), p.d.Span(z, from, to), p.d.All[from:to])
	})
	return z
}

// Accumulate adds the listed rows, each times its slopes, to a sum that Unfold completes.
func (p *Products) Accumulate(x kernel.Matrix, total, slope []float64, rows []int32) {
	weights := p.d.Features * p.d.Width
	x.Accumulate(total[:weights], slope, p.d.Width, rows)
	if p.d.Intercept {
		AddRows(total[weights:weights+p.d.Width], slope)
	}
}

// Unfold is the adjoint of Fold, times share.
func (p *Products) Unfold(gradient, total []float64, share float64) {
	d := p.d
	if share != 1 || len(gradient) > 0 && &gradient[0] != &total[0] {
		kernel.Scale(gradient, share, total[:len(gradient)])
	}
	weights := gradient[:d.Features*d.Width]
	if d.Intercept {
		kernel.Scale(p.offset, -1, gradient[len(weights):])
		asRow(d.centre).Accumulate(weights, p.offset, d.Width, firstRow)
	}
	if d.scale != nil {
		ScaleRows(weights, weights, d.scale)
	}
}

// SumRows makes a pass for the sum of all the rows, each times its slopes.
func (p *Products) SumRows(sum, slopes []float64) {
	if all := p.d.Columns.all; all != nil && p.d.Width == 1 {
		all.multiply(sum, slopes)
		return
	}
	if x, dense := p.d.x.(*kernel.Dense); dense && x.Cols > 2*x.Rows && p.d.Peers == nil && !p.d.Source.OnDisk {
		p.d.Divide(x.Cols, nil, func(_ *Worker, _ []float64, from, to int) { x.SumRows(sum, slopes, p.d.Width, from, to) })
		if intercepts := sum[x.Cols*p.d.Width:]; p.d.Intercept {
			clear(intercepts)
			AddRows(intercepts[:p.d.Width], slopes)
		}
	} else {
		p.d.Pass(sum, func(w *Worker, total []float64, from, to int) {
			p.Accumulate(p.Chunk(w, from, to), total, p.d.Span(slopes, from, to), p.d.All[from:to])
		})
	}
	p.Unfold(sum, sum, 1)
}

// ScaleRows multiplies each row of the matrix x by its scale.
func ScaleRows(dst, x, scales []float64) {
	if len(x) == len(scales) {
		kernel.Mul(dst, x, scales)
		return
	}
	width := len(x) / len(scales)
	for j, scale := range scales {
		kernel.Scale(dst[j*width:(j+1)*width], scale, x[j*width:(j+1)*width])
	}
}

// SumScaledRows adds up the magnitudes in the matrix x, each times that of its row's scale.
func SumScaledRows(x, scales []float64) (total float64) {
	if len(x) == len(scales) {
		return kernel.DotAbs(x, scales)
	}
	width := len(x) / len(scales)
	for j, scale := range scales {
		total += math.Abs(scale) * kernel.SumAbs(x[j*width:(j+1)*width])
	}
	return total
}

// Squared returns a chunk of the design's Rows with every entry squared, numbered from 0. Dense rows are centred first.
func (p *Products) Squared(w *Worker, from, to int) kernel.Matrix {
	d := p.d
	if x, ok := d.Rows().(*kernel.CSR); ok {
		first, last := x.Start[from], x.Start[to]
		chunk := &w.sparseChunk
		*chunk = kernel.CSR{
			Rows: to - from, Cols: x.Cols, Index: x.Index[first:last],
			Start: kernel.Sized(chunk.Start, to-from+1), Value: kernel.Sized(chunk.Value, last-first),
		}
		for i := range chunk.Start {
			chunk.Start[i] = x.Start[from+i] - first
		}
		kernel.Mul(chunk.Value, x.Value[first:last], x.Value[first:last])
		return chunk
	}
	chunk := &w.denseChunk
	*chunk = kernel.Dense{Rows: to - from, Cols: d.Features, Data: kernel.Sized(chunk.Data, (to-from)*d.Features)}
	for i := from; i < to; i++ {
		_, values := d.Row(w, i)
		row := chunk.Data[(i-from)*d.Features:][:d.Features]
		if d.centre != nil {
			kernel.Combine(row, 1, values, -1, d.centre)
			values = row
		}
		kernel.Mul(row, values, values)
	}
	return chunk
}

// AddRows adds up the rows of a matrix as wide as total.
func AddRows(total, entries []float64) {
	if len(total) == 1 {
		total[0] += kernel.Sum(entries)
		return
	}
	if len(total) > manyOutputs {
		for row := range slices.Chunk(entries, len(total)) {
			kernel.Axpy(1, row, total)
		}
		return
	}
	for c := range total {
		part := 0.0
		for i := c; i < len(entries); i += len(total) {
			part += entries[i]
		}
		total[c] += part
	}
}
