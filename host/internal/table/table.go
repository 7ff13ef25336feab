// Package table turns files, or matrices in memory, into the rows that a solver reads.
//
// A reader gives blocks of the file's own columns. A survey gathers what in them is no number, and once
// the file has passed its review, a coder turns levels, gaps and ids into the features.
//
// A caller's steps, in order: Load or FromMemory gives a Table; Correlation describes its raw columns;
// NormalizeRows scales its rows; Encode gives the targets once the loss is known, with the Schema
// that a model keeps; Scale gives the multipliers that standardise its columns. A test file is
// loaded with that Schema in its Source, and its targets come from EncodeAs.
package table

import (
	"slices"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Table is a data set: a matrix, and what goes with each of its rows.
type Table struct {
	// Name is the file's, for messages.
	Name string
	// X is a *kernel.CSR, *kernel.Dense, *kernel.Dense32 or a caller's *kernel.CSC. It is nil for a
	// signal, which has targets and no features.
	X    kernel.Matrix
	Rows int
	// TotalRows counts the rows of every Share.
	TotalRows int
	// Weights are the rows' weights, or nil for equal ones.
	Weights []float64
	// Offsets are added to the rows' margins. They are nil without data.offset.
	Offsets []float64
	// Observed says which cells of a Schema.Matrix the file has, row by row. It is nil if it has them all.
	Observed []bool
	// RowNames are those of a Schema.Matrix, or nil.
	RowNames *RowNames
	Schema   Schema
	// Unpredicted lists the rows of a file to predict from that lack what the model needs.
	Unpredicted []int32
	// Mapped says that X lies in a file, so that reading its rows in order is far faster.
	Mapped bool
	// Notes say, a line each, what the user should know of how the file was read: lines skipped,
	// columns left out, features ignored.
	Notes []string

	cells cells
	// kept numbers the rows among the file's, where data.missing has dropped some.
	kept []int32
	gaps *gaps // nil unless some cells hold means
	// whole holds the cells of every share's rows, or is nil when the table is not a share.
	whole *cells
	share Share
	// borrowed says that X must not be written to.
	borrowed bool
	held     resources
}

// HasTargets reports whether the rows have targets, which those of a prediction file may lack.
func (t *Table) HasTargets() bool { return len(t.cells.targets) > 0 }

// FileRow gives a row's place among those of the file, from 0. The table may be nil.
func (t *Table) FileRow(i int) int {
	if t == nil || t.kept == nil || i >= len(t.kept) {
		return i
	}
	return int(t.kept[i])
}

// Bytes is the size of the matrix.
func (t *Table) Bytes() int {
	switch x := t.X.(type) {
	case *kernel.Dense:
		return 8 * len(x.Data)
	case *kernel.Dense32:
		return 4 * len(x.Data)
	case *kernel.CSR:
		return 12*len(x.Value) + 8*len(x.Start)
	case *kernel.CSC:
		return 12*len(x.Value) + 8*len(x.Start)
	}
	return 0
}

// OfAllShares gives the targets, weights and tasks of every share's rows, without a matrix. A table
// that is no share gives itself.
func (t *Table) OfAllShares() *Table {
	if t.whole == nil {
		return t
	}
	all := &Table{Name: t.Name, Rows: t.TotalRows, TotalRows: t.TotalRows, Schema: t.Schema}
	all.setCells(*t.whole)
	return all
}

func (t *Table) setCells(c cells) {
	t.cells, t.Weights, t.Offsets = c, c.rowWeights(), c.offset.numbers()
}

// Without shares the table's rows, and gives the listed ones a weight of 0. It has no targets, since
// the table's own serve.
func Without(t *Table, rows []int32) *Table {
	weights := slices.Repeat([]float64{1}, t.Rows)
	copy(weights, t.Weights)
	for _, i := range rows {
		weights[i] = 0
	}
	return &Table{Name: t.Name, X: t.X, Rows: t.Rows, TotalRows: t.Rows, Weights: weights, Offsets: t.Offsets, Schema: t.Schema, Mapped: t.Mapped, borrowed: true, gaps: t.gaps}
}

// Close unmaps a mapped table, after which X must not be used. For others it does nothing.
func (t *Table) Close() error { return t.held.close() }

// Subset copies the listed rows into a table of their own, in the order given.
func (t *Table) Subset(rows []int32) *Table {
	sub := &Table{Name: t.Name, Rows: len(rows), TotalRows: len(rows), Schema: t.Schema}
	sub.setCells(t.cells.pick(rows))
	sub.X, sub.gaps = CopyRows(t.X, rows), t.gaps.pick(rows)
	return sub
}

// CopyRows copies the listed rows of a table's matrix, which may be nil.
func CopyRows(x kernel.Matrix, rows []int32) kernel.Matrix {
	switch x := x.(type) {
	case *kernel.Dense:
		return &kernel.Dense{Rows: len(rows), Cols: x.Cols, Data: Pick(x.Data, x.Cols, rows)}
	case *kernel.Dense32:
		return &kernel.Dense32{Rows: len(rows), Cols: x.Cols, Data: Pick(x.Data, x.Cols, rows)}
	case *kernel.CSR:
		return pickSparseRows(x, rows)
	case *kernel.CSC:
		return pickSparseRows(byRows(x), rows)
	}
	return nil
}

// byRows copies a matrix into compressed rows.
func byRows(x *kernel.CSC) *kernel.CSR { return x.Transposed().Transpose() }

// Pick copies some rows of a row-major array, which may be nil.
func Pick[T array.Stored](data []T, width int, rows []int32) []T {
	if data == nil {
		return nil
	}
	picked := make([]T, 0, len(rows)*width)
	for _, i := range rows {
		picked = append(picked, data[int(i)*width:][:width]...)
	}
	return picked
}

func pickSparseRows(x *kernel.CSR, rows []int32) *kernel.CSR {
	start := make([]int, len(rows)+1)
	for k, i := range rows {
		start[k+1] = start[k] + x.Start[i+1] - x.Start[i]
	}
	stored := start[len(rows)]
	sub := &kernel.CSR{Rows: len(rows), Cols: x.Cols, Start: start, Index: make([]int32, stored), Value: make([]float64, stored)}
	for k, i := range rows {
		copy(sub.Index[start[k]:], x.Index[x.Start[i]:x.Start[i+1]])
		copy(sub.Value[start[k]:], x.Value[x.Start[i]:x.Start[i+1]])
	}
	return sub
}
