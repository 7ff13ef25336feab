package kernel

// This file multiplies a Dense32 in single-precision arithmetic, which is twice as fast as its
// Margins and Accumulate. Sums of at most singleDepth terms are added up in double.

const singleDepth = 2 * blockDepth

// Narrow rounds x to single precision.
func Narrow(dst []float32, x []float64) { narrow(dst, head(x, len(dst))) }

// Widen is the way back.
func Widen(dst []float64, x []float32) { widen(dst, head(x, len(dst))) }

// Packed is a right factor, rounded to single precision and laid out as tiles read it.
type Packed struct {
	panels     panels[float32]
	rows, cols int
	room, row  buffer[float32]
}

// Pack takes a row-major matrix.
func (p *Packed) Pack(w []float64, cols int) {
	p.rows, p.cols = len(w)/cols, cols
	p.panels = packNarrowed(&p.room, p.row.take(cols), w, p.rows)
}

func packNarrowed(room *buffer[float32], row []float32, w []float64, rows int) panels[float32] {
	p := newPanels(room, len(row), 2*tileCols(), rows)
	for k := range rows {
		Narrow(row, w[k*len(row):])
		spread32(p.data[k*p.down:], row, p.down, p.strip)
	}
	return p
}

// MarginsSingle is Margins in single precision.
func (a *Dense32) MarginsSingle(z []float64, w *Packed, rows []int32) {
	if w.rows != a.Cols {
		panic("kernel: the factors' sizes differ")
	}
	if len(rows) == 0 {
		return
	}
	s, x := borrow(), a.batch(rows)
	defer s.release()
	z = head(z, len(rows)*w.cols)
	clear(z)
	height, depth := evenStep(len(rows), blockRows, tileRows), evenStep(a.Cols, singleDepth, 16)
	for i := 0; i < len(rows); i += height {
		for from := 0; from < a.Cols; from += depth {
			count, terms := min(height, len(rows)-i), min(depth, a.Cols-from)
			ld := roundUp(terms, 16) | 16
			left, right := panels[float32]{s.a32.take(count * ld), tileRows * ld, ld, 1, 0}, w.panels
			for r := range count {
				x.prefetchAfter(i+r, from, from+terms)
				copy(left.data[r*ld:][:terms], x.data32[rowAt(x.rows, i+r)*x.ld+from:])
			}
			right.data = right.data[from*right.down:]
			s.addSingleProduct(z[i*w.cols:], count, w.cols, terms, left, right)
		}
	}
}

// AccumulateSingle is Accumulate in single precision.
func (a *Dense32) AccumulateSingle(g, r []float64, width int, rows []int32) {
	if len(rows) == 0 {
		return
	}
	s, x := borrow(), a.batch(rows)
	defer s.release()
	g, r = head(g, a.Cols*width), head(r, len(rows)*width)
	height, depth := evenStep(a.Cols, blockRows, tileRows), evenStep(len(rows), singleDepth, 1)
	for from := 0; from < len(rows); from += depth {
		terms := min(depth, len(rows)-from)
		right := packNarrowed(&s.b32, s.tile32.take(width), r[from*width:], terms)
		for i := 0; i < a.Cols; i += height {
			count := min(height, a.Cols-i)
			left := newPanels(&s.a32, count, tileRows, terms)
			for k := range terms {
				x.prefetchAfter(from+k, i, i+count)
				spread32(left.data[k*tileRows:], x.data32[rowAt(x.rows, from+k)*x.ld+i:][:count], tileRows, left.strip)
			}
			s.addSingleProduct(g[i*width:], count, width, terms, left, right)
		}
	}
}

// addSingleProduct adds the product of two packed blocks to the rows×cols c.
func (s *scratch) addSingleProduct(c []float64, rows, cols, terms int, left, right panels[float32]) {
	width := 2 * tileCols()
	sums, step := s.tile32.take(tileRows*width), evenStep(cols, blockCols(), width)
	for j := 0; j < cols; j += step {
		for t := range (area{0, j, rows, min(step, cols-j)}).tiles(width, 2*lanes(), false) {
			target := c[t.i*cols+t.j:]
			tile32(sums, width, left.fromRow(t.i), left.across, left.down, right.fromColumn(t.j, width), right.down, t.rows, t.cols, terms, target, cols)
			for r := range t.rows {
				addSingles(target[r*cols:][:t.cols], sums[r*width:][:t.cols])
			}
		}
	}
}
