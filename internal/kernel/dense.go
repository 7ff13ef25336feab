package kernel

// Dims implements Matrix.
func (a *Dense) Dims() (rows, cols int) { return a.Rows, a.Cols }

// Stored implements Matrix.
func (a *Dense) Stored() int { return a.Rows * a.Cols }

// Row implements Matrix.
func (a *Dense) Row(i int, _ []float64) (index []int32, values []float64) {
	return nil, a.Data[i*a.Cols:][:a.Cols:a.Cols]
}

// Margins implements Matrix.
func (a *Dense) Margins(z, w []float64, width int, rows []int32) {
	denseMargins(z, w, width, rows, a.Data, a.Cols)
}

// Accumulate implements Matrix.
func (a *Dense) Accumulate(g, r []float64, width int, rows []int32) {
	denseAccumulate(g, r, width, rows, a.Data, a.Cols)
}

// Dims implements Matrix.
func (a *Dense32) Dims() (rows, cols int) { return a.Rows, a.Cols }

// Stored implements Matrix.
func (a *Dense32) Stored() int { return a.Rows * a.Cols }

// Row implements Matrix.
func (a *Dense32) Row(i int, scratch []float64) (index []int32, values []float64) {
	for j, v := range a.Data[i*a.Cols:][:a.Cols] {
		scratch[j] = float64(v)
	}
	return nil, scratch[:a.Cols]
}

// Margins implements Matrix.
func (a *Dense32) Margins(z, w []float64, width int, rows []int32) {
	denseMargins(z, w, width, rows, a.Data, a.Cols)
}

// Accumulate implements Matrix.
func (a *Dense32) Accumulate(g, r []float64, width int, rows []int32) {
	denseAccumulate(g, r, width, rows, a.Data, a.Cols)
}

func denseMargins[T float32 | float64](z, w []float64, width int, rows []int32, data []T, cols int) {
	for i, row := range rows {
		for c := range width {
			total := 0.0
			for j, v := range data[int(row)*cols:][:cols] {
				total += float64(v) * w[j*width+c]
			}
			z[i*width+c] = total
		}
	}
}

func denseAccumulate[T float32 | float64](g, r []float64, width int, rows []int32, data []T, cols int) {
	for i, row := range rows {
		for c, a := range r[i*width:][:width] {
			for j, v := range data[int(row)*cols:][:cols] {
				g[j*width+c] += float64(v) * a
			}
		}
	}
}
