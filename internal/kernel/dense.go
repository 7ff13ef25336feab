package kernel

// DenseMatrix is a Matrix that stores every entry, in either precision.
type DenseMatrix interface {
	Matrix
	// Deviations adds each listed row less origin, times its weight, to sums, and the same with
	// the differences squared to squares.
	Deviations(sums, squares, origin, weights []float64, rows []int32)
	// Part returns as many of row i's entries as scratch has, from a column on. It may lie in scratch.
	Part(i, from int, scratch []float64) []float64
	// Columns sets dst[k][i] to row i's entry in columns[k], for the rows from to to.
	Columns(dst [][]float64, columns []int32, from, to int)
}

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

// SumRows sets g to what Accumulate would add over all rows, for the columns from to to. It suits wide rows, since
// threads can share them without a sum each, and with several outputs it reads longer runs of each.
func (a *Dense) SumRows(g, r []float64, width, from, to int) {
	const stretch = 256 // columns, which a product packs at once
	data := head(a.Data, a.Stored())
	if r = head(r, a.Rows*width); width == 1 {
		clear(g[from:to])
		rowSums(g[from:to], r, block(data[from:], a.Rows, to-from, a.Cols), a.Cols, nil, rowsAhead(8*(to-from)))
		return
	}
	s := borrow()
	defer s.release()
	for sums := s.tile.take(width * stretch); from < to; from += stretch {
		cols := min(stretch, to-from)
		Gemm(true, false, width, cols, a.Rows, 1, r, width, data[from:], a.Cols, 0, sums, cols)
		Transpose(g[from*width:][:cols*width], sums, width, cols)
	}
}

// Deviations implements DenseMatrix.
func (a *Dense) Deviations(sums, squares, origin, weights []float64, rows []int32) {
	if len(rows) > 0 {
		a.batch(rows).deviations(sums, squares, origin, head(weights, len(rows)))
	}
}

// Part implements DenseMatrix.
func (a *Dense) Part(i, from int, scratch []float64) []float64 {
	return head(a.Data[i*a.Cols+from:], len(scratch))
}

// Columns implements DenseMatrix.
func (a *Dense) Columns(dst [][]float64, columns []int32, from, to int) {
	for k, j := range columns {
		_, _ = head(dst[k], to), a.Data[:a.Cols][j] // the kernel checks nothing
	}
	for ; from+8 <= to; from += 8 {
		gatherLine(dst, head(a.Data[from*a.Cols:], 8*a.Cols), columns, a.Cols, from)
	}
	copyColumns(dst, a.Data, a.Cols, columns, from, to)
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

// Deviations implements DenseMatrix.
func (a *Dense32) Deviations(sums, squares, origin, weights []float64, rows []int32) {
	if len(rows) > 0 {
		a.batch(rows).deviations(sums, squares, origin, head(weights, len(rows)))
	}
}

// Part implements DenseMatrix.
func (a *Dense32) Part(i, from int, scratch []float64) []float64 {
	widen(scratch, head(a.Data[i*a.Cols+from:], len(scratch)))
	return scratch
}

// Columns implements DenseMatrix.
func (a *Dense32) Columns(dst [][]float64, columns []int32, from, to int) {
	copyColumns(dst, a.Data, a.Cols, columns, from, to)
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

func (x operand) deviations(sums, squares, origin, weights []float64) {
	sums, squares, origin = head(sums, x.ld), head(squares, x.ld), head(origin, x.ld)
	if x.data32 != nil {
		rowDeviations32(sums, squares, origin, weights, x.data32, x.ld, x.rows, rowsAhead(4*x.ld))
	} else {
		rowDeviations(sums, squares, origin, weights, x.data, x.ld, x.rows, rowsAhead(8*x.ld))
	}
}

// gatherEight copies the first eight rows: their misses overlap, and they fill a cache line of a column.
func gatherEight[T float32 | float64](dst [][]float64, data []T, columns []int32, ld, from int) {
	for k, j := range columns {
		line, at := (*[8]float64)(dst[k][from:]), data[j:]
		line[0], line[1], line[2], line[3] = float64(at[0]), float64(at[ld]), float64(at[2*ld]), float64(at[3*ld])
		line[4], line[5], line[6], line[7] = float64(at[4*ld]), float64(at[5*ld]), float64(at[6*ld]), float64(at[7*ld])
	}
}

func copyColumns[T float32 | float64](dst [][]float64, data []T, ld int, columns []int32, from, to int) {
	for ; from+8 <= to; from += 8 {
		gatherEight(dst, data[from*ld:], columns, ld, from)
	}
	for ; from < to; from++ {
		for k, j := range columns {
			dst[k][from] = float64(data[from*ld+int(j)])
		}
	}
}

// RowDots sets each z[i] to the product of w with the row of data that starts at i·ld.
func RowDots(z, w, data []float64, ld int) {
	rowDots(z, w, block(data, len(z), len(w), ld), ld, nil, 0)
}

// rowGroup is how many rows the row kernels take at a time, and so the least they prefetch ahead.
const rowGroup = 4

// rowsAhead returns how many rows of the given size cover the latency of memory. The processor streams long rows by
// itself, and a prefetch so far ahead would be evicted before its use.
func rowsAhead(bytes int) int {
	if bytes > 32<<10 {
		return 0
	}
	return rowGroup + 4096/max(bytes, 256)
}
