package kernel

import (
	"math"
	"slices"
)

// RowNumbers returns 0 to n-1.
func RowNumbers(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Transpose returns a new matrix whose rows are the columns of a.
func (a *CSR) Transpose() *CSR {
	rows, cols := a.Cols, a.Rows
	// Filling row i moves next[i+1] from that row's start to its end, which leaves Start.
	next := make([]int, rows+2)
	for j := range cols {
		index, _ := a.Row(j, nil)
		for _, i := range index {
			next[i+2]++
		}
	}
	for i := 2; i < len(next); i++ {
		next[i] += next[i-1]
	}
	toIndex, toValue := make([]int32, next[rows+1]), make([]float64, next[rows+1])
	for j := range cols {
		index, values := a.Row(j, nil)
		for k, i := range index {
			at := &next[i+1]
			toIndex[*at], toValue[*at] = int32(j), values[k]
			*at++
		}
	}
	return &CSR{Rows: rows, Cols: cols, Start: next[:rows+1], Index: toIndex, Value: toValue}
}

// Sized returns buffer with the given length. If it is too small, a new one with room to spare
// replaces it.
func Sized[T any](buffer []T, length int) []T {
	const small = 1 << 16
	switch {
	case buffer == nil && length > small:
		return make([]T, length)
	case buffer == nil || cap(buffer) < length:
		return make([]T, length, length+length/4)
	}
	return buffer[:length]
}

// AppendRow adds a last row, whose indices must rise.
func (a *CSR) AppendRow(index []int32, values []float64) {
	a.Index, a.Value = append(a.Index, index...), append(a.Value, values...)
	a.EndRow()
}

// Put adds an entry to the row that EndRow will close, unless it is 0.
func (a *CSR) Put(column int, value float64) {
	if value != 0 {
		a.Index, a.Value = append(a.Index, int32(column)), append(a.Value, value)
	}
}

// EndRow makes a row of the entries after the last row's.
func (a *CSR) EndRow() {
	if len(a.Start) == 0 {
		a.Start = append(a.Start, 0)
	}
	a.Start, a.Rows = append(a.Start, len(a.Index)), a.Rows+1
}

// NewCSR returns a matrix with no rows yet, and room for so many entries.
func NewCSR(cols, entries int) *CSR {
	return &CSR{Cols: cols, Start: []int{0}, Index: make([]int32, 0, entries), Value: make([]float64, 0, entries)}
}

// AppendKronecker adds the rows of b acting on a row-major matrix of the given width, one for each
// entry of the product. Entry i of that matrix is a's column place[i], or is left out if that is negative.
func (a *CSR) AppendKronecker(b *CSR, width int, place []int32) {
	a.Start = slices.Grow(a.Start, b.Rows*width)
	for row := range b.Rows {
		for c := range width {
			for k := b.Start[row]; k < b.Start[row+1]; k++ {
				if at := place[int(b.Index[k])*width+c]; at >= 0 {
					a.Put(int(at), b.Value[k])
				}
			}
			a.EndRow()
		}
	}
}

// ColumnSquares writes the diagonal of aᵀ·diag(weights)·a.
func (a *CSR) ColumnSquares(dst, weights []float64) {
	clear(dst)
	for row, weight := range weights {
		for k := a.Start[row]; k < a.Start[row+1]; k++ {
			dst[a.Index[k]] += weight * a.Value[k] * a.Value[k]
		}
	}
}

// Magnitudes returns, for each entry of a·x, the sum of the magnitudes of its terms.
func (a *CSR) Magnitudes(x []float64, width int) []float64 {
	sums := make([]float64, a.Rows*width)
	for row := range a.Rows {
		for k := a.Start[row]; k < a.Start[row+1]; k++ {
			for c := range width {
				sums[row*width+c] += math.Abs(a.Value[k] * x[int(a.Index[k])*width+c])
			}
		}
	}
	return sums
}

// Places gives each of size entries its place in the list, or -1.
func Places(entries []int32, size int) []int32 {
	places := slices.Repeat([]int32{-1}, size)
	for at, i := range entries {
		places[i] = int32(at)
	}
	return places
}

// Gather returns the listed entries of v.
func Gather(v []float64, entries []int32) []float64 {
	part := make([]float64, len(entries))
	for at, i := range entries {
		part[at] = v[i]
	}
	return part
}

// Lines cuts count vectors of a length, and then extra more numbers, out of storage, which it sizes.
// Each starts on a cache line, since a vector load that straddles two costs twice as much.
func Lines(storage []float64, count, length, extra int) (lines [][]float64, all []float64) {
	const line = 8
	stride := roundUp(length, line)
	all, lines = Sized(storage, count*stride+extra), make([][]float64, count)
	for k := range lines {
		lines[k] = all[k*stride:][:length]
	}
	return lines, all
}
