package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/kernel"
)

// NormalizeRows scales each row to unit length, once; a row of zeros stays. It works in place,
// except that mapped data and a caller's own are copied first.
func (t *Table) NormalizeRows() error {
	if t.Schema.Normalized || t.X == nil {
		return nil
	}
	if _, single := t.X.(*kernel.Dense32); t.borrowed || single {
		if err := t.copyMatrix(); err != nil {
			return err
		}
	}
	switch x := t.X.(type) {
	case *kernel.Dense:
		for row := range slices.Chunk(x.Data, x.Cols) {
			normalize(row)
		}
	case *kernel.CSR:
		for i := range x.Rows {
			normalize(x.Value[x.Start[i]:x.Start[i+1]])
		}
	}
	t.Schema.Normalized = true
	return nil
}

func normalize(row []float64) {
	squares := kernel.Dot(row, row)
	if isSafeSquare(squares) {
		kernel.Scale(row, 1/math.Sqrt(squares), row)
	} else if largest := kernel.MaxAbs(row); largest > 0 { // the squares overflow or underflow
		for k := range row {
			row[k] /= largest
		}
		floats.Scale(1/floats.Norm(row, 2), row)
	}
}

// isSafeSquare reports whether a sum of squares is far from overflow and underflow.
func isSafeSquare(squares float64) bool { return 1e-280 < squares && squares < 1e280 }

// copyMatrix gives the table values of its own, in double precision.
func (t *Table) copyMatrix() error {
	if err := memory.CheckFits(t.Name, "a copy with normalised rows (convert with data.normalize=rows instead)", 8*t.X.Stored()); err != nil {
		return err
	}
	switch x := t.X.(type) {
	case *kernel.Dense:
		t.X = &kernel.Dense{Rows: x.Rows, Cols: x.Cols, Data: slices.Clone(x.Data)}
	case *kernel.Dense32:
		data := make([]float64, len(x.Data))
		for k, v := range x.Data {
			data[k] = float64(v)
		}
		t.X = &kernel.Dense{Rows: x.Rows, Cols: x.Cols, Data: data}
	case *kernel.CSR:
		t.X = &kernel.CSR{Rows: x.Rows, Cols: x.Cols, Start: x.Start, Index: x.Index, Value: slices.Clone(x.Value)}
	case *kernel.CSC:
		t.X = byRows(x)
	}
	t.borrowed, t.Mapped = false, false
	err := t.CheckFiles()
	if _, dense := t.X.(*kernel.Dense); dense { // a sparse copy shares its indices
		t.held.mappings = nil
	}
	return err
}
