package factor

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Wider bands than this are left to the general factor.
const maxBandwidth = 8

// band is L·D·Lᵀ in the given order, for rows whose entries lie close together.
type band struct {
	reach  int
	blocks []*kernel.CSR
	rows   []rowRef
	// below[i*reach+j] is L's entry j+1 rows under the diagonal in column i.
	below []float64
	// scale is D during a factorisation, and 1/√D after it.
	scale []float64
}

func bandwidth(blocks []*kernel.CSR, rows []rowRef) (reach int) {
	for _, row := range rows {
		index, _ := row.entries(blocks)
		reach = max(reach, int(index[len(index)-1]-index[0]))
	}
	return reach
}

func newBand(n, reach int, blocks []*kernel.CSR, rows []rowRef) *band {
	return &band{reach: reach, blocks: blocks, rows: rows, below: make([]float64, n*reach), scale: make([]float64, n)}
}

func (b *band) assemble(d []float64, c [][]float64) {
	below, diagonal, reach := b.below, b.scale, b.reach
	clear(below)
	copy(diagonal, d)
	for _, row := range b.rows {
		index, values := row.entries(b.blocks)
		weight := row.weight(c)
		for e, i := range index {
			weighted, column := weight*values[e], int(i)*(reach-1)-1
			diagonal[i] += weighted * values[e]
			for later := e + 1; later < len(index); later++ {
				below[column+int(index[later])] += weighted * values[later]
			}
		}
	}
}

func (b *band) factor(d []float64, c [][]float64) bool {
	b.assemble(d, c)
	below, diagonal, reach := b.below, b.scale, b.reach
	for i := range diagonal {
		pivot := diagonal[i]
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		inverse, column := 1/pivot, below[i*reach:][:min(reach, len(diagonal)-1-i)]
		for j, entry := range column {
			multiplier, target := entry*inverse, below[(i+1+j)*reach:]
			diagonal[i+1+j] -= multiplier * entry
			for k, other := range column[j+1:] {
				target[k] -= multiplier * other
			}
			column[j] = multiplier
		}
		diagonal[i] = math.Sqrt(inverse)
	}
	return true
}

func (b *band) forward(x []float64, width int) {
	n := len(b.scale)
	if width == 1 {
		b.forwardVector(x)
	} else {
		for i := range n {
			for j := range min(b.reach, n-1-i) {
				kernel.Axpy(-b.below[i*b.reach+j], x[i*width:][:width], x[(i+1+j)*width:])
			}
		}
	}
	scaleRows(x, b.scale, width)
}

func (b *band) backward(x []float64, width int) {
	n := len(b.scale)
	if scaleRows(x, b.scale, width); width == 1 {
		b.backwardVector(x)
		return
	}
	for i := n - 1; i >= 0; i-- {
		for j := range min(b.reach, n-1-i) {
			kernel.Axpy(-b.below[i*b.reach+j], x[(i+1+j)*width:][:width], x[i*width:])
		}
	}
}

// Each unknown waits for the one before, so the two sweeps keep that one in a register and use it last.

func (b *band) forwardVector(x []float64) {
	below, reach := b.below, b.reach
	if reach == 0 {
		return
	}
	last := x[0]
	for i := 1; i < len(x); i++ {
		total := x[i]
		for j := min(reach, i); j > 1; j-- {
			total -= below[(i-j)*reach+j-1] * x[i-j]
		}
		last = total - below[(i-1)*reach]*last
		x[i] = last
	}
}

func (b *band) backwardVector(x []float64) {
	below, reach := b.below, b.reach
	if reach == 0 {
		return
	}
	last := x[len(x)-1]
	for i := len(x) - 2; i >= 0; i-- {
		total := x[i]
		for j := min(reach, len(x)-1-i); j > 1; j-- {
			total -= below[i*reach+j-1] * x[i+j]
		}
		last = total - below[i*reach]*last
		x[i] = last
	}
}

func (b *band) work() (factor, solve float64) {
	n, side := float64(len(b.scale)), float64(b.reach+1)
	return (n + float64(len(b.rows))) * side * side, n * (4*side - 2)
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
