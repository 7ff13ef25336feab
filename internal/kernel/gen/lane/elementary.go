package lane

import "math"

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
func (m Math[V]) polynomial(x V, coefficients []float64) V {
	pair := func(i int) V { return m.AddProduct(m.constant(coefficients[i]), x, m.constant(coefficients[i+1])) }
	square, p := m.mul(x, x), pair(len(coefficients)-2)
	for i := len(coefficients) - 4; i >= 2; i -= 2 {
		p = m.AddProduct(pair(i), p, square)
	}
	return m.AddProduct(m.constant(coefficients[0]), x, m.AddProduct(m.constant(coefficients[1]), x, p))
}

// nearest rounds x·factor to an integer.
func (m Math[V]) nearest(x V, factor float64) V {
	return m.sub(m.AddProduct(m.constant(rounder), x, m.constant(factor)), m.constant(rounder))
}

// timesPowerOfTwo overflows and underflows gradually, as one exact multiplication would.
func (m Math[V]) timesPowerOfTwo(x, n V) V {
	if m.TimesPowerOfTwo != nil {
		return m.TimesPowerOfTwo(x, n)
	}
	half := m.nearest(n, 0.5)
	for _, part := range []V{half, m.sub(n, half)} {
		x = m.mul(x, m.Shift(m.add(part, m.constant(rounder+exponentBias)), mantissaBits))
	}
	return x
}

// ExpBounded is the exponential of x ≤ 710: 2ⁿ times a Taylor series in x - n·ln 2.
func (m Math[V]) ExpBounded(x V) V {
	r := m.Apply(Max, m.constant(-746), x)
	n := m.nearest(r, math.Log2E)
	m.AddProduct(m.AddProduct(r, n, m.constant(-ln2High)), n, m.constant(-ln2Low))
	factorial := 1.0
	series := Many(14, func(i int) float64 {
		factorial *= float64(max(i, 1))
		return 1 / factorial
	})
	return m.timesPowerOfTwo(m.polynomial(r, series), n)
}

// LogNormal is log(x) + small for a normal, positive x. With x = 2ᵏ(1+f) and 1+f in [√½, √2), it
// sums the series of 2·atanh(s) in s = f/(2+f), arranged so that the leading term f is exact.
func (m Math[V]) LogNormal(x, small V) V {
	least := math.Float64bits(math.Sqrt2 / 2)
	shifted := m.Apply(AddBits, x, m.Pattern(math.Float64bits(1)-least))
	k := m.Apply(Or, m.Shift(shifted, -mantissaBits), m.constant(0x1p52))
	k = m.sub(k, m.constant(0x1p52+exponentBias))
	f := m.sub(m.Apply(AddBits, m.Apply(And, shifted, m.Pattern(1<<mantissaBits-1)), m.Pattern(least)), m.constant(1))
	s := m.div(f, m.add(f, m.constant(2)))
	square, halfSquare := m.mul(s, s), m.mul(m.mul(f, m.constant(0.5)), f)
	series := m.polynomial(square, Many(10, func(i int) float64 { return 2 / float64(2*i+3) }))
	series = m.MulAdd(series, square, halfSquare)
	m.AddProduct(m.AddProduct(small, k, m.constant(ln2Low)), s, series)
	return m.AddProduct(m.sub(f, m.sub(halfSquare, small)), k, m.constant(ln2High))
}

// logLimits corrects y, a logarithm of x, where x is not positive and finite.
func (m Math[V]) logLimits(y, x V) V {
	y = m.Where(x, NotLess, m.constant(math.Inf(1)))(x, y)
	y = m.Where(x, Equal, m.constant(0))(m.constant(math.Inf(-1)), y)
	return m.Where(x, Less, m.constant(0))(m.constant(math.NaN()), y)
}

func (m Math[V]) log(x V) V {
	ifTiny := m.Where(x, Less, m.constant(0x1p-1022))
	normal := ifTiny(m.mul(x, m.constant(0x1p54)), x)
	shift := ifTiny(m.constant(-54*math.Ln2), m.constant(0))
	return m.logLimits(m.add(m.LogNormal(normal, m.constant(0)), shift), x)
}

// log1p adds back, to first order, what rounding lost from 1 + x.
func (m Math[V]) log1p(x V) V {
	onePlus := m.add(x, m.constant(1))
	return m.logLimits(m.LogNormal(onePlus, m.div(m.sub(x, m.sub(onePlus, m.constant(1))), onePlus)), onePlus)
}

// log1pFraction is log1p for x from 0 to 1, which needs no range reduction. It sums the series of
// 2·atanh(t/2) in t = x/(1 + x/2).
func (m Math[V]) log1pFraction(x V) V {
	t := m.div(x, m.AddProduct(m.constant(1), x, m.constant(0.5)))
	return m.mul(t, m.polynomial(m.mul(t, t), Many(16, func(i int) float64 { return math.Ldexp(1/float64(2*i+1), -2*i) })))
}
