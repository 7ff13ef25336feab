package table

import (
	"math/bits"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// UsedColumns lists the columns of a sparse matrix that have an entry, and gives the matrix of only
// those, which shares the values. Both are nil unless there are between 1 and most of them.
func UsedColumns(x kernel.Matrix, most int) ([]int32, kernel.Matrix) {
	switch x := x.(type) {
	case *kernel.CSR:
		return usedByRows(x, most)
	case *kernel.CSC:
		var used []int32
		start := []int{x.Start[0]}
		for j := 0; j < x.Cols && len(used) <= most; j++ {
			if x.Start[j+1] > x.Start[j] {
				used, start = append(used, int32(j)), append(start, x.Start[j+1])
			}
		}
		if used != nil && len(used) <= most {
			return used, &kernel.CSC{Rows: x.Rows, Cols: len(used), Start: start, Index: x.Index, Value: x.Value}
		}
	}
	return nil, nil
}

// usedByRows keeps a bit a column, so that a huge index costs next to nothing.
func usedByRows(x *kernel.CSR, most int) ([]int32, kernel.Matrix) {
	seen, count := make([]uint64, (x.Cols+63)/64), 0
	first, end := x.Start[0], x.Start[x.Rows]
	for _, j := range x.Index[first:end] {
		word, bit := &seen[j>>6], uint(j&63)
		count += int(^*word >> bit & 1)
		if *word |= 1 << bit; count > most {
			return nil, nil
		}
	}
	if count == 0 {
		return nil, nil
	}
	used, before := make([]int32, 0, count), make([]int32, len(seen))
	for k, word := range seen {
		for before[k] = int32(len(used)); word != 0; word &= word - 1 {
			used = append(used, int32(64*k+bits.TrailingZeros64(word)))
		}
	}
	narrow := &kernel.CSR{Rows: x.Rows, Cols: count, Start: x.Start, Index: make([]int32, end), Value: x.Value}
	for k, j := range x.Index[first:end] {
		narrow.Index[first+k] = before[j>>6] + int32(bits.OnesCount64(seen[j>>6]&(1<<(j&63)-1)))
	}
	return used, narrow
}

// withoutColumns removes some columns, which rise, from a builder's matrix. It works in place, so that
// a column of ids does not double a large table's memory, and every rank keeps the same form.
func withoutColumns(x kernel.Matrix, columns []int32) kernel.Matrix {
	switch x := x.(type) {
	case *kernel.Dense:
		kept := x.Data[:0]
		for row := range slices.Chunk(x.Data, x.Cols) {
			from := int32(0)
			for _, j := range columns {
				kept, from = append(kept, row[from:j]...), j+1
			}
			kept = append(kept, row[from:]...)
		}
		x.Cols, x.Data = x.Cols-len(columns), kept
	case *kernel.CSR:
		from, stored := 0, 0
		for i, end := range x.Start[1:] {
			for k := from; k < end; k++ {
				if before, removed := slices.BinarySearch(columns, x.Index[k]); !removed {
					x.Index[stored], x.Value[stored] = x.Index[k]-int32(before), x.Value[k]
					stored++
				}
			}
			from, x.Start[i+1] = end, stored
		}
		x.Cols, x.Index, x.Value = x.Cols-len(columns), x.Index[:stored], x.Value[:stored]
	}
	return x
}
