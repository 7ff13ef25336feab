package kernel

import "sync/atomic"

// Product sets c to alpha·a·b + beta·c, for a left and a right factor of one precision and at least one term.
// Each block of terms is summed in that precision, and the blocks in double. With beta 0, c is not read.
// The bits do not depend on the team.
func Product(team *Team, c []float64, ldc int, alpha float64, a, b *Factor, beta float64) {
	roundedProduct{c, ldc, alpha, beta, a, b, false}.run(team)
}

// UpperProduct is Product on and above the diagonal. Some entries just below it are set too.
func UpperProduct(team *Team, c []float64, ldc int, alpha float64, a, b *Factor, beta float64) {
	roundedProduct{c, ldc, alpha, beta, a, b, true}.run(team)
}

type roundedProduct struct {
	c           []float64
	ldc         int
	alpha, beta float64
	a, b        *Factor
	upper       bool
}

// taskRows is how many rows use a block of b once it is in the second cache.
const taskRows = 42 * tileRows

func (p roundedProduct) run(team *Team) {
	if p.a.right || !p.b.right || p.a.precision != p.b.precision || p.a.depth != p.b.depth || p.a.depth == 0 {
		panic("kernel: the factors do not match")
	}
	m, n := p.a.lines, p.b.lines
	if block(p.c, m, n, p.ldc) == nil {
		return
	}
	rows, cols := evenStep(m, taskRows, tileRows), evenStep(n, blockCols(), 2*tileCols())
	down := (m + rows - 1) / rows
	team.Each(down*((n+cols-1)/cols), func(task int) {
		i, j := task%down*rows, task/down*cols
		p.multiply(area{i, j, min(rows, m-i), min(cols, n-j)})
	})
}

func (p roundedProduct) multiply(part area) {
	s, width, beta := borrow(), 2*tileCols(), p.beta
	defer s.release()
	sums := s.tile32.take(tileRows * width)
	for b := range p.a.blocks {
		left, rowUnits, _ := p.a.block(b)
		right, colUnits, offsets := p.b.block(b)
		for t := range part.tiles(width, 2*lanes(), p.upper) {
			x, y, c := left.fromRow(t.i), right.fromColumn(t.j, width), p.c[t.i*p.ldc+t.j:]
			if t.i+tileRows < p.a.lines { // the next rows may be far off, so each tile asks for its share of them
				next := left.fromRow(t.i + tileRows)
				prefetch32(next[left.strip*(t.j-part.j)/part.cols : left.strip*(t.j-part.j+t.cols)/part.cols])
			}
			if p.a.precision == Single {
				tile32(sums, width, x, left.across, left.down, y, right.down, t.rows, t.cols, p.a.words, c, p.ldc)
			} else {
				integerTile(sums, width, x, left.across, left.down, y, right.down, t.rows, t.cols, p.a.words, c, p.ldc,
					rowUnits[t.i:], colUnits[t.j:], offsets[t.j:], p.a.precision.terms())
			}
			addTile(c, p.ldc, sums, width, t.rows, t.cols, p.alpha, beta)
		}
		beta = 1
	}
}

// Each runs the tasks from 0 to count, each on whichever worker is free. They must not depend on each other.
func (t *Team) Each(count int, task func(i int)) {
	if t.Size() == 1 || count == 1 {
		for i := range count {
			task(i)
		}
		return
	}
	var taken atomic.Int64
	t.Run(func(int) {
		for i := int(taken.Add(1)); i <= count; i = int(taken.Add(1)) {
			task(i - 1)
		}
	})
}
