package linop

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Dense is the rows × cols matrix whose entries are listed row by row.
func Dense(rows, cols int, data []float64) Operator { return newDense(rows, cols, slices.Clone(data)) }

// DenseOf is for the solvers: it gives a Dense operator's matrix, which must not be changed, and nil for any other.
func DenseOf(op Operator) *kernel.Dense {
	if d, ok := op.(*dense); ok {
		return &d.matrix
	}
	return nil
}

func newDense(rows, cols int, data []float64) Operator {
	const name = "linop.Dense"
	d := &dense{base{
		rows: rows, cols: cols,
		atom: spec.Atom{Name: "dense", Ints: [][]int{{rows, cols}}, Floats: [][]float64{data}},
		err: cmp.Or(spec.Count(name, "rows", rows), spec.Count(name, "cols", cols),
			spec.Length(name, "data", len(data), rows*cols), spec.Finite(name, "data", data...)),
	}, kernel.Dense{Rows: rows, Cols: cols, Data: data}, sync.OnceValue(func() []int32 { return kernel.RowNumbers(rows) })}
	d.derive(func() float64 { return boundNorm(d, math.Sqrt(kernel.Dot(data, data))) }, func() *kernel.CSR {
		m := kernel.NewCSR(cols, len(data))
		for i := range rows {
			for j, v := range data[i*cols:][:cols] {
				m.Put(j, v)
			}
			m.EndRow()
		}
		return m
	})
	return d
}

type dense struct {
	base
	matrix   kernel.Dense
	everyRow func() []int32
}

func (d *dense) Apply(dst, x []float64, width int) { d.matrix.Margins(dst, x, width, d.everyRow()) }

func (d *dense) Adjoint(dst, y []float64, width int) {
	clear(dst[:d.cols*width])
	d.matrix.Accumulate(dst, y, width, d.everyRow())
}
