package table

import "github.com/admmhost/admmhost/internal/kernel"

// cellReader gives a matrix's rows in one form, whether it is dense or sparse.
type cellReader struct {
	x      kernel.Matrix
	rows   int
	sparse bool
	// always lists in order the columns whose zeros are given too: a level may be 0.
	always []int32
	index  []int32
	values []float64
}

func newCellReader(x kernel.Matrix, always []int32) *cellReader {
	if columns, ok := x.(*kernel.CSC); ok {
		x = byRows(columns)
	}
	rows, cols := x.Dims()
	c := &cellReader{x: x, rows: rows, always: always}
	if _, c.sparse = x.(*kernel.CSR); !c.sparse {
		c.index, c.values = kernel.RowNumbers(cols), make([]float64, cols)
	}
	return c
}

// row gives the columns and values of row i, which are valid until the next call.
func (c *cellReader) row(i int) ([]int32, []float64) {
	index, values := c.x.Row(i, c.values)
	switch {
	case !c.sparse:
		return c.index, values
	case len(c.always) == 0:
		return index, values
	}
	c.index, c.values = c.index[:0], c.values[:0]
	k := 0
	for _, j := range c.always {
		for ; k < len(index) && index[k] < j; k++ {
			c.index, c.values = append(c.index, index[k]), append(c.values, values[k])
		}
		if k == len(index) || index[k] > j {
			c.index, c.values = append(c.index, j), append(c.values, 0)
		}
	}
	c.index, c.values = append(c.index, index[k:]...), append(c.values, values[k:]...)
	return c.index, c.values
}
