package lane

import "strings"

// Unroll is how many registers a step of a cheap sweep covers.
const Unroll = 4

// Routines emits every routine that this package describes.
func Routines[V any](m Math[V]) {
	sums(m)
	updates(m)
	functions(m)
}

func sums[V any](m Math[V]) {
	sum := func(name, params string, add func(total V, x []V) V) {
		r := Routine{Name: name, Params: params, Result: "float64"}
		m.Sum(Sweep{Routine: r, Inputs: r.Args(), Unroll: Unroll}, add)
	}
	sum("dot", "x, y []float64", func(total V, x []V) V { return m.AddProduct(total, x[0], x[1]) })
	sum("dotAbs", "x, y []float64", func(total V, x []V) V { return m.AddProduct(total, m.abs(x[0]), m.abs(x[1])) })
	sum("dot3", "x, y, z []float64", func(total V, x []V) V { return m.AddProduct(total, m.mul(x[0], x[1]), x[2]) })
	sum("sum", "x []float64", func(total V, x []V) V { return m.add(total, x[0]) })
	sum("nonzeros", "x []float64", func(total V, x []V) V {
		return m.add(total, m.Where(x[0], Equal, m.constant(0))(m.constant(0), m.constant(1)))
	})
	sum("sumAbs", "x []float64", func(total V, x []V) V { return m.add(total, m.abs(x[0])) })
}

func updates[V any](m Math[V]) {
	update := func(name, params, dst, inputs, scalars string, f func(x, a []V) V) {
		s := Sweep{Routine{Name: name, Params: params}, []string{dst}, strings.Fields(inputs), strings.Fields(scalars), Unroll}
		m.Elementwise(s, func(x, a []V) []V { return []V{f(x, a)} })
	}
	weightedSum := func(x, a []V) V {
		sum := m.mul(x[0], a[0])
		for i := 1; i < len(x); i++ {
			m.AddProduct(sum, x[i], a[i])
		}
		return sum
	}
	update("axpy", "a float64, x, y []float64", "y", "x y", "a",
		func(x, a []V) V { return m.AddProduct(x[1], x[0], a[0]) })
	update("scale", "dst []float64, a float64, x []float64", "dst", "x", "a", weightedSum)
	update("combine", "dst []float64, a float64, x []float64, b float64, y []float64", "dst", "x y", "a b", weightedSum)
	update("combine3", "dst []float64, a float64, x []float64, b float64, y []float64, c float64, z []float64",
		"dst", "x y z", "a b c", weightedSum)
	update("mul", "dst, x, y []float64", "dst", "x y", "",
		func(x, _ []V) V { return m.mul(x[0], x[1]) })
	update("mulAdd", "dst, x, y []float64", "dst", "dst x y", "",
		func(x, _ []V) V { return m.AddProduct(x[0], x[1], x[2]) })
	update("axpyMul", "a float64, x, y, dst []float64", "dst", "dst x y", "a",
		func(x, a []V) V { return m.AddProduct(x[0], m.mul(x[1], x[2]), a[0]) })
	standardize := func(x, a []V) V { return m.mul(m.mul(m.sub(x[0], x[1]), x[2]), a[0]) }
	update("standardize", "dst []float64, a float64, x, centre, unit []float64", "dst", "x centre unit", "a", standardize)
	update("standardize32", "dst []float32, a float64, x, centre, unit []float64", "dst", "x centre unit", "a", standardize)
	update("standardizeSingles", "dst []float32, a float64, x []float32, centre, unit []float64", "dst", "x centre unit", "a", standardize)
	update("combine32", "dst []float32, a float64, x []float64, b float64, y []float64", "dst", "x y", "a b", weightedSum)
	update("lift", "dst []float64, a float64, x []float64, b float64", "dst", "x", "a b",
		func(x, a []V) V { return m.add(m.mul(m.Apply(Max, m.constant(0), x[0]), a[0]), a[1]) })
	update("reciprocal", "dst, x []float64, offset float64", "dst", "x", "offset",
		func(x, a []V) V { return m.div(m.constant(1), m.add(x[0], a[0])) })
	update("enlarge", "dst []float64, a float64, x []float64", "dst", "dst x", "a", func(x, a []V) V {
		return m.add(x[0], m.Apply(Or, m.abs(m.mul(x[1], a[0])), m.Apply(And, x[0], m.Pattern(SignBit))))
	})
	update("boundedRatio", "dst, x, y []float64, most float64", "dst", "x y", "most", func(x, most []V) V {
		ratio := m.div(x[0], m.add(x[1], m.constant(0x1p-1022)))
		return m.Apply(Min, most[0], m.Apply(Max, m.negate(most[0]), ratio))
	})
	update("softThreshold", "dst, v []float64, t float64", "dst", "v", "t", func(x, t []V) V {
		// Adding zero turns the -0 that a threshold of 0 lets through into +0.
		return m.add(m.sub(x[0], m.Apply(Min, m.Apply(Max, x[0], m.negate(t[0])), t[0])), m.constant(0))
	})

	same := func(x, _ []V) V { return x[0] }
	update("widen", "dst []float64, x []float32", "dst", "x", "", same)
	update("narrow", "dst []float32, x []float64", "dst", "x", "", same)
	update("addSingles", "dst []float64, x []float32", "dst", "x dst", "", func(x, _ []V) V { return m.add(x[0], x[1]) })

	update("overPoles", "dst, w, poles []float64, origin, offset float64", "dst", "w poles", "origin offset",
		func(x, a []V) V { return m.div(x[0], m.sub(m.sub(x[1], a[0]), a[1])) })
	update("timesGapRatio", "dst, poles []float64, origin, offset, pole float64", "dst", "dst poles", "origin offset pole",
		func(x, a []V) V { return m.mul(x[0], m.div(m.sub(m.sub(x[1], a[0]), a[1]), m.sub(x[1], a[2]))) })
}

