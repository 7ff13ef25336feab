package kernel

// Gram adds panelᵀ·panel, for a rows×m panel, to the upper triangle of the m×m h.
func Gram(h []float64, m int, panel []float64, rows int) { GramRows(h, m, m, m, 1, panel, m, rows, 1) }

// GramRows sets the m×n h, on and above its diagonal, to the first m rows of alpha·panelᵀ·panel,
// plus beta·h. The panel is rows×n.
func GramRows(h []float64, ldh, m, n int, alpha float64, panel []float64, ld, rows int, beta float64) {
	p := product{
		m: m, n: n, k: rows, alpha: alpha, beta: beta, c: h, ldc: ldh, upper: true,
		a: newOperand(panel, m, rows, ld, true), b: newOperand(panel, rows, n, ld, false),
	}
	p.run()
}

// GramColumns adds alpha·panel·panelᵀ, for an m×depth panel, to the upper triangle of the m×m h.
func GramColumns(h []float64, ldh, m int, alpha float64, panel []float64, depth int) {
	p := product{
		m: m, n: m, k: depth, alpha: alpha, beta: 1, c: h, ldc: ldh, upper: true,
		a: newOperand(panel, m, depth, depth, false), b: newOperand(panel, depth, m, depth, true),
	}
	p.run()
}

// Gram32 is Gram in single-precision arithmetic. Sums of at most 512 terms are added into h.
func Gram32(h []float64, m int, panel []float32, rows int) {
	if h, panel = head(h, m*m), head(panel, rows*m); len(panel) == 0 {
		return
	}
	s := borrow()
	defer s.release()
	width, pack, depth, cols := 2*tileCols(), true, 2*blockDepth, blockCols()
	if m <= 256 {
		pack, depth, cols = false, blockDepth, m
	}
	depth = evenStep(rows, depth, 1)
	for from := 0; from < rows; from += depth {
		terms := min(depth, rows-from)
		left := strips32(&s.a32, pack, panel[from*m:], m, m, tileRows, terms)
		for j := 0; j < m; j += cols {
			b := area{j: j, rows: min(j+cols, m), cols: min(cols, m-j)}
			right := strips32(&s.b32, pack, panel[from*m+j:], m, b.cols, width, terms)
			addGramBlock(h, m, b, left, right, terms, s.tile32.take(tileRows*width))
		}
	}
}

func strips32(room *buffer[float32], pack bool, panel []float32, ld, count, width, depth int) panels[float32] {
	if !pack {
		return panels[float32]{panel, width, 1, ld, 0}
	}
	p := newPanels(room, count, width, depth)
	for k := range depth {
		spread32(p.data[k*width:], panel[k*ld:][:count], width, p.strip)
	}
	return p
}

func addGramBlock(h []float64, m int, b area, left, right panels[float32], terms int, sums []float32) {
	width := 2 * tileCols()
	for t := range b.tiles(width, 2*lanes(), true) {
		target := h[t.i*m+t.j:]
		tile32(sums, width, left.fromRow(t.i), left.across, left.down,
			right.fromColumn(t.j-b.j, width), right.down, t.rows, t.cols, terms, target, m)
		for r := range t.rows {
			if first := max(t.i+r-t.j, 0); first < t.cols {
				addSingles(target[r*m:][first:t.cols], sums[r*width:][first:t.cols])
			}
		}
	}
}

// A symmetric matrix is handled in whole blocks along its diagonal, of which the first is larger.
const (
	symmetricBlock = 16
	wholeRows      = 6 * symmetricBlock
)

// Mirror copies the upper triangle of the m×m h to the lower.
func Mirror(h []float64, m int) {
	for top := 0; top < m; top += symmetricBlock {
		bottom := min(top+symmetricBlock, m)
		transpose(h[top*m:], m, h[top:], m, top, bottom-top)
		for i := top; i < bottom; i++ {
			for j := top; j < i; j++ {
				h[i*m+j] = h[j*m+i]
			}
		}
	}
}

// GatherUpper writes the upper triangle of the m×m h on the listed rows and columns, which count
// from first.
func GatherUpper(dst, h []float64, m int, index []int32, first int) {
	size := len(index)
	for k, i := range index {
		to, from := dst[k*size:][k:size], h[(int(i)-first)*m:][:m]
		for l, j := range index[k:] {
			to[l] = from[int(j)-first]
		}
	}
}
