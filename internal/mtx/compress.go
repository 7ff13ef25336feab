package mtx

import (
	"cmp"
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

// Rows cost memory even when empty, so a few bytes must not be able to ask for billions.
const (
	freeRows     = 1 << 22
	rowsPerEntry = 1000
)

// Compress gathers entries in any order, all within the shape, into rows. Entries at one place are
// summed and zeros dropped. It overwrites the entries.
func Compress(name string, rows, cols int, entries []Entry) (*kernel.CSR, error) {
	if rows > freeRows && rows/rowsPerEntry > len(entries) {
		return nil, fault.Input("%s has %d rows for %d entries; the limit is %d rows, or %d an entry", name, rows, len(entries), freeRows, rowsPerEntry)
	}
	x := &kernel.CSR{Rows: rows, Cols: cols, Start: make([]int, rows+1), Index: make([]int32, len(entries)), Value: make([]float64, len(entries))}
	for _, e := range entries {
		x.Start[e.Row+1]++
	}
	for i := range rows {
		x.Start[i+1] += x.Start[i]
	}
	next := slices.Clone(x.Start)
	for _, e := range entries {
		x.Index[next[e.Row]], x.Value[next[e.Row]] = e.Col, e.Value
		next[e.Row]++
	}
	stored := 0
	for i := range rows {
		row := entries[:0]
		for k := x.Start[i]; k < next[i]; k++ {
			row = append(row, Entry{Col: x.Index[k], Value: x.Value[k]})
		}
		x.Start[i] = stored
		for _, e := range merge(row) {
			if math.IsInf(e.Value, 0) || math.IsNaN(e.Value) {
				return nil, fault.Input("%s: row %d, column %d is %g", name, i+1, e.Col+1, e.Value)
			}
			x.Index[stored], x.Value[stored] = e.Col, e.Value
			stored++
		}
	}
	x.Start[rows], x.Index, x.Value = stored, x.Index[:stored], x.Value[:stored]
	return x, nil
}

// merge sorts a row, sums what shares a column, and drops zeros.
func merge(row []Entry) []Entry {
	slices.SortStableFunc(row, func(a, b Entry) int { return cmp.Compare(a.Col, b.Col) })
	merged := row[:0]
	for _, e := range row {
		if last := len(merged) - 1; last >= 0 && merged[last].Col == e.Col {
			merged[last].Value += e.Value
		} else {
			merged = append(merged, e)
		}
	}
	return slices.DeleteFunc(merged, func(e Entry) bool { return e.Value == 0 })
}
