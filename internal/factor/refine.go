package factor

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// refinement wins back the digits that are lost when the long rows far outweigh the rest.
type refinement struct {
	needed                bool
	d                     []float64
	c                     [][]float64
	all                   []int32
	rhs, residual, images []float64
}

const (
	// harmlessGrowth leaves a solution about ten correct digits.
	harmlessGrowth = 1e6
	maxRefinements = 8
)

// prepare copies the weights if they will be needed, since the caller may go on to change them.
func (r *refinement) prepare(growth float64, d []float64, c [][]float64) {
	if r.needed = growth > harmlessGrowth; !r.needed {
		return
	}
	if r.c == nil {
		r.c = make([][]float64, len(c))
	}
	r.d = append(r.d[:0], d...)
	for b, weights := range c {
		r.c[b] = append(r.c[b][:0], weights...)
		if len(r.all) < len(weights) {
			r.all = kernel.RowNumbers(len(weights))
		}
	}
}

func (f *Normal) solveRefined(x []float64, width int) {
	r := &f.repair
	r.rhs = append(r.rhs[:0], x...)
	f.solveOnce(x, width)
	previous := math.Inf(1)
	for range maxRefinements {
		step := f.residual(x, width)
		f.solveOnce(step, width)
		size := kernel.MaxAbs(step)
		if !(size < previous/2) {
			return
		}
		kernel.Axpy(1, step, x)
		if previous = size; size <= 1e-8*kernel.MaxAbs(x) { // what is left is about its square
			return
		}
	}
}

func (f *Normal) residual(x []float64, width int) []float64 {
	r := &f.repair
	residual := resized(&r.residual, len(x))
	copy(residual, x)
	scaleRows(residual, r.d, width)
	for b, block := range f.blocks {
		images := resized(&r.images, block.Rows*width)
		block.Multiply(images, x, width)
		scaleRows(images, r.c[b][:block.Rows], width)
		block.Accumulate(residual, images, width, r.all[:block.Rows])
	}
	kernel.Combine(residual, 1, r.rhs, -1, residual)
	return residual
}

func scaleRows(x, factors []float64, width int) {
	if width == 1 {
		kernel.Mul(x, x, factors)
		return
	}
	for i, factor := range factors {
		row := x[i*width:][:width]
		kernel.Scale(row, factor, row)
	}
}
