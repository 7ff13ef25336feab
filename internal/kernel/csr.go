package kernel

// Dims implements Matrix.
func (a *CSR) Dims() (rows, cols int) { return a.Rows, a.Cols }

// Stored implements Matrix.
func (a *CSR) Stored() int {
	if a.Rows == 0 {
		return 0
	}
	return a.Start[a.Rows] - a.Start[0]
}

// Row implements Matrix. The index of an empty row is empty, not nil.
func (a *CSR) Row(i int, _ []float64) (index []int32, values []float64) {
	from, to := a.Start[i], a.Start[i+1]
	if from == to {
		return []int32{}, nil
	}
	return a.Index[from:to:to], a.Value[from:to:to]
}

// Margins implements Matrix.
func (a *CSR) Margins(z, w []float64, width int, rows []int32) {
	for i, row := range rows {
		a.rowTimes(z[i*width:][:width], w, int(row))
	}
}

func (a *CSR) rowTimes(z, w []float64, row int) {
	index, values := a.Row(row, nil)
	if len(z) == 1 {
		z[0] = SparseDot(index, values, w)
		return
	}
	clear(z)
	for k, j := range index {
		axpy(values[k], w[int(j)*len(z):][:len(z)], z)
	}
}

// Accumulate implements Matrix.
func (a *CSR) Accumulate(g, r []float64, width int, rows []int32) {
	for i, row := range rows {
		index, values := a.Row(int(row), nil)
		if width == 1 {
			SparseAxpy(r[i], index, values, g)
			continue
		}
		for k, j := range index {
			axpy(values[k], r[i*width:][:width], g[int(j)*width:][:width])
		}
	}
}

// Multiply sets dst to the product of the whole matrix with x. They must not overlap.
func (a *CSR) Multiply(dst, x []float64, width int) {
	for i := range a.Rows {
		a.rowTimes(dst[i*width:][:width], x, i)
	}
}