func functions[V any](m Math[V]) {
	unary := func(name string, f func(V) V) {
		s := Sweep{Routine{Name: name, Params: "dst, x []float64"}, []string{"dst"}, []string{"x"}, nil, 1}
		m.Elementwise(s, func(x, _ []V) []V { return []V{f(x[0])} })
	}
	unary("exp", func(x V) V { return m.ExpBounded(m.Apply(Min, m.constant(710), x)) })
	m.Elementwise(Sweep{Routine{Name: "expBelow", Params: "dst, x []float64, top float64"}, []string{"dst"}, []string{"x"}, []string{"top"}, 1},
		func(x, top []V) []V { return []V{m.ExpBounded(m.sub(x[0], top[0]))} })
	unary("log", m.log)
	unary("log1p", m.log1p)
	unary("logisticCurvature", func(z V) V {
		e := m.ExpBounded(m.minusAbs(z))
		onePlus := m.add(e, m.constant(1))
		return m.div(e, m.mul(onePlus, onePlus))
	})
	logistic(m, "logistic", "value", "slope")
	logistic(m, "logisticValue", "value")
	logistic(m, "logisticSlope", "slope")
}

// logistic works from e = exp(-|y·z|), which cannot overflow.
func logistic[V any](m Math[V], name string, outputs ...string) {
	r := Routine{Name: name, Params: strings.Join(outputs, ", ") + ", z, y []float64"}
	m.Elementwise(Sweep{r, outputs, []string{"z", "y"}, nil, 1}, func(x, _ []V) []V {
		minusY := m.negate(x[1])
		wrongness := m.mul(minusY, x[0])
		e := m.ExpBounded(m.minusAbs(wrongness))
		return Many(len(outputs), func(i int) V {
			if outputs[i] == "value" {
				return m.add(m.log1pFraction(e), m.Apply(Max, wrongness, m.constant(0)))
			}
			share := m.Where(wrongness, NotLess, m.constant(0))(m.constant(1), e)
			return m.div(m.mul(share, minusY), m.add(e, m.constant(1)))
		})
	})
}
