package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/fault"
)

// MatrixFromMemory makes a signal of the caller's X, in which NaN marks a missing cell.
func MatrixFromMemory(m Memory) (*Table, error) {
	if dense, ok := m.X.(*mat.Dense); m.X == nil || ok && dense == nil || m.Y != nil || m.Labels != nil {
		return nil, fault.Input("with data.matrix, %s must have the matrix as X, and no Y or Labels", memoryName)
	}
	rows, cols := m.X.Dims()
	if rows == 0 || cols == 0 || m.Names != nil && len(m.Names) != cols {
		return nil, fault.Input("%s has %d rows, %d columns and %d names", memoryName, rows, cols, len(m.Names))
	}
	values := mat.DenseCopyOf(m.X).RawMatrix().Data
	if k := slices.IndexFunc(values, func(v float64) bool { return math.IsInf(v, 0) }); k >= 0 {
		return nil, notFinite(memoryName, k/cols, k%cols, values[k])
	}
	t, err := FromMemory(Memory{Y: make([]float64, rows), Weights: m.Weights}, nil)
	if err != nil {
		return nil, err
	}
	t.Schema.Features, t.Schema.Names = cols, m.Names
	return t, t.setSignal(values, 1)
}
