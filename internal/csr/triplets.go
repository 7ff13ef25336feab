package csr

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Entry is a value at a row and column, from 0.
type Entry struct {
	Row, Col int32
	Value    float64
}

// Gather builds the matrix of entries that come in any order, all within the shape.
func Gather(rows, cols int, entries []Entry) *kernel.CSR {
	start := make([]int, rows+1)
	for _, e := range entries {
		start[e.Row+1]++
	}
	for i := range rows {
		start[i+1] += start[i]
	}
	index, value, next := make([]int32, len(entries)), make([]float64, len(entries)), slices.Clone(start)
	for _, e := range entries {
		index[next[e.Row]], value[next[e.Row]] = e.Col, e.Value
		next[e.Row]++
	}
	// Merging only shortens a row, so the result can overwrite what has been read.
	unmerged := &kernel.CSR{Start: start, Index: index, Value: value}
	return assemble(rows, cols, index[:0], value[:0], func(r *Row, i int) { r.AddRow(1, unmerged, i) })
}

// Rows cost memory even when empty, so a few bytes must not be able to ask for billions.
const (
	freeRows     = 1 << 22
	rowsPerEntry = 1000
)

// OfFile is Gather for the entries of the named file, which is refused if it has too many empty
// rows or an entry that is not finite.
func OfFile(name string, rows, cols int, entries []Entry) (*kernel.CSR, error) {
	if rows > freeRows && rows/rowsPerEntry > len(entries) {
		return nil, fault.Input("%s has %d rows for %d entries; the limit is %d rows, or %d an entry", name, rows, len(entries), freeRows, rowsPerEntry)
	}
	m := Gather(rows, cols, entries)
	if k := slices.IndexFunc(m.Value, func(v float64) bool { return math.IsInf(v, 0) || math.IsNaN(v) }); k >= 0 {
		row, _ := slices.BinarySearch(m.Start, k+1)
		return nil, fault.Input("%s: row %d, column %d is %g", name, row, m.Index[k]+1, m.Value[k])
	}
	return m, nil
}

// Append adds an entry to those of a file that promised so many. It makes room in a few large steps:
// the promise may be false, so it is not trusted all at once.
func Append(entries []Entry, promised, row, col int, value float64) []Entry {
	if held := len(entries); held == cap(entries) {
		room := promised - held
		if room <= 0 {
			room = promised // for the mirrored entries of a symmetric matrix
		}
		entries = slices.Grow(entries, min(room, max(1<<16, 8*held)))
	}
	return append(entries, Entry{Row: int32(row), Col: int32(col), Value: value})
}
