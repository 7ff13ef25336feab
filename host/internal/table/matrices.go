package table

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Sparse is a matrix in compressed rows: row i has Value[k] in column Index[k], from 0, for k from
// Start[i] up to Start[i+1].
type Sparse struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float64
}

// Dense32 is a row-major matrix in single precision. It is a gonum matrix.
type Dense32 struct {
	Rows, Cols int
	Data       []float32
}

// Dims implements mat.Matrix.
func (a *Dense32) Dims() (rows, cols int) { return a.Rows, a.Cols }

// At implements mat.Matrix.
func (a *Dense32) At(i, j int) float64 {
	checkPlace(a, i, j)
	return float64(a.Data[i*a.Cols+j])
}

// T implements mat.Matrix.
func (a *Dense32) T() mat.Matrix { return mat.Transpose{Matrix: a} }

// borrow checks the matrix, and gives it as the kernels read it.
func (a *Dense32) borrow(gaps bool) (kernel.Matrix, error) {
	switch {
	case a == nil:
		return nil, fault.Input("%s has a nil *Dense32 as X", memoryName)
	case a.Rows < 0 || a.Cols < 1 || len(a.Data)%a.Cols != 0 || len(a.Data)/a.Cols != a.Rows:
		return nil, fault.Input("%s: a Dense32 of %d by %d has %d values; it needs a column or more, and a value for each entry", memoryName, a.Rows, a.Cols, len(a.Data))
	}
	if k := firstUnusable(a.Data, gaps); k >= 0 {
		return nil, notFinite(memoryName, k/a.Cols, k%a.Cols, float64(a.Data[k]))
	}
	return new(kernel.Dense32(*a)), nil
}

// CSC is a matrix in compressed columns: column j has Value[k] in row Index[k], from 0, for k from
// Start[j] up to Start[j+1]. A column's rows must rise. It is a gonum matrix.
type CSC struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float64
}

// Dims implements mat.Matrix.
func (a *CSC) Dims() (rows, cols int) { return a.Rows, a.Cols }

// At implements mat.Matrix.
func (a *CSC) At(i, j int) float64 {
	checkPlace(a, i, j)
	if k, stored := slices.BinarySearch(a.Index[a.Start[j]:a.Start[j+1]], int32(i)); stored {
		return a.Value[a.Start[j]+k]
	}
	return 0
}

// T implements mat.Matrix.
func (a *CSC) T() mat.Matrix { return mat.Transpose{Matrix: a} }

// borrow checks the matrix, and gives it as the kernels read it.
func (a *CSC) borrow(gaps bool) (kernel.Matrix, error) {
	if a == nil {
		return nil, fault.Input("%s has a nil *CSC as X", memoryName)
	}
	x := new(kernel.CSC(*a))
	columns := x.Transposed()
	if a.Cols < 1 || !startsAreSound(columns) {
		return nil, fault.Input("%s: a CSC needs a column or more, a start for each and one more, rising from 0 to the number of values, and an index for each value", memoryName)
	}
	for j := range a.Cols {
		index, values := columns.Row(j, nil)
		if !csr.IsRising(index) {
			return nil, fault.Input("%s: the row indices from Start[%d] do not rise; sort each column's, and add up repeated entries", memoryName, j)
		}
		if len(index) > 0 && (index[0] < 0 || int(index[len(index)-1]) >= a.Rows) {
			return nil, fault.Input("%s: a row index from Start[%d] is outside 0 to %d", memoryName, j, a.Rows-1)
		}
		if k := firstUnusable(values, gaps); k >= 0 {
			return nil, notFinite(memoryName, int(index[k]), j, values[k])
		}
	}
	return x, nil
}

// checkPlace panics as gonum's own matrices do.
func checkPlace(a mat.Matrix, i, j int) {
	if rows, cols := a.Dims(); i < 0 || i >= rows || j < 0 || j >= cols {
		panic(mat.ErrIndexOutOfRange)
	}
}

func startsAreSound(x *kernel.CSR) bool {
	return x.Rows >= 0 && x.Cols >= 0 && len(x.Start) == x.Rows+1 && len(x.Index) == len(x.Value) &&
		x.Start[0] == 0 && x.Start[x.Rows] == len(x.Index) && slices.IsSorted(x.Start)
}

func checkStarts(name string, x *kernel.CSR) error {
	if !startsAreSound(x) {
		return fault.Input("%s: a sparse matrix needs a start for each row and one more, rising from 0 to the number of values, and an index for each value", name)
	}
	return nil
}

func checkIndices(name string, x *kernel.CSR) error {
	if k := slices.IndexFunc(x.Index, func(j int32) bool { return j < 0 || int(j) >= x.Cols }); k >= 0 {
		return fault.Input("%s: the column index %d is outside 0 to %d", name, x.Index[k], x.Cols-1)
	}
	return nil
}

func isCanonical(x *kernel.CSR) bool {
	for i := range x.Rows {
		if !csr.IsRising(x.Index[x.Start[i]:x.Start[i+1]]) {
			return false
		}
	}
	return !slices.Contains(x.Value, 0)
}

// borrowDense returns the matrix's own storage if a table can use it as it is, or nil.
func borrowDense(x mat.Matrix) kernel.Matrix {
	dense, ok := x.(*mat.Dense)
	if !ok || dense.RawMatrix().Stride != dense.RawMatrix().Cols {
		return nil
	}
	rows, cols := dense.Dims()
	data, nonzeros := dense.RawMatrix().Data[:rows*cols], 0
	for i := 0; i < rows && !isDense(nonzeros, rows, cols); i++ {
		for _, v := range data[i*cols:][:cols] {
			if v != 0 {
				nonzeros++
			}
		}
	}
	if !isDense(nonzeros, rows, cols) || firstNotFinite(data) >= 0 {
		return nil
	}
	return &kernel.Dense{Rows: rows, Cols: cols, Data: data}
}
