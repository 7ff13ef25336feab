package kernel

import "math/bits"

// operand is one side of a matrix product, stored by rows in either precision.
type operand struct {
	data   []float64
	data32 []float32
	ld     int
	// rows lists the stored rows that take part, unless it is nil.
	rows       []int32
	transposed bool
}

// newOperand describes data that is rows×cols once transposed, if it is to be.
func newOperand(data []float64, rows, cols, ld int, transposed bool) operand {
	if transposed {
		rows, cols = cols, rows
	}
	return operand{data: block(data, rows, cols, ld), ld: ld, transposed: transposed}
}

// plain reports whether tiles can read the operand where it lies.
func (x *operand) plain() bool { return x.rows == nil && x.data32 == nil }

// panels is a block of an operand as tiles read it: strips of a tile's rows (of a) or columns (of
// b). Within a strip, across is the step between rows of a, and down the step between terms.
type panels[T float32 | float64] struct {
	data                []T
	strip, across, down int
	// next is where in data the block after this one starts, if that follows in memory.
	next int
}

// later returns the part of the next block that the tile at row i is to prefetch.
func (p panels[T]) later(i, depth int) []T { return p.data[min(p.next+i*depth, len(p.data)-1):] }

func (p panels[T]) fromRow(i int) []T { return p.data[i/tileRows*p.strip:] }

func (p panels[T]) fromColumn(j, width int) []T {
	return p.data[j>>bits.TrailingZeros(uint(width))*p.strip+j&(width-1):]
}

// newPanels makes room for count rows or columns in strips of the given width. The padding takes
// what spread writes past a run, and keeps strips off each other's cache sets.
func newPanels[T float32 | float64](room *buffer[T], count, width, depth int) panels[T] {
	strip := roundUp(width*depth, 16) + 16
	return panels[T]{data: room.take((count + width - 1) / width * strip), strip: strip, across: 1, down: width}
}

// left returns terms from..to of the rows of a that a block of c needs.
func (x *operand) left(room *buffer[float64], pack bool, b area, from, to int) panels[float64] {
	switch {
	case x.transposed && pack:
		return x.spread(room, b.i, b.rows, tileRows, from, to)
	case x.transposed:
		return panels[float64]{x.data[from*x.ld+b.i:], tileRows, 1, x.ld, (to - from) * x.ld}
	case !pack:
		return panels[float64]{x.data[b.i*x.ld+from:], tileRows * x.ld, x.ld, 1, min(b.rows, tileRows+512/max(x.ld, 1)) * x.ld}
	}
	ld := roundUp(to-from, 8) | 8
	packed := room.take(b.rows * ld)
	for r := range b.rows {
		x.prefetchAfter(b.i+r, from, to)
		at, row := rowAt(x.rows, b.i+r)*x.ld, packed[r*ld:][:to-from]
		if x.data32 != nil {
			widen(row, x.data32[at+from:at+to])
		} else {
			copy(row, x.data[at+from:at+to])
		}
	}
	return panels[float64]{packed, tileRows * ld, ld, 1, 0}
}

// right returns terms from..to of the columns of b that a block of c needs. A transposed b is plain.
func (x *operand) right(room *buffer[float64], pack bool, b area, from, to int) panels[float64] {
	width := tileCols()
	switch {
	case !pack:
		return panels[float64]{x.data[from*x.ld+b.j:], width, 1, x.ld, 0}
	case !x.transposed:
		return x.spread(room, b.j, b.cols, width, from, to)
	}
	p := newPanels(room, b.cols, width, to-from)
	for j := 0; j < b.cols; j += width {
		transpose(p.fromColumn(j, width), width, x.data[(b.j+j)*x.ld+from:], x.ld, min(width, b.cols-j), to-from)
	}
	return p
}

// spread packs count columns of the stored rows from..to into strips.
func (x *operand) spread(room *buffer[float64], first, count, width, from, to int) panels[float64] {
	p := newPanels(room, count, width, to-from)
	for k := from; k < to; k++ {
		x.prefetchAfter(k, first, first+count)
		at, dst := rowAt(x.rows, k)*x.ld+first, p.data[(k-from)*width:]
		if x.data32 != nil {
			spreadWidened(dst, x.data32[at:at+count], width, p.strip)
		} else {
			spread(dst, x.data[at:at+count], width, p.strip)
		}
	}
	return p
}

// prefetchAfter asks for columns from..to of a row that is to be packed some time after the i-th.
func (x *operand) prefetchAfter(i, from, to int) {
	if i += rowsAhead(8*(to-from)) - rowGroup + 1; x.rows != nil && i >= len(x.rows) {
		return
	}
	switch at := rowAt(x.rows, i) * x.ld; {
	case at+to <= len(x.data32):
		prefetch32(x.data32[at+from : at+to])
	case at+to <= len(x.data):
		prefetch(x.data[at+from : at+to])
	}
}

// Transpose copies the rows×cols src to the cols×rows dst.
func Transpose(dst, src []float64, rows, cols int) { transpose(dst, rows, src, cols, rows, cols) }

// transpose copies the rows×cols src to the cols×rows dst.
func transpose(dst []float64, ldd int, src []float64, lds, rows, cols int) {
	dst, src = block(dst, cols, rows, ldd), block(src, rows, cols, lds)
	if rows < 4 || cols < 4 {
		transposeBlocksGo(dst, ldd, src, lds, rows, cols)
	} else {
		transposeBlocks(dst, ldd, src, lds, rows, cols)
	}
}
