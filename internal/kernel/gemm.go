package kernel

import "iter"

// Gemm sets the m×n c to alpha·op(a)·op(b) + beta·c, where op(a) is m×k. With beta 0, c is not
// read. It must not overlap a or b.
func Gemm(transA, transB bool, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	GemmShared(nil, transA, transB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

// GemmShared is Gemm with c's rows divided among a team.
func GemmShared(team *Team, transA, transB bool, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	p := product{
		m: m, n: n, k: k, alpha: alpha, beta: beta, c: c, ldc: ldc,
		a: newOperand(a, m, k, lda, transA), b: newOperand(b, k, n, ldb, transB),
	}
	p.runShared(team)
}

// product is c = alpha·a·b + beta·c for an m×k a. With upper set, c is left alone below its diagonal.
type product struct {
	m, n, k     int
	alpha, beta float64
	a, b        operand
	c           []float64
	ldc         int
	upper       bool
}

// A product is cut into blocks so that a tile's rows of a stay in the first cache, a block of b in
// the second, and a block of a in the third.
const (
	tileRows   = 6
	blockRows  = 2016
	blockDepth = 256
	// streamDepth is how many rows of a transposed a can be read in place, side by side.
	streamDepth = 32
)

func tileCols() int  { return lanes() * lanes() / 2 }
func blockCols() int { return 32 * lanes() }

// area is a range of the rows and columns of c.
type area struct{ i, j, rows, cols int }

// crossesDiagonal reports whether some of the area lies below the diagonal.
func (b area) crossesDiagonal() bool { return b.j < b.i+b.rows-1 }

// tiles cuts an area into tiles, which start on a register and end where a strip of b does.
func (b area) tiles(width, lanes int, upper bool) iter.Seq[area] {
	return func(yield func(area) bool) {
		for i := b.i; i < b.i+b.rows; i += tileRows {
			j, right := b.j, b.j+b.cols
			if upper {
				j = max(j, i&^(lanes-1))
			}
			for j < right {
				next := min(j&^(width-1)+width, right)
				if !yield(area{i, j, min(tileRows, b.i+b.rows-i), next - j}) {
					return
				}
				j = next
			}
		}
	}
}

// runShared needs a plain a, and the whole of c.
func (p *product) runShared(team *Team) {
	if team.Size() == 1 || p.m < team.Size() || p.n == 0 || p.k == 0 {
		p.run()
		return
	}
	whole := *p
	team.Run(func(id int) {
		part, from, step := whole, whole.m*id/team.Size(), whole.a.ld
		if whole.a.transposed {
			step = 1
		}
		part.m, part.a.data, part.c = whole.m*(id+1)/team.Size()-from, whole.a.data[from*step:], whole.c[from*whole.ldc:]
		part.run()
	})
}

func (p *product) run() {
	if p.c = block(p.c, p.m, p.n, p.ldc); p.c == nil {
		return
	}
	if p.k == 0 || p.alpha == 0 {
		p.scaleOnly()
		return
	}
	s := borrow()
	defer s.release()
	packA, packB, depth := p.plan()
	rows, cols := evenStep(p.m, blockRows, tileRows), evenStep(p.n, blockCols(), tileCols())
	if !packB {
		cols = p.n
	}
	if !packB && !p.a.transposed {
		rows = 4 * tileRows // nothing is shared among blocks of rows, so keep each in the first caches
	}
	for i := 0; i < p.m; i += rows {
		for from := 0; from < p.k; from += depth {
			b, to := area{i: i, rows: min(rows, p.m-i)}, min(from+depth, p.k)
			left := p.a.left(&s.a, packA, b, from, to)
			for ; b.j < p.n; b.j += cols {
				if b.cols = min(cols, p.n-b.j); !p.upper || b.j+b.cols > i {
					p.multiply(s, b, left, p.b.right(&s.b, packB, b, from, to), from, to)
				}
			}
		}
	}
}

// plan decides which operands are worth copying into the order that tiles read, and the depth of a block.
func (p *product) plan() (packA, packB bool, depth int) {
	const cached = 1 << 15 // elements
	narrow := p.n <= tileCols()
	packB = !p.b.plain() || p.b.transposed || (!narrow && p.m > 2*tileRows && min(p.k, blockDepth)*p.b.ld > cached)
	depth = blockDepth
	switch {
	case !p.a.transposed && narrow && !packB:
		depth = 4 * blockDepth
	case p.a.transposed && narrow && p.a.ld > 64, !packB && !narrow && p.b.ld > 256:
		depth = streamDepth
	}
	packA = !p.a.plain() || (p.a.transposed && !narrow && min(p.k, depth)*p.a.ld > cached)
	return packA, packB, evenStep(p.k, depth, 1)
}

// multiply adds the terms from..to of the product to one block of c.
func (p *product) multiply(s *scratch, b area, left, right panels[float64], from, to int) {
	beta, width := p.beta, tileCols()
	if from > 0 {
		beta = 1
	}
	for t := range b.tiles(width, lanes(), p.upper) {
		x, y, c := left.fromRow(t.i-b.i), right.fromColumn(t.j-b.j, width), p.c[t.i*p.ldc+t.j:]
		if !p.upper || !t.crossesDiagonal() {
			tile(c, p.ldc, x, left.across, left.down, y, right.down, t.rows, t.cols, to-from, p.alpha, beta, left.later(t.i-b.i, to-from))
			continue
		}
		sums := s.tile.take(tileRows * width)
		tile(sums, width, x, left.across, left.down, y, right.down, t.rows, t.cols, to-from, p.alpha, 0, x)
		for r := range t.rows {
			if first := max(t.i+r-t.j, 0); first < t.cols {
				blend(c[r*p.ldc:][first:t.cols], sums[r*width:][first:t.cols], beta)
			}
		}
	}
}

// blend sets c to x + beta·c.
func blend(c, x []float64, beta float64) {
	if beta == 0 {
		copy(c, x)
	} else {
		combine(c, 1, x, beta, c)
	}
}

func (p *product) scaleOnly() {
	for i := range p.m {
		row := p.c[i*p.ldc:][:p.n]
		if p.upper {
			row = row[min(i, p.n):]
		}
		if p.beta == 0 {
			clear(row)
		} else {
			scale(row, p.beta, row)
		}
	}
}
