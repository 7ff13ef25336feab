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
	if len(rows) > 0 {
		a.batch(rows).margins(z, w, width, len(rows))
	}
}

// Accumulate implements Matrix.
func (a *Dense) Accumulate(g, r []float64, width int, rows []int32) {
	if len(rows) > 0 {
		a.batch(rows).accumulate(g, r, width, len(rows))
	}
}

func (a *Dense) batch(rows []int32) operand {
	first, listed := rowRun(rows, a.Rows)
	return operand{data: head(a.Data, a.Stored())[first*a.Cols:], ld: a.Cols, rows: listed}
}

// Dims implements Matrix.
func (a *Dense32) Dims() (rows, cols int) { return a.Rows, a.Cols }

// Stored implements Matrix.
func (a *Dense32) Stored() int { return a.Rows * a.Cols }

// Row implements Matrix.
func (a *Dense32) Row(i int, scratch []float64) (index []int32, values []float64) {
	values = head(scratch, a.Cols)
	widen(values, head(a.Data[i*a.Cols:], a.Cols))
	return nil, values
}

// Margins implements Matrix.
func (a *Dense32) Margins(z, w []float64, width int, rows []int32) {
	if len(rows) > 0 {
		a.batch(rows).margins(z, w, width, len(rows))
	}
}

// Accumulate implements Matrix.
func (a *Dense32) Accumulate(g, r []float64, width int, rows []int32) {
	if len(rows) > 0 {
		a.batch(rows).accumulate(g, r, width, len(rows))
	}
}

func (a *Dense32) batch(rows []int32) operand {
	first, listed := rowRun(rows, a.Rows)
	return operand{data32: head(a.Data, a.Stored())[first*a.Cols:], ld: a.Cols, rows: listed}
}

func (x operand) margins(z, w []float64, width, count int) {
	z, w = head(z, count*width), head(w, x.ld*width)
	switch {
	case width > 1:
		p := product{m: count, n: width, k: x.ld, alpha: 1, a: x, b: operand{data: w, ld: width}, c: z, ldc: width}
		p.run()
	case x.data32 != nil:
		rowDots32(z, w, x.data32, x.ld, x.rows, rowsAhead(4*x.ld))
	default:
		rowDots(z, w, x.data, x.ld, x.rows, rowsAhead(8*x.ld))
	}
}

func (x operand) accumulate(g, r []float64, width, count int) {
	g, r = head(g, x.ld*width), head(r, count*width)
	switch {
	case width > 1:
		x.transposed = true
		p := product{m: x.ld, n: width, k: count, alpha: 1, a: x, b: operand{data: r, ld: width}, beta: 1, c: g, ldc: width}
		p.run()
	case x.data32 != nil:
		rowSums32(g, r, x.data32, x.ld, x.rows, rowsAhead(4*x.ld))
	default:
		rowSums(g, r, x.data, x.ld, x.rows, rowsAhead(8*x.ld))
	}
}

// rowGroup is how many rows the row kernels take at a time, and so the least they prefetch ahead.
const rowGroup = 4

// rowsAhead returns how many rows of the given size cover the latency of memory.
func rowsAhead(bytes int) int { return rowGroup + 4096/max(bytes, 256) }
