package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

const (
	csrParams = "start []int, index []int32, values []float64, rows []int32, count int"
	// How far prefetching runs ahead: in listed rows, and in the entries of consecutive rows.
	rowsAhead    = 4
	entriesAhead = 384
	// Every width up to this one has its own code.
	exactWidths = 16
)

// eachRow visits count rows of a sparse matrix: those listed, or the first ones if rows is nil.
func eachRow(body func(i gpr, e entries)) {
	start, rows, i := pointer("start"), pointer("rows"), counter()
	e := entries{index: pointer("index"), values: pointer("values"), k: GP64(), end: GP64(), ahead: GP64()}
	count := slot(Param("count"))
	listed := func(ahead int) gpr {
		return index32(at(rows, atMost(plus(i, ahead+1), count), single, -1))
	}
	bounds := func(row gpr) {
		MOVQ(at(start, row, double, 0), e.k)
		MOVQ(at(start, row, double, 1), e.end)
	}
	loop(i, count, 1, func() {
		either(rows, JNE, imm(0), func() {
			PREFETCHT0(at(start, listed(3*rowsAhead), double, 0))
			MOVQ(at(start, listed(rowsAhead), double, 0), e.ahead)
			e.prefetch(4)
			bounds(index32(at(rows, i, single, 0)))
		}, func() {
			bounds(i)
			LEAQ(at(e.k, nil, 1, entriesAhead), e.ahead)
		})
		body(i, e)
	})
}

// piece is a part of a row of a block of vectors that exactly fills a register or its first lane.
// Unlike masked stores, pieces do not stall the loads of neighbouring rows.
type piece struct{ offset, lanes int }

func (v *isa) pieces(width int) (pieces []piece) {
	for offset, lanes := 0, v.lanes; offset < width; {
		if offset+lanes > width {
			lanes /= 2
			continue
		}
		pieces = append(pieces, piece{offset, lanes})
		offset += lanes
	}
	return pieces
}

func (p piece) register() vec { return register(p.lanes * double) }

func (p piece) in(row gpr) mem { return at(row, nil, double, p.offset) }

func (p piece) move(from, to op) {
	if p.lanes == 1 {
		VMOVSD(from, to)
	} else {
		VMOVUPD(from, to)
	}
}

func (p piece) load(row gpr) vec {
	x := p.register()
	p.move(p.in(row), x)
	return x
}

// addProduct adds the first lanes of a, times b, to sum.
func (p piece) addProduct(sum, a vec, b op) {
	if p.lanes == 1 {
		VFMADD231SD(b, a.AsX(), sum)
	} else {
		VFMADD231PD(b, low(a, p.lanes*double), sum)
	}
}

// eachBlockRow is eachRow for span columns of blocks of vectors, one with a row for each matrix
// row (near) and one with a row for each matrix column (far).
func (v *isa) eachBlockRow(near, far string, body func(e entries, pieces []piece, near gpr, far func(offset int) gpr)) {
	spans := lane.Many(exactWidths, func(i int) int { return i + 1 })
	for span := 2 * exactWidths; span <= 8*v.lanes; span *= 2 {
		spans = append(spans, span)
	}
	nearRow, farBase, step := pointer(near), pointer(far), stride("width", double)
	eachRow(func(_ gpr, e entries) {
		choose(integer("span"), spans, func(span int) {
			body(e, v.pieces(span), nearRow, func(offset int) gpr {
				row := e.column(offset)
				IMULQ(step, row)
				ADDQ(farBase, row)
				return row
			})
		})
		ADDQ(step, nearRow)
	})
}

func (v *isa) blockMargins(e entries, pieces []piece, z gpr, w func(int) gpr) {
	turns := 1
	if len(pieces) <= 4 {
		turns = 2
	}
	sums := lane.Many(len(pieces), func(i int) []vec {
		return lane.Many(turns, func(int) vec { return zeroed(pieces[i].register()) })
	})
	e.each(turns, func(offset int) {
		row, value := w(offset), v.broadcast(e.value(offset), double)
		for i, p := range pieces {
			p.addProduct(sums[i][offset], value, p.in(row))
		}
	})
	for i, p := range pieces {
		p.move(merge(sums[i], add), p.in(z))
	}
}

func (v *isa) blockAccumulate(e entries, pieces []piece, r gpr, g func(int) gpr) {
	factors := lane.Many(len(pieces), func(i int) vec { return pieces[i].load(r) })
	e.each(1, func(int) {
		row, value := g(0), v.broadcast(e.value(0), double)
		for i, p := range pieces {
			sum := p.load(row)
			p.addProduct(sum, value, factors[i])
			p.move(sum, p.in(row))
		}
	})
}

func (v *isa) csrRoutines() {
	v.procedure("csrMargins", "z, w []float64, "+csrParams, func() {
		z, w := pointer("z"), pointer("w")
		eachRow(func(i gpr, e entries) { VMOVSD(v.sparseDot(e, w), at(z, i, double, 0)) })
	})
	v.procedure("csrAccumulate", "g, r []float64, "+csrParams, func() {
		g, r := pointer("g"), pointer("r")
		eachRow(func(i gpr, e entries) { sparseAxpy(e, at(r, i, double, 0), g) })
	})
	v.procedure("csrBlockMargins", "z, w []float64, width, span int, "+csrParams, func() {
		v.eachBlockRow("z", "w", v.blockMargins)
	})
	v.procedure("csrBlockAccumulate", "g, r []float64, width, span int, "+csrParams, func() {
		v.eachBlockRow("r", "g", v.blockAccumulate)
	})
}
