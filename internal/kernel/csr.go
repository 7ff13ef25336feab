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
	if len(rows) > 0 {
		first, listed := rowRun(rows, a.Rows)
		a.margins(z, w, width, first, listed, len(rows))
	}
}

// Multiply sets dst to the product of the whole matrix with x. They must not overlap.
func (a *CSR) Multiply(dst, x []float64, width int) {
	if a.Rows > 0 {
		a.margins(dst, x, width, 0, nil, a.Rows)
	}
}

func (a *CSR) margins(z, w []float64, width, first int, rows []int32, count int) {
	z, w = head(z, count*width), head(w, a.Cols*width)
	start := a.startFrom(first)
	switch {
	case a.Cols == 0:
		clear(z)
	case width == 1:
		csrMargins(z, w, start, a.Index, a.Value, rows, count)
	default:
		for c := 0; c < width; c += span(width - c) {
			csrBlockMargins(z[c:], w[c:], width, span(width-c), start, a.Index, a.Value, rows, count)
		}
	}
}

// Accumulate implements Matrix.
func (a *CSR) Accumulate(g, r []float64, width int, rows []int32) {
	if len(rows) == 0 || a.Cols == 0 {
		return
	}
	g, r = head(g, a.Cols*width), head(r, len(rows)*width)
	first, listed := rowRun(rows, a.Rows)
	start := a.startFrom(first)
	if width == 1 {
		csrAccumulate(g, r, start, a.Index, a.Value, listed, len(rows))
		return
	}
	for c := 0; c < width; c += span(width - c) {
		csrBlockAccumulate(g[c:], r[c:], width, span(width-c), start, a.Index, a.Value, listed, len(rows))
	}
}

// startFrom returns Start from the given row on, having checked that the entries are all there.
func (a *CSR) startFrom(row int) []int {
	if a.Start[a.Rows] > min(len(a.Index), len(a.Value)) {
		panic("kernel: a sparse matrix has fewer entries than its rows say")
	}
	return a.Start[row:]
}

// span returns how many of the columns that are left one pass can hold in registers.
func span(left int) int {
	switch {
	case left >= 8*lanes():
		return 8 * lanes()
	case left >= 32:
		return 32
	}
	return min(left, 16)
}
