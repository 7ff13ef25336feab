package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
)

// highestOver takes eight numbers at a time in both instruction sets.
func highestOver() gpr {
	const lanes = 8
	counts := GLOBL("counts", RODATA|NOPTR)
	for i := range lanes {
		DATA(single*i, operand.U32(i))
	}
	x, n, k := pointer("x"), length("x"), counter()
	line, step, most := YMM(), YMM(), zeroed(YMM())
	VPBROADCASTD(slot(Param("first")), line)
	VPBROADCASTD(slot(Param("step")), step)
	VPADDD(apply(VPMULLD, step, counts), line, line)
	VPSLLD(operand.U8(3), step, step)
	loop(k, n, lanes, func() {
		entries := YMM()
		VMOVDQU(at(x, k, single, 0), entries)
		VPMAXUD(apply(VPSUBD, entries, line), most, most)
		VPADDD(step, line, line)
	})
	half, highest, expected := XMM(), GP64(), GP32()
	VEXTRACTI128(operand.U8(1), most, half)
	VPMAXUD(most.AsX(), half, half)
	for _, swap := range []operand.U8{0x4e, 0xb1} {
		swapped := XMM()
		VPSHUFD(swap, half, swapped)
		VPMAXUD(swapped, half, half)
	}
	VMOVD(half, highest.As32())
	VMOVD(line.AsX(), expected)
	rise := integer("step")
	loop(k, n, 1, func() {
		entry := index32(at(x, k, single, 0))
		SUBL(expected, entry.As32())
		CMPQ(entry, highest)
		CMOVQHI(entry, highest)
		ADDL(rise.As32(), expected)
	})
	return highest
}
