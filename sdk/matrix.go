package sdk

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/fault"
)

// Matrix is data without features: a table or an array that data.matrix reads whole, a picture, or a signal.
//
// Under Denoise the weights have Rows rows and Cols·Channels columns. Where the penalties act on
// Rows·Cols nodes instead, as those of linop.Grid do, the weights have a row a cell and a column a channel.
type Matrix struct {
	// Channels counts the numbers in a cell: 3 in a colour picture, and else most often 1.
	Rows, Cols, Channels int

	in Input
}

// Matrix gives the data as a matrix. It ends the run with an error if they have features.
func (in Input) Matrix() Matrix {
	if in.Rows == 0 || in.call.Source == nil {
		panic(fault.Input("the objective takes a matrix, but the run has no data; give --data FILE"))
	}
	if in.Features > 0 {
		panic(fault.Input("the objective takes a matrix, but the data were read as features and a target; set data.matrix=true"))
	}
	channels, err := in.call.Source.Channels(in.call.Dataset)
	if err != nil {
		panic(fault.Input("Input.Matrix: %w", err))
	}
	return Matrix{Rows: in.Rows, Cols: in.Outputs / channels, Channels: channels, in: in}
}

// Values gives a copy of the numbers row by row, with a cell's channels together. It has 0 where a
// number is missing. A picture's run from 0 to 1.
func (m Matrix) Values() []float64 {
	given := m.in.Data().values.Y
	values := make([]float64, len(given))
	for k, v := range given {
		if !math.IsNaN(v) {
			values[k] = v
		}
	}
	return values
}

// Observed says which of the Values the file has.
func (m Matrix) Observed() []bool {
	given := m.in.Data().values.Y
	observed := make([]bool, len(given))
	for k, v := range given {
		observed[k] = !math.IsNaN(v)
	}
	return observed
}

// Dense gives the Values as a matrix with Rows rows.
func (m Matrix) Dense() *mat.Dense { return mat.NewDense(m.Rows, m.Cols*m.Channels, m.Values()) }
