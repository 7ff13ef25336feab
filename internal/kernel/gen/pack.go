package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// spread deals src out in runs of width elements, step apart in dst. It stores whole registers, so
// it may write up to a register past the end of each run.
func (v *isa) spread(from, to int) {
	lanes := v.bytes / to
	read := v.load
	if from != to {
		read = v.loadDoubles
	}
	dst, src, n, step, j := pointer("dst"), pointer("src"), length("src"), stride("step", to), counter()
	choose(integer("width"), []int{tileRows, v.tileVectors() * lanes}, func(width int) {
		registers := (width + lanes - 1) / lanes
		loop(j, plus(n, width-registers*lanes), width, func() {
			for r := range registers {
				v.store(read(at(src, j, from, r*lanes), from, nil), at(dst, nil, v.bytes, r), to, nil)
			}
			ADDQ(step, dst)
		})
		loop(j, plus(n, width-1), width, func() {
			for r := range registers {
				left := plus(n, -r*lanes)
				SUBQ(j, left)
				unless(left, JLE, imm(0), func() {
					mask := v.mask(atMost(left, copyOf(imm(lanes))), from)
					v.store(read(at(src, j, from, r*lanes), from, mask), at(dst, nil, v.bytes, r), to, nil)
				})
			}
			ADDQ(step, dst)
		})
	})
}

// transposeBlock moves a 4×4 block.
func transposeBlock(dst, dstStep, src, srcStep gpr) {
	rows := func(base, step gpr) []mem {
		third := address(at(base, step, 2, 0))
		return []mem{{Base: base}, at(base, step, 1, 0), {Base: third}, at(third, step, 1, 0)}
	}
	from, to := rows(src, srcStep), rows(dst, dstStep)
	for half := range 2 {
		pairs := lane.Many(2, func(r int) vec {
			lower, both := XMM(), YMM()
			VMOVUPD(from[r].Offset(16*half), lower)
			VINSERTF128(operand.U8(1), from[r+2].Offset(16*half), lower.AsY(), both)
			return both
		})
		VMOVUPD(apply(VUNPCKLPD, pairs[0], pairs[1]), to[2*half])
		VMOVUPD(apply(VUNPCKHPD, pairs[0], pairs[1]), to[2*half+1])
	}
}

// transpose needs at least four rows and columns: its last blocks step back to overlap others.
func transpose() {
	dstStep, srcStep := stride("ldd", double), stride("lds", double)
	blocks := func(param string, body func(first gpr)) {
		i := counter()
		loop(i, plus(integer(param), 3), 4, func() { body(atMost(plus(integer(param), -4), i)) })
	}
	corner := func(base string, row, step, col gpr) gpr {
		offset := copyOf(row)
		IMULQ(step, offset)
		ADDQ(slot(Param(base).Base()), offset)
		return address(at(offset, col, double, 0))
	}
	blocks("rows", func(i gpr) {
		blocks("cols", func(j gpr) {
			transposeBlock(corner("dst", j, dstStep, i), dstStep, corner("src", i, srcStep, j), srcStep)
		})
	})
}

func prefetch(size int) {
	x, i, n := pointer("x"), counter(), length("x")
	loop(i, plus(n, 64/size-1), 64/size, func() { PREFETCHT0(at(x, i, size, 0)) })
	PREFETCHT0(at(x, n, size, -1))
}

// take moves one entry at a time, which is as quick as a gather, and asks for the same of later.
func take() {
	dst, src, later, index, k := pointer("dst"), pointer("src"), pointer("later"), pointer("index"), counter()
	for _, turns := range []int{4, 1} {
		loop(k, length("index"), turns, func() {
			for turn := range turns {
				j := index32(at(index, k, single, turn))
				PREFETCHT0(at(later, j, double, 0))
				MOVQ(copyOf(at(src, j, double, 0)), at(dst, k, double, turn))
			}
		})
	}
}

func (v *isa) packRoutines() {
	v.procedure("take", "dst, src, later []float64, index []int32", take)
	v.procedure("prefetch", "x []float64", func() { prefetch(double) })
	v.procedure("prefetch32", "x []float32", func() { prefetch(single) })
	v.procedure("spread", "dst, src []float64, width, step int", func() { v.spread(double, double) })
	v.procedure("spread32", "dst, src []float32, width, step int", func() { v.spread(single, single) })
	v.procedure("spreadWidened", "dst []float64, src []float32, width, step int", func() { v.spread(single, double) })
	v.procedure("gatherLine", "dst [][]float64, data []float64, columns []int32, ld, from int", gatherLine)
	v.procedure("transposeBlocks", "dst []float64, ldd int, src []float64, lds, rows, cols int", transpose)
}
