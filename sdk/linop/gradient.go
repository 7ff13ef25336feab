package linop

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Gradient is the forward differences of a picture whose n pixels are numbered row by row. Row p
// gives pixel p's right neighbour less that pixel, and row n + p the one below less that pixel. A
// row is 0 where there is no such neighbour.
func Gradient(rows, cols int) Operator {
	g := &gradient{base{rows: 2 * rows * cols, cols: rows * cols, atom: spec.Sizes("gradient", rows, cols), err: cmp.Or(
		spec.InRange("linop.Gradient", "rows", 1, math.MaxInt32/2, rows),
		spec.InRange("linop.Gradient", "cols", 1, math.MaxInt32/2/max(rows, 1), cols))}, cols}
	g.derive(func() float64 { return roundUp * math.Hypot(chainNorm(rows), chainNorm(cols)) }, g.listEntries)
	return g
}

type gradient struct {
	base
	length int // of a line of pixels
}

func (g *gradient) Apply(dst, x []float64, width int) {
	size, line := g.cols*width, g.length*width
	across, down := dst[:size], dst[size:2*size]
	kernel.Combine(across[:size-width], 1, x[width:], -1, x)
	for end := line; end <= size; end += line {
		clear(across[end-width : end])
	}
	kernel.Combine(down[:size-line], 1, x[line:], -1, x)
	clear(down[size-line:])
}

func (g *gradient) Adjoint(dst, y []float64, width int) {
	size, line := g.cols*width, g.length*width
	for first := 0; first < size; first += line {
		out, across, down := dst[first:][:line], y[first:][:line-width], y[size+first:][:line]
		if clear(out); first > 0 {
			copy(out, y[size+first-line:])
		}
		if first+line < size {
			kernel.Axpy(-1, down, out)
		}
		kernel.Axpy(-1, across, out)
		kernel.Axpy(1, across, out[width:])
	}
}

func (g *gradient) listEntries() *kernel.CSR {
	return csr.Assemble(g.rows, g.cols, 2*g.rows, func(r *csr.Row, i int) {
		pixel, next := i, i+1
		if i >= g.cols {
			pixel, next = i-g.cols, i-g.cols+g.length
		}
		if next < g.cols && (i >= g.cols || next%g.length != 0) {
			r.Add(pixel, -1)
			r.Add(next, 1)
		}
	})
}
