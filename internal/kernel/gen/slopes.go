package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
)

func lesser(a vec, b op) vec { return apply(VMINPD, a, b) }

// runningSums gives each lane the sum of those up to it.
func (v *isa) runningSums(x, zero vec) vec {
	for by := 1; by < v.lanes; by *= 2 {
		shifted := v.vector()
		if v.wide {
			VALIGNQ(operand.U8(v.lanes-by), zero, x, shifted)
		} else if VPERM2F128(operand.U8(0x08), x, x, shifted); by == 1 {
			VSHUFPD(operand.U8(5), x, shifted, shifted)
		}
		x = add(x, shifted)
	}
	return x
}

// lastLane copies the last lane to all.
func (v *isa) lastLane(x vec) vec {
	all := v.vector()
	if v.wide {
		VPERMPD(x, v.pattern(7), all)
	} else {
		VPERMPD(operand.U8(0xff), x, all)
	}
	return all
}

func (v *isa) tubeSlopes() {
	y, origin, sum, bound := pointer("y"), v.scalar("origin"), v.scalar("sum"), v.scalar("bound")
	zero, step := v.constant(0), v.constant(float64(v.lanes))
	counts := add(v.runningSums(v.constant(1), zero), v.scalar("count"))
	minusLeast, most, i := v.constant(math.Inf(1)), v.constant(math.Inf(1)), counter()
	loop(i, length("y"), v.lanes, func() {
		own := v.runningSums(sub(v.load(at(y, i, double, 0), double, nil), origin), zero)
		sums, inverse := add(own, sum), div(v.constant(1), counts)
		VMINPD(mul(sub(bound, sums), inverse), minusLeast, minusLeast)
		VMINPD(mul(add(bound, sums), inverse), most, most)
		VADDPD(v.lastLane(own), sum, sum)
		VADDPD(step, counts, counts)
	})
	out := pointer("out")
	for k, result := range []vec{sum, narrow(minusLeast, double, lesser), narrow(most, double, lesser)} {
		VMOVSD(result.AsX(), at(out, nil, double, k))
	}
}
