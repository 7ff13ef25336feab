package sdk

import (
	"context"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Design gives the features as an operator X, with a row a data row, for terms such as ‖X·w - y‖.
// It is sparse if the data are.
func (d Data) Design() linop.Operator {
	if d.features == 0 {
		panic(fault.Input("the objective takes the data's features as a matrix, but the data have none"))
	}
	x, scale, scratch := d.values.X, d.values.Scale, make([]float64, d.features)
	if x.Stored() >= d.rows*d.features {
		entries := make([]float64, d.rows*d.features)
		for i := range d.rows {
			row := entries[i*d.features:][:d.features]
			if wire.ReadRow(row, x, i, scratch); len(scale) > 0 {
				kernel.Mul(row, row, scale)
			}
		}
		return denseOwning(d.rows, d.features, entries)
	}
	var is, js []int
	var entries []float64
	for i := range d.rows {
		index, values := x.Row(i, scratch)
		for k, value := range values {
			j := k
			if index != nil {
				j = int(index[k])
			}
			if len(scale) > 0 {
				value *= scale[j]
			}
			if value != 0 {
				is, js, entries = append(is, i), append(js, j), append(entries, value)
			}
		}
	}
	return linop.Sparse(d.rows, d.features, is, js, entries)
}

// denseOwning is linop.Dense without its copy of the entries, which may be as large as the data.
func denseOwning(rows, cols int, entries []float64) linop.Operator {
	atom := linop.Dense(0, 0, nil).Spec()
	atom.Ints, atom.Floats = [][]int{{rows, cols}}, [][]float64{entries}
	op, err := linop.Decode(context.Background(), atom, nil)
	if err != nil {
		panic(err)
	}
	return op
}
