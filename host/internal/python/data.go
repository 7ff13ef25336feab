package python

import (
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
)

// data is a table.Memory as Python sends it.
type data struct {
	Dense   *array           `json:"dense"`
	Sparse  *compressed      `json:"sparse"`
	Names   []string         `json:"names"`
	Levels  map[int][]string `json:"levels"`
	Y       *array           `json:"y"`
	Labels  *texts           `json:"labels"`
	Weights *array           `json:"sample_weight"`
	Offsets *array           `json:"offset"`
	Tasks   *texts           `json:"tasks"`
	Split   *texts           `json:"groups"`
}

// compressed is a SciPy matrix in the format csr or csc.
type compressed struct {
	Format string `json:"format"`
	Shape  [2]int `json:"shape"`
	Start  *array `json:"indptr"`
	Index  *array `json:"indices"`
	Value  *array `json:"data"`
}

// texts has one text a row, as a place among the distinct ones.
type texts struct {
	Codes    *array   `json:"codes"`
	Distinct []string `json:"distinct"`
}

func (t *texts) cells(p *payload) (cells []string) {
	if t == nil {
		return nil
	}
	for _, code := range view[int32](p, t.Codes) {
		cells = append(cells, t.Distinct[code])
	}
	return cells
}

// memory uses the payload's arrays where they lie.
func (d data) memory(p *payload) (m table.Memory, err error) {
	m = table.Memory{
		Names: d.Names, Levels: d.Levels, Y: view[float64](p, d.Y), Labels: d.Labels.cells(p),
		Weights: view[float64](p, d.Weights), Offsets: view[float64](p, d.Offsets), Tasks: d.Tasks.cells(p), Split: d.Split.cells(p),
	}
	var shape []int
	if x := d.Sparse; x != nil {
		sparse := table.Sparse{Rows: x.Shape[0], Cols: x.Shape[1], Start: view[int](p, x.Start), Index: view[int32](p, x.Index), Value: view[float64](p, x.Value)}
		if shape = x.Shape[:]; x.Format == "csc" {
			m.X = new(table.CSC(sparse))
		} else {
			m.Sparse = &sparse
		}
	} else if d.Dense != nil {
		if shape = d.Dense.Shape; len(shape) != 2 || shape[0] < 1 || shape[1] < 1 {
			return m, fault.Input("the data must be a matrix with a row and a column or more, not of shape %s", tuple(shape))
		}
		if d.Dense.Type == typeOf[float32]() {
			m.X = &table.Dense32{Rows: shape[0], Cols: shape[1], Data: view[float32](p, d.Dense)}
		} else {
			m.X = mat.NewDense(shape[0], shape[1], view[float64](p, d.Dense))
		}
	}
	if p.err != nil {
		return m, p.err
	}
	return m, d.checkShapes(shape)
}

// checkShapes finds what a table cannot, once the arrays are flat: a y of twice the rows would be two
// targets, and empty weights would be none.
func (d data) checkShapes(x []int) error {
	name := "X"
	for _, column := range []struct {
		name     string
		array    *array
		mostAxes int
	}{
		{"y", d.Y, 2}, {"y", d.Labels.codes(), 1}, {"sample_weight", d.Weights, 1}, {"offset", d.Offsets, 1},
		{"tasks", d.Tasks.codes(), 1}, {"groups", d.Split.codes(), 1},
	} {
		if column.array == nil {
			continue
		}
		switch shape := column.array.Shape; {
		case len(shape) == 0 || len(shape) > column.mostAxes:
			return fault.Input("%s has the shape %s; it must have one entry a row", column.name, tuple(shape))
		case x == nil:
			x, name = shape, column.name
		case shape[0] != x[0]:
			return fault.Input("%s has %d rows, and %s has %d", name, x[0], column.name, shape[0])
		}
	}
	return nil
}

func (t *texts) codes() *array {
	if t == nil {
		return nil
	}
	return t.Codes
}
