package wire

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Values are the numbers of a data set.
type Values struct {
	X       kernel.Matrix // nil for a signal
	Scale   []float64     // multiplies each column of X, or is nil
	Y       []float64
	Weights []float64 // of the rows, or nil
}

// How X is laid out in a message.
const (
	noMatrix = iota
	denseMatrix
	sparseMatrix
)

// words bounds the size of the encoding.
func (v *Values) words() int {
	words := 16 + len(v.Scale) + len(v.Y) + len(v.Weights)
	if v.X != nil {
		rows, _ := v.X.Dims()
		words += rows + v.X.Stored() + wordsFor[int32](v.X.Stored())
	}
	return words
}

func putValues(e *encoder, v *Values) {
	e.words = slices.Grow(e.words, v.words()) // so that the arrays below stay where they are
	putArray(e, v.Scale)
	putArray(e, v.Y)
	putArray(e, v.Weights)
	if v.X == nil {
		e.int(noMatrix)
		return
	}
	rows, cols := v.X.Dims()
	scratch := make([]float64, cols)
	if v.X.Stored() >= rows*cols {
		e.words = append(e.words, denseMatrix, uint64(rows), uint64(cols))
		data := extend[float64](e, rows*cols)
		for i := range rows {
			ReadRow(data[i*cols:][:cols], v.X, i, scratch)
		}
		return
	}
	e.words = append(e.words, sparseMatrix, uint64(rows), uint64(cols))
	start, index, values := extend[int](e, rows+1), extend[int32](e, v.X.Stored()), extend[float64](e, v.X.Stored())
	for i := range rows {
		rowIndex, rowValues := v.X.Row(i, scratch)
		copy(index[start[i]:], rowIndex)
		start[i+1] = start[i] + copy(values[start[i]:], rowValues)
	}
}

// ReadRow writes a row's entries into dst, which holds zeros.
func ReadRow(dst []float64, x kernel.Matrix, row int, scratch []float64) {
	index, values := x.Row(row, scratch)
	if index == nil {
		copy(dst, values)
	}
	for k, j := range index {
		dst[j] = values[k]
	}
}

// getValues leaves the arrays where they lie.
func getValues(d *decoder) *Values {
	v := &Values{Scale: getArray[float64](d), Y: borrowArray[float64](d), Weights: borrowArray[float64](d)}
	switch d.upTo(sparseMatrix) {
	case denseMatrix:
		v.X = &kernel.Dense{Rows: d.int(), Cols: d.int(), Data: borrowArray[float64](d)}
	case sparseMatrix:
		v.X = &kernel.CSR{
			Rows: d.int(), Cols: d.int(),
			Start: borrowArray[int](d), Index: borrowArray[int32](d), Value: borrowArray[float64](d),
		}
	}
	return v
}
