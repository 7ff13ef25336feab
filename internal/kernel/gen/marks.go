package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
)

// reaching sets, in each word of marks, the bits of those of 64 entries at which |x| + a·y is not below limit.
func (v *isa) reaching() {
	marks, x, y, k := pointer("marks"), pointer("x"), pointer("y"), counter()
	a, limit := v.scalar("a"), v.scalar("limit")
	loop(k, length("marks"), 1, func() {
		word := counter()
		for i := 0; i < 64; i += v.lanes {
			size, part := v.abs(v.load(at(x, nil, double, i), double, nil)), GP64()
			if holds := v.compare(addProduct(size, a, at(y, nil, double, i)), notLess, limit); v.wide {
				KMOVB(holds, part.As32())
			} else {
				VMOVMSKPD(holds, part.As32())
			}
			SHLQ(operand.U8(i), part)
			ORQ(part, word)
		}
		ORQ(word, at(marks, k, double, 0))
		ADDQ(imm(64*double), x)
		ADDQ(imm(64*double), y)
	})
}
