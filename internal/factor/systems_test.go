package factor

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// matrix builds a block from each row's columns, with random values.
func matrix(random *rand.Rand, n, rows int, columns func(i int) []int) *kernel.CSR {
	a := &kernel.CSR{Rows: rows, Cols: n, Start: []int{0}}
	for i := range rows {
		for _, j := range slices.Compact(slices.Sorted(slices.Values(columns(i)))) {
			a.Index, a.Value = append(a.Index, int32(j)), append(a.Value, random.NormFloat64())
		}
		a.Start = append(a.Start, len(a.Index))
	}
	return a
}

func run(first, count int) []int {
	columns := make([]int, count)
	for i := range columns {
		columns[i] = first + i
	}
	return columns
}

func banded(random *rand.Rand, n, reach int) *kernel.CSR {
	return matrix(random, n, n-reach, func(i int) []int { return run(i, reach+1) })
}

func dense(random *rand.Rand, n, rows int) *kernel.CSR {
	return matrix(random, n, rows, func(int) []int { return run(0, n) })
}

func scattered(random *rand.Rand, n, rows, most int) *kernel.CSR {
	return matrix(random, n, rows, func(int) []int { return random.Perm(n)[:random.IntN(min(most, n)+1)] })
}

func blockDiagonal(random *rand.Rand, blocks, side, rows int) *kernel.CSR {
	return matrix(random, blocks*side, rows, func(i int) []int { return run(i*blocks/rows*side, side) })
}

// grid joins each cell to those right of and below it, and with diagonals is a planar triangulation.
func grid(random *rand.Rand, side int, diagonals bool) *kernel.CSR {
	var edges [][]int
	for i := range side * side {
		right, below := i%side < side-1, i/side < side-1
		if right {
			edges = append(edges, []int{i, i + 1})
		}
		if below {
			edges = append(edges, []int{i, i + side})
		}
		if right && below && diagonals {
			flip := random.IntN(2)
			edges = append(edges, []int{i + flip, i + side + 1 - flip})
		}
	}
	return matrix(random, side*side, len(edges), func(i int) []int { return edges[i] })
}

func uniform(random *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 0.5 + random.Float64()
	}
	return x
}

// weights are spread over the given number of decades, and a tenth are zero.
func weights(random *rand.Rand, blocks []*kernel.CSR, decades float64) [][]float64 {
	c := make([][]float64, len(blocks))
	for b, block := range blocks {
		c[b] = make([]float64, block.Rows)
		for i := range c[b] {
			if random.IntN(10) > 0 {
				c[b][i] = math.Pow(10, decades*(random.Float64()-0.5))
			}
		}
	}
	return c
}

// times multiplies by the system's matrix, by its definition.
func times(blocks []*kernel.CSR, d []float64, c [][]float64, x []float64, width int) []float64 {
	y := make([]float64, len(x))
	for at := range x {
		y[at] = d[at/width] * x[at]
	}
	for b, block := range blocks {
		for at := range block.Rows * width {
			index, values := block.Row(at/width, nil)
			image := 0.0
			for e, j := range index {
				image += values[e] * x[int(j)*width+at%width]
			}
			for e, j := range index {
				y[int(j)*width+at%width] += c[b][at/width] * image * values[e]
			}
		}
	}
	return y
}
