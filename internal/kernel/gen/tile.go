package main

import (
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// A tile of a matrix product has tileRows rows of tileVectors registers, which with a row of b and
// one broadcast element of a fills the register file.
const tileRows = 6

func (v *isa) tileVectors() int { return v.bytes / 16 }

// tile sets a rows×cols block of c to alpha·a·b + beta·c. Since a has a stride in each direction
// and b one between rows, either may be packed or read where it lies.
type tile struct {
	*isa
	size    int
	vectors int
	partial bool // the last register of a row is masked
}

func (t tile) multiplyAdd(a, b, sum vec) {
	if t.size == single {
		VFMADD231PS(a, b, sum)
	} else {
		VFMADD231PD(a, b, sum)
	}
}

// eachRowOfC visits the rows of c that exist.
func (t tile) eachRowOfC(body func(r int, row gpr)) {
	row, step, rows, done := pointer("c"), stride("ldc", t.size), integer("rows"), newLabel()
	for r := range tileRows {
		if r > 0 {
			CMPQ(rows, imm(r))
			JLE(done)
			ADDQ(step, row)
		}
		body(r, row)
	}
	place(done)
}

func (t tile) emit(a []gpr) {
	masks := make([]op, t.vectors)
	if t.partial {
		masks[t.vectors-1] = t.mask(plus(integer("cols"), -(t.vectors-1)*t.bytes/t.size), t.size)
	}
	part := func(row gpr, j int) mem { return at(row, nil, t.bytes, j) }
	sums := lane.Many(tileRows, func(int) []vec { return t.zeros(t.vectors) })

	b, bStep, aStep, aOffset := pointer("b"), stride("ldb", t.size), stride("depthStep", t.size), counter()
	// A narrow tile waits for a to arrive, so it asks for as much of what comes later as it uses.
	var later gpr
	if t.size == double && t.partial {
		later = pointer("later")
	}
	loop(counter(), integer("depth"), 1, func() {
		if later != nil {
			PREFETCHT1(at(later, nil, 1, 0))
			ADDQ(imm(tileRows*double), later)
		}
		row := lane.Many(t.vectors, func(j int) vec { return t.load(part(b, j), t.size, masks[j]) })
		for r := range tileRows {
			x := t.broadcast(at(a[r], aOffset, 1, 0), t.size)
			for j := range row {
				t.multiplyAdd(x, row[j], sums[r][j])
			}
		}
		ADDQ(bStep, b)
		ADDQ(aStep, aOffset)
	})

	if t.size == double {
		t.blend(sums, func(row gpr, j int) vec { return t.load(part(row, j), double, masks[j]) })
	}
	t.eachRowOfC(func(r int, row gpr) {
		for j, sum := range sums[r] {
			t.store(sum, part(row, j), t.size, masks[j])
		}
	})
}

// blend applies alpha and beta. It reads c only if beta is not zero.
func (t tile) blend(sums [][]vec, read func(row gpr, j int) vec) {
	alpha := t.scalar("alpha")
	for _, sum := range slices.Concat(sums...) {
		VMULPD(alpha, sum, sum)
	}
	magnitude := copyOf(slot(Param("beta")))
	ADDQ(magnitude, magnitude)
	unless(magnitude, JEQ, imm(0), func() {
		beta := t.scalar("beta")
		t.eachRowOfC(func(r int, row gpr) {
			for j, sum := range sums[r] {
				addProduct(sum, read(row, j), beta)
			}
		})
	})
}

// rowsOfA points at the rows of a. Missing rows repeat the last, and their sums are dropped.
func (t tile) rowsOfA() []gpr {
	last := plus(integer("rows"), -1)
	return lane.Many(tileRows, func(r int) gpr {
		row := atMost(copyOf(imm(r)), last)
		IMULQ(slot(Param("rowStep")), row)
		return address(at(pointer("a"), row, t.size, 0))
	})
}

// prefetchTarget asks for the tile's place in the result, which is wanted when the sums are done.
func (t tile) prefetchTarget(base, ld string) {
	row, step := pointer(base), stride(ld, double)
	loop(counter(), integer("rows"), 1, func() {
		for line := range t.tileVectors()*t.bytes/t.size/8 + 1 {
			PREFETCHT0(at(row, nil, 64, line))
		}
		ADDQ(step, row)
	})
}

func (t tile) body() {
	a, lanes := t.rowsOfA(), t.bytes/t.size
	widths := lane.Many(t.tileVectors(), func(i int) int { return (i + 1) * lanes })
	widths = slices.Insert(widths, len(widths)-1, widths[len(widths)-1]-1)
	choose(integer("cols"), widths, func(cols int) {
		t.vectors, t.partial = (cols+lanes-1)/lanes, cols < t.tileVectors()*lanes
		t.emit(a)
	})
}

// peak does nothing but multiply and add in registers: the yardstick for the tiles.
func (v *isa) peak() {
	sums, x := v.zeros(2*tileRows), v.constant(0)
	loop(counter(), integer("steps"), len(sums), func() {
		for _, sum := range sums {
			addProduct(sum, x, x)
		}
	})
}

func (v *isa) tileRoutines() {
	v.procedure("peak", "steps int", v.peak)
	operands := func(element string) string {
		return strings.ReplaceAll("c []T, ldc int, a []T, rowStep, depthStep int, b []T, ldb, rows, cols, depth int", "T", element)
	}
	v.procedure("tile", operands("float64")+", alpha, beta float64, later []float64", func() {
		t := tile{isa: v, size: double}
		t.prefetchTarget("c", "ldc")
		t.body()
	})
	// In single precision c is scratch, and is added to target afterwards.
	v.procedure("tile32", operands("float32")+", target []float64, ld int", func() {
		t := tile{isa: v, size: single}
		t.prefetchTarget("target", "ld")
		t.body()
	})
}
