package main

import (
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
)

const (
	// ln2High has so few bits that its product with any exponent is exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
	// Adding rounder rounds a number to an integer, and leaves that in the low bits.
	rounder      = 0x1.8p52
	mantissaBits = 52
	exponentBias = 1023
)

// polynomial evaluates the one with the given coefficients, lowest first, of which there are an even
// number. It sums the higher terms in pairs, which halves the chain of dependent operations, and the
// first two one by one, which keeps the rounding error low.
func (v *isa) polynomial(x vec, coefficients []float64) vec {
	pair := func(i int) vec { return addProduct(v.constant(coefficients[i]), x, v.constant(coefficients[i+1])) }
	square, p := mul(x, x), pair(len(coefficients)-2)
	for i := len(coefficients) - 4; i >= 2; i -= 2 {
		p = addProduct(pair(i), p, square)
	}
	return addProduct(v.constant(coefficients[0]), x, addProduct(v.constant(coefficients[1]), x, p))
}

// nearest rounds x·factor to an integer.
func (v *isa) nearest(x vec, factor float64) vec {
	return sub(addProduct(v.constant(rounder), x, v.constant(factor)), v.constant(rounder))
}

// timesPowerOfTwo overflows and underflows gradually, as one exact multiplication would.
func (v *isa) timesPowerOfTwo(x, n vec) vec {
	if v.wide {
		return apply(VSCALEFPD, x, n)
	}
	half := v.nearest(n, 0.5)
	for _, part := range []vec{half, sub(n, half)} {
		x = mul(x, apply(VPSLLQ, add(part, v.constant(rounder+exponentBias)), operand.U8(mantissaBits)))
	}
	return x
}

// expBounded is the exponential of x ≤ 710: 2ⁿ times a Taylor series in x - n·ln 2.
func (v *isa) expBounded(x vec) vec {
	r := greater(v.constant(-746), x)
	n := v.nearest(r, math.Log2E)
	addProduct(addProduct(r, n, v.constant(-ln2High)), n, v.constant(-ln2Low))
	factorial := 1.0
	series := many(14, func(i int) float64 {
		factorial *= float64(max(i, 1))
		return 1 / factorial
	})
	return v.timesPowerOfTwo(v.polynomial(r, series), n)
}

// logNormal is log(x) + small for a normal, positive x. With x = 2ᵏ(1+f) and 1+f in [√½, √2), it
// sums the series of 2·atanh(s) in s = f/(2+f), arranged so that the leading term f is exact.
func (v *isa) logNormal(x, small vec) vec {
	least := math.Float64bits(math.Sqrt2 / 2)
	shifted := apply(VPADDQ, x, v.pattern(math.Float64bits(1)-least))
	k := apply(VORPD, apply(VPSRLQ, shifted, operand.U8(mantissaBits)), v.constant(0x1p52))
	k = sub(k, v.constant(0x1p52+exponentBias))
	f := sub(apply(VPADDQ, and(shifted, v.pattern(1<<mantissaBits-1)), v.pattern(least)), v.constant(1))
	s := div(f, add(f, v.constant(2)))
	square, halfSquare := mul(s, s), mul(mul(f, v.constant(0.5)), f)
	series := v.polynomial(square, many(10, func(i int) float64 { return 2 / float64(2*i+3) }))
	VFMADD213PD(halfSquare, square, series)
	addProduct(addProduct(small, k, v.constant(ln2Low)), s, series)
	return addProduct(sub(f, sub(halfSquare, small)), k, v.constant(ln2High))
}

// logLimits corrects y, a logarithm of x, where x is not positive and finite.
func (v *isa) logLimits(y, x vec) vec {
	y = v.where(v.compare(x, notLess, v.constant(math.Inf(1))), x, y)
	y = v.where(v.compare(x, equal, v.constant(0)), v.constant(math.Inf(-1)), y)
	return v.where(v.compare(x, less, v.constant(0)), v.constant(math.NaN()), y)
}

func (v *isa) log(x vec) vec {
	tiny := v.compare(x, less, v.constant(0x1p-1022))
	normal := v.where(tiny, mul(x, v.constant(0x1p54)), x)
	shift := v.where(tiny, v.constant(-54*math.Ln2), v.constant(0))
	return v.logLimits(add(v.logNormal(normal, v.constant(0)), shift), x)
}

// log1p adds back, to first order, what rounding lost from onePlus = 1 + x.
func (v *isa) log1p(x, onePlus vec) vec {
	return v.logNormal(onePlus, div(sub(x, sub(onePlus, v.constant(1))), onePlus))
}

// logistic works from e = exp(-|y·z|), which cannot overflow.
func (v *isa) logistic(name string, outputs ...string) {
	v.procedure(name, strings.Join(outputs, ", ")+", z, y []float64", func() {
		z, labels := pointer("z"), pointer("y")
		bases := many(len(outputs), func(i int) gpr { return pointer(outputs[i]) })
		v.sweep(length("z"), 1, func(s span) {
			minusY := v.negate(s.read(labels))
			wrongness := mul(minusY, s.read(z))
			e := v.expBounded(v.minusAbs(wrongness))
			onePlus := add(e, v.constant(1))
			for i, output := range outputs {
				if output == "value" {
					s.write(add(v.log1p(e, onePlus), greater(wrongness, v.constant(0))), bases[i])
					continue
				}
				share := v.where(v.compare(wrongness, notLess, v.constant(0)), v.constant(1), e)
				s.write(div(mul(share, minusY), onePlus), bases[i])
			}
		})
	})
}

// softmaxColumns takes a register of samples at a time, down the rows that hold their classes.
func (v *isa) softmaxColumns() {
	logSum, p, step, classes := pointer("logSum"), pointer("p"), stride("ld", double), integer("classes")
	down := func(body func(row gpr)) {
		row := copyOf(p)
		loop(counter(), classes, 1, func() {
			body(row)
			ADDQ(step, row)
		})
	}
	v.sweep(length("logSum"), 1, func(s span) {
		top, sum := s.read(p), v.constant(0)
		down(func(row gpr) { VMAXPD(s.read(row), top, top) })
		down(func(row gpr) {
			e := v.expBounded(sub(s.read(row), top))
			VADDPD(e, sum, sum)
			s.write(e, row)
		})
		inverse := div(v.constant(1), sum)
		down(func(row gpr) { s.write(mul(s.read(row), inverse), row) })
		s.write(add(v.logNormal(sum, mul(sum, v.constant(0))), top), logSum) // 0·sum carries a NaN
	})
}

func (v *isa) elementaryRoutines() {
	unary := func(name string, f func(vec) vec) {
		v.procedure(name, "dst, x []float64", func() {
			v.elementwise("dst", []string{"x"}, nil, 1, func(x, _ []vec) vec { return f(x[0]) })
		})
	}
	unary("exp", func(x vec) vec { return v.expBounded(lesser(v.constant(710), x)) })
	unary("log", v.log)
	unary("log1p", func(x vec) vec {
		onePlus := add(x, v.constant(1))
		return v.logLimits(v.log1p(x, onePlus), onePlus)
	})
	unary("logisticCurvature", func(z vec) vec {
		e := v.expBounded(v.minusAbs(z))
		onePlus := add(e, v.constant(1))
		return div(e, mul(onePlus, onePlus))
	})
	v.logistic("logistic", "value", "slope")
	v.logistic("logisticValue", "value")
	v.logistic("logisticSlope", "slope")
	v.procedure("softmaxColumns", "logSum, p []float64, ld, classes int", v.softmaxColumns)
}
