package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// These routines serve products in integers. A word of four bytes holds two or four terms of a sum. Their
// slices are padded to whole registers, so that only addTile needs masks.

// byTerms emits body for each number of terms in a word that the instruction set can multiply.
func (v *isa) byTerms(body func(terms int)) {
	if v.wide {
		choose(integer("terms"), []int{2, 4}, body)
	} else {
		body(2)
	}
}

func (v *isa) everyWord(bits uint32) vec { return v.pattern(uint64(bits)<<32 | uint64(bits)) }

// columnSizes goes down a register of columns at a time. Magnitudes are compared by their bits, which ranks NaN above all.
func (v *isa) columnSizes(terms int) {
	dst, src, step, rows, j := pointer("dst"), pointer("src"), stride("ld", single), integer("rows"), counter()
	noSign := v.everyWord(1<<31 - 1)
	loop(j, length("dst"), v.bytes/single, func() {
		size, row := v.load(at(dst, j, single, 0), single, nil), copyOf(src)
		loop(counter(), rows, 1, func() {
			if x := v.load(at(row, j, single, 0), single, nil); terms == 2 {
				VFMADD231PS(x, x, size)
			} else {
				VPMAXUD(and(x, noSign), size, size)
			}
			ADDQ(step, row)
		})
		v.store(size, at(dst, j, single, 0), single, nil)
	})
}

func (v *isa) roundToWords(terms int) {
	bits := 32 / terms
	dst, offsets, scales, noise, j := pointer("dst"), pointer("offsets"), pointer("scales"), pointer("noise"), counter()
	rows, step := []gpr{pointer("src")}, stride("ld", single)
	for r := 1; r < terms; r++ {
		rows = append(rows, address(at(rows[r-1], step, 1, 0)))
	}
	factor, flip, lowBits := v.broadcast(slot(Param("factor")), single), v.broadcast(slot(Param("flip")), single), v.everyWord(1<<bits-1)
	loop(j, length("dst"), v.bytes/single, func() {
		scale, word := apply(VMULPS, factor, at(scales, j, single, 0)), flip
		integers := lane.Many(terms, func(r int) vec {
			x := v.load(at(noise, j, single, 16*r), single, nil)
			VFMADD231PS(at(rows[r], j, single, 0), scale, x)
			VCVTPS2DQ(x, x)
			word = apply(VXORPD, word, apply(VPSLLD, and(x, lowBits), operand.U8(r*bits)))
			return x
		})
		v.store(word, at(dst, j, single, 0), single, nil)
		if terms == 4 {
			sum, offset := merge(integers, func(a vec, b op) vec { return apply(VPADDD, a, b) }), at(offsets, j, single, 0)
			v.store(apply(VPSUBD, v.load(offset, single, nil), apply(VPSLLD, sum, operand.U8(7))), offset, single, nil)
		}
	})
}

func (v *isa) addTerms(a, b, sum vec, terms int) {
	switch {
	case terms == 4:
		VPDPBUSD(b, a, sum)
	case v.wide:
		VPDPWSSD(b, a, sum)
	default:
		VPADDD(apply(VPMADDWD, a, b), sum, sum)
	}
}

// integerTile is a tile whose sums start at the columns' offsets, and end multiplied by their row's and column's units.
func (v *isa) integerTile(a []gpr, vectors, terms int) {
	part := func(row gpr, j int) mem { return at(row, nil, v.bytes, j) }
	registers := func(row gpr) []vec {
		return lane.Many(vectors, func(j int) vec { return v.load(part(row, j), single, nil) })
	}
	offsets := pointer("offsets")
	sums := lane.Many(tileRows, func(int) []vec { return registers(offsets) })
	b, bStep, aStep, aOffset := pointer("b"), stride("ldb", single), stride("depthStep", single), counter()
	loop(counter(), integer("depth"), 1, func() {
		row := registers(b)
		for r := range tileRows {
			x := v.broadcast(at(a[r], aOffset, 1, 0), single)
			for j := range row {
				v.addTerms(x, row[j], sums[r][j], terms)
			}
		}
		ADDQ(bStep, b)
		ADDQ(aStep, aOffset)
	})
	rowUnits, colUnits := pointer("rowUnits"), pointer("colUnits")
	tile{isa: v, size: single}.eachRowOfC(func(r int, row gpr) {
		unit := v.broadcast(at(rowUnits, nil, single, r), single)
		for j, sum := range sums[r] {
			VCVTDQ2PS(sum, sum)
			v.store(apply(VMULPS, apply(VMULPS, sum, unit), part(colUnits, j)), part(row, j), single, nil)
		}
	})
}

// addTile reads c only if beta is not zero.
func (v *isa) addTile() {
	alpha, beta, magnitude := v.scalar("alpha"), v.scalar("beta"), copyOf(slot(Param("beta")))
	rows := func(blended bool) {
		c, sums, cStep, step, cols := pointer("c"), pointer("sums"), stride("ldc", double), stride("ld", single), integer("cols")
		loop(counter(), integer("rows"), 1, func() {
			v.sweep(cols, 4, func(s span) {
				x := mul(s.readAs(sums, single), alpha)
				if blended {
					addProduct(x, s.read(c), beta)
				}
				s.write(x, c)
			})
			ADDQ(cStep, c)
			ADDQ(step, sums)
		})
	}
	ADDQ(magnitude, magnitude)
	either(magnitude, JEQ, imm(0), func() { rows(false) }, func() { rows(true) })
}

func (v *isa) roundedRoutines() {
	v.procedure("columnSizes", "dst, src []float32, ld, rows, terms int", func() { v.byTerms(v.columnSizes) })
	v.procedure("roundToWords", "dst []float32, offsets []int32, src []float32, ld int, scales, noise []float32, factor float32, flip uint32, terms int",
		func() { v.byTerms(v.roundToWords) })
	v.procedure("addTile", "c []float64, ldc int, sums []float32, ld, rows, cols int, alpha, beta float64", v.addTile)
	v.procedure("integerTile", "c []float32, ldc int, a []float32, rowStep, depthStep int, b []float32, ldb, rows, cols, depth int, "+
		"target []float64, ld int, rowUnits, colUnits []float32, offsets []int32, terms int", func() {
		t, lanes := tile{isa: v, size: single}, v.bytes/single
		t.prefetchTarget("target", "ld")
		a := t.rowsOfA()
		v.byTerms(func(terms int) {
			widths := lane.Many(v.tileVectors(), func(i int) int { return (i + 1) * lanes })
			choose(integer("cols"), widths, func(cols int) { v.integerTile(a, cols/lanes, terms) })
		})
	})
}
