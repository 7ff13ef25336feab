package linop

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/internal/taut"
)

// Chain is the Graph of n nodes in a line: row i gives x[i] - x[i+1].
func Chain(n int) Operator {
	return newGrid(n, 1, spec.Sizes("chain", n), spec.InRange("linop.Chain", "n", 1, math.MaxInt32, n))
}

// Grid is the Graph of an image whose pixels are numbered row by row. Its rows give each pixel
// less its right neighbour, and after those each pixel less the one below.
func Grid(rows, cols int) Operator {
	return newGrid(rows, cols, spec.Sizes("grid", rows, cols), cmp.Or(
		spec.InRange("linop.Grid", "rows", 1, math.MaxInt32/2, rows),
		spec.InRange("linop.Grid", "cols", 1, math.MaxInt32/2/max(rows, 1), cols)))
}

// grid has lines of pixels, each of the given length.
type grid struct {
	base
	lines, length int
	across        int // the number of edges within lines
}

func newGrid(lines, length int, atom spec.Atom, err error) Operator {
	g := &grid{base{cols: lines * length, atom: atom, err: err}, lines, length, lines * (length - 1)}
	g.rows = g.across + (lines-1)*length
	g.derive(func() float64 { return roundUp * math.Hypot(chainNorm(lines), chainNorm(length)) }, g.listEntries)
	return g
}

func chainNorm(n int) float64 { return 2 * math.Sin(math.Pi*float64(n-1)/float64(2*n)) }

// Grid implements taut.Operator.
func (g *grid) Grid() taut.Grid {
	if g.length == 1 {
		return taut.Grid{Lines: 1, Length: g.lines, Factor: 1}
	}
	return taut.Grid{Lines: g.lines, Length: g.length, Factor: 1}
}

func (g *grid) Apply(dst, x []float64, width int) {
	line, inner := g.length*width, (g.length-1)*width
	for i := 0; i < g.lines && inner > 0; i++ {
		kernel.Combine(dst[i*inner:][:inner], 1, x[i*line:], -1, x[i*line+width:])
	}
	down := dst[g.across*width : g.rows*width]
	kernel.Combine(down, 1, x, -1, x[line:])
}

func (g *grid) Adjoint(dst, y []float64, width int) {
	line, inner := g.length*width, (g.length-1)*width
	down := y[g.across*width : g.rows*width]
	copy(dst, down)
	clear(dst[len(down):][:line])
	kernel.Axpy(-1, down, dst[line:])
	for i := 0; i < g.lines && inner > 0; i++ {
		kernel.Axpy(1, y[i*inner:][:inner], dst[i*line:])
		kernel.Axpy(-1, y[i*inner:][:inner], dst[i*line+width:])
	}
}

func (g *grid) listEntries() *kernel.CSR {
	m := &kernel.CSR{
		Rows: g.rows, Cols: g.cols,
		Start: make([]int, g.rows+1), Index: make([]int32, 2*g.rows), Value: make([]float64, 2*g.rows),
	}
	shape := g.Grid()
	for k := range g.rows {
		from, to := shape.Edge(k)
		m.Start[k+1] = 2*k + 2
		m.Index[2*k], m.Index[2*k+1] = int32(from), int32(to)
		m.Value[2*k], m.Value[2*k+1] = 1, -1
	}
	return m
}
