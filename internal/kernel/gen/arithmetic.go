package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// The operations here leave their operands alone and return a new register of the same width.

func like(x vec) vec { return register(int(x.Size())) }

func apply(instruction func(...op), a vec, b op) vec {
	result := like(a)
	instruction(b, a, result)
	return result
}

func add(a vec, b op) vec { return apply(VADDPD, a, b) }
func sub(a vec, b op) vec { return apply(VSUBPD, a, b) }
func mul(a vec, b op) vec { return apply(VMULPD, a, b) }
func div(a vec, b op) vec { return apply(VDIVPD, a, b) }
func and(a vec, b op) vec { return apply(VANDPD, a, b) }

// addProduct adds a·b to total, in place, and returns it.
func addProduct(total, a vec, b op) vec {
	VFMADD231PD(b, a, total)
	return total
}

func (v *isa) abs(x vec) vec { return and(x, v.pattern(lane.SignBit-1)) }

// Predicates of VCMPPD. Only notLess holds for a NaN.
const (
	equal   operand.U8 = 0x00
	less    operand.U8 = 0x11
	notLess operand.U8 = 0x15
)

func (v *isa) compare(a vec, predicate operand.U8, b op) op {
	var holds reg.Register = K()
	if !v.wide {
		holds = like(a)
	}
	VCMPPD(predicate, b, a, holds)
	return holds
}

func (v *isa) where(holds, then op, otherwise vec) vec {
	result := like(otherwise)
	if v.wide {
		VBLENDMPD(then, otherwise, holds, result)
	} else {
		VBLENDVPD(holds, then, otherwise, result)
	}
	return result
}

// greaterMagnitude compares numbers without sign by their bits, which ranks NaN above all.
func (v *isa) greaterMagnitude(a vec, b op) vec {
	if v.wide {
		return apply(VPMAXUQ, a, b)
	}
	holds, result := like(a), like(a)
	VPCMPGTQ(b, a, holds)
	VMOVUPD(b, result)
	VBLENDVPD(holds, a, result, result)
	return result
}

// merge combines registers pairwise into one.
func merge(xs []vec, combine func(vec, op) vec) vec {
	if len(xs) == 1 {
		return xs[0]
	}
	return combine(merge(xs[:len(xs)/2], combine), merge(xs[len(xs)/2:], combine))
}

// narrow combines the halves of x until it has the given number of bytes.
func narrow(x vec, bytes int, combine func(vec, op) vec) vec {
	for size := int(x.Size()); size > bytes; size /= 2 {
		upper := register(size / 2)
		switch size {
		case 64:
			VEXTRACTF64X4(operand.U8(1), x, upper)
		case 32:
			VEXTRACTF128(operand.U8(1), x, upper)
		default:
			VUNPCKHPD(x, x, upper)
		}
		x = combine(upper, low(x, size/2))
	}
	return x
}

// total leaves the sum of every lane of xs in a first lane.
func total(xs ...vec) vec { return narrow(merge(xs, add), double, add) }
