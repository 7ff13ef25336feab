package neon

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// A tile's sums take 24 of the 32 registers, which leaves room for a row of b and elements of a.
const (
	tileRows  = 6
	tileBytes = 4 * bytes // in a row
)

// tile sets a rows×cols block of c to alpha·a·b + beta·c. Since a has a stride in each direction
// and b one between rows, either may be packed or read where it lies.
type tile struct {
	machine
	size int
}

// parts cuts a row of the given size in bytes into registers.
func parts(size int) []int {
	return lane.Many((size+bytes-1)/bytes, func(j int) int { return min(bytes, size-j*bytes) })
}

// eachRowOfC visits the rows of c that exist.
func (t tile) eachRowOfC(body func(r int, row *register)) {
	row, step, rows, done := t.pointer("c"), t.stride("ldc", t.size), t.integer("rows"), t.newLabel()
	for r := range tileRows {
		if r > 0 {
			t.emit("CMP $%d, R%d", r, rows)
			t.emit("BLE %s", done)
			t.emit("ADD R%d, R%d", step, row)
		}
		body(r, row)
	}
	t.place(done)
}

// multiply computes a tile whose rows have registers of the given sizes. NEON has no masks, so
// each number of columns has its own code.
func (t tile) multiply(a []*register, sizes []int) {
	sums := lane.Many(tileRows, func(int) []*register { return t.zeros(len(sizes)) })
	b, bStep, aStep, aOffset := t.pointer("b"), t.stride("ldb", t.size), t.stride("depthStep", t.size), t.compute("MOVD $0")
	t.loop(t.integer("depth"), 1, func() {
		row := lane.Many(len(sizes), func(j int) *register { return t.load(b, j*bytes, sizes[j]) })
		for r := range tileRows {
			x := t.produce("%s (R%d)(R%d), F%d", moves[t.size], a[r], aOffset)
			for j := range row {
				t.encode(addProductOfFirst[t.size], sums[r][j], row[j], x)
			}
		}
		t.emit("ADD R%d, R%d", bStep, b)
		t.emit("ADD R%d, R%d", aStep, aOffset)
	})
	if t.size == double {
		t.blend(sums, sizes)
	}
	t.eachRowOfC(func(r int, row *register) {
		for j, sum := range sums[r] {
			t.store(sum, row, j*bytes, sizes[j])
		}
	})
}

// blend applies alpha and beta. It reads c only if beta is not zero.
func (t tile) blend(sums [][]*register, sizes []int) {
	alpha := t.scalar("alpha")
	for _, sum := range slices.Concat(sums...) {
		t.encode(operations[lane.Mul], sum, sum, alpha)
	}
	magnitude := t.compute("LSL $1, R%d", t.integer("beta"))
	t.unless(magnitude, "BEQ", 0, func() {
		beta := t.scalar("beta")
		t.eachRowOfC(func(r int, row *register) {
			for j, sum := range sums[r] {
				t.AddProduct(sum, t.load(row, j*bytes, sizes[j]), beta)
			}
		})
	})
}

// body first asks for the tile's place in the result, which is wanted when the sums are done.
// Missing rows of a repeat the last, and their sums are dropped.
func (t tile) body(target, ld string) {
	row, step := t.pointer(target), t.stride(ld, double)
	t.loop(t.integer("rows"), 1, func() {
		for line := range tileBytes/t.size*double/cacheLine + 1 {
			t.prefetch(row, line*cacheLine)
		}
		t.emit("ADD R%d, R%d", step, row)
	})
	first, rowStep, last := t.pointer("a"), t.stride("rowStep", t.size), t.compute("SUB $1, R%d", t.integer("rows"))
	a := lane.Many(tileRows, func(r int) *register {
		return t.compute("MADD R%d, R%d, R%d", rowStep, first, t.lesser(t.compute("MOVD $%d", r), last))
	})
	widths := lane.Many(tileBytes/t.size, func(i int) int { return i + 1 })
	t.choose(t.integer("cols"), widths, func(cols int) { t.multiply(a, parts(cols*t.size)) })
}

// spread deals src out in runs of width elements, step apart in dst.
func (p *program) spread(from, to int) {
	dst, src, left, step := p.pointer("dst"), p.pointer("src"), p.length("src"), p.stride("step", to)
	run := func(count int) {
		for j, size := range parts(count * to) {
			x := p.load(src, j*bytes*from/to, size*from/to)
			if from != to {
				x = p.result(widen, x)
			}
			p.store(x, dst, j*bytes, size)
		}
		p.emit("ADD $%d, R%d", count*from, src)
	}
	p.choose(p.integer("width"), []int{tileRows, tileBytes / to}, func(width int) {
		p.loop(left, width, func() {
			run(width)
			p.emit("ADD R%d, R%d", step, dst)
		})
	})
	p.loop(left, 1, func() {
		run(1)
		p.emit("ADD $%d, R%d", to, dst)
	})
}

func (p *program) prefetchSlice(size int) {
	x := p.pointer("x")
	p.loop(p.compute("ADD $%d, R%d", 2*cacheLine/size-1, p.length("x")), cacheLine/size, func() {
		p.prefetch(x, 0)
		p.emit("ADD $%d, R%d", cacheLine, x)
	})
}

// peak does nothing but multiply and add in registers, two of them a step: the yardstick for the tiles.
func (p *program) peak() {
	sums, x := p.zeros(tileRows*tileBytes/bytes), p.zeros(1)[0]
	p.loop(p.integer("steps"), len(sums)/2, func() {
		for _, sum := range sums {
			machine{p}.AddProduct(sum, x, x)
		}
	})
}

func (p *program) tileRoutines() {
	p.define("peak", p.peak)
	p.define("tile", func() { tile{machine{p}, double}.body("c", "ldc") })
	p.define("tile32", func() { tile{machine{p}, single}.body("target", "ld") })
	p.define("prefetch", func() { p.prefetchSlice(double) })
	p.define("prefetch32", func() { p.prefetchSlice(single) })
	p.define("spread", func() { p.spread(double, double) })
	p.define("spread32", func() { p.spread(single, single) })
	p.define("spreadWidened", func() { p.spread(single, double) })
}
