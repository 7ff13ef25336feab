package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
)

// gatherLine copies eight rows of each listed column to its vector in dst, from entry from on. The time goes to
// waiting for memory, and the fewer instructions a load takes, the more loads wait at once.
func gatherLine() {
	const sliceBytes = 24
	dst, data, columns, from, k := pointer("dst"), pointer("data"), pointer("columns"), integer("from"), counter()
	step := stride("ld", double)
	three := address(at(step, step, 2, 0))
	loop(k, length("columns"), 1, func() {
		top, line := address(at(data, index32(at(columns, k, single, 0)), double, 0)), copyOf(mem{Base: dst})
		for half, base := range []gpr{top, address(at(top, step, 4, 0))} {
			for pair, rows := range [][2]mem{{{Base: base}, at(base, step, 1, 0)}, {at(base, step, 2, 0), at(base, three, 1, 0)}} {
				x := XMM()
				VMOVSD(rows[0], x)
				VMOVHPD(rows[1], x, x)
				VMOVUPD(x, at(line, from, double, 4*half+2*pair))
			}
		}
		ADDQ(imm(sliceBytes), dst)
	})
}
