package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // instructions read as assembly
)

const unroll = 4

// elementwise sets dst[i] from the i-th elements of the input slices and the scalar parameters.
func (v *isa) elementwise(dst string, inputs, scalars []string, turns int, f func(x, a []vec) vec) {
	bases := map[string]gpr{dst: pointer(dst)}
	for _, name := range inputs {
		if bases[name] == nil {
			bases[name] = pointer(name)
		}
	}
	a := many(len(scalars), func(i int) vec { return v.scalar(scalars[i]) })
	v.sweep(length(inputs[0]), turns, func(s span) {
		x := many(len(inputs), func(i int) vec { return s.read(bases[inputs[i]]) })
		s.write(f(x, a), bases[dst])
	})
}

func (v *isa) update(name, params, dst, inputs, scalars string, f func(x, a []vec) vec) {
	v.procedure(name, params, func() {
		v.elementwise(dst, strings.Fields(inputs), strings.Fields(scalars), unroll, f)
	})
}

func weightedSum(x, a []vec) vec {
	sum := mul(x[0], a[0])
	for i := 1; i < len(x); i++ {
		addProduct(sum, x[i], a[i])
	}
	return sum
}

// reduction folds the slice x with step, into several running results that combine then joins.
func (v *isa) reduction(name string, combine func(vec, op) vec, term func(vec) vec) {
	v.function(name, "x []float64", func() vec {
		x, results := pointer("x"), v.zeros(unroll)
		v.sweep(length("x"), unroll, func(s span) {
			VMOVAPD(combine(results[s.turn], term(s.read(x))), results[s.turn])
		})
		return narrow(merge(results, combine), double, combine)
	})
}

func (v *isa) vectorRoutines() {
	v.function("dot", "x, y []float64", func() vec {
		x, y, sums := pointer("x"), pointer("y"), v.zeros(unroll)
		v.sweep(length("x"), unroll, func(s span) { addProduct(sums[s.turn], s.read(x), s.read(y)) })
		return total(sums...)
	})
	v.function("dotAbs", "x, y []float64", func() vec {
		x, y, sums := pointer("x"), pointer("y"), v.zeros(unroll)
		v.sweep(length("x"), unroll, func(s span) { addProduct(sums[s.turn], v.abs(s.read(x)), v.abs(s.read(y))) })
		return total(sums...)
	})
	v.function("dot3", "x, y, z []float64", func() vec {
		x, y, z, sums := pointer("x"), pointer("y"), pointer("z"), v.zeros(unroll)
		v.sweep(length("x"), unroll, func(s span) { addProduct(sums[s.turn], mul(s.read(x), s.read(y)), s.read(z)) })
		return total(sums...)
	})
	v.counting("highestOver", "x []int32, first, step int", highestOver)
	v.reduction("sum", add, func(x vec) vec { return x })
	v.reduction("sumAbs", add, v.abs)
	v.reduction("maxAbs", v.greaterMagnitude, v.abs)

	v.update("axpy", "a float64, x, y []float64", "y", "x y", "a",
		func(x, a []vec) vec { return addProduct(x[1], x[0], a[0]) })
	v.update("scale", "dst []float64, a float64, x []float64", "dst", "x", "a", weightedSum)
	v.update("combine", "dst []float64, a float64, x []float64, b float64, y []float64", "dst", "x y", "a b", weightedSum)
	v.update("combine3", "dst []float64, a float64, x []float64, b float64, y []float64, c float64, z []float64",
		"dst", "x y z", "a b c", weightedSum)
	v.update("mul", "dst, x, y []float64", "dst", "x y", "",
		func(x, _ []vec) vec { return mul(x[0], x[1]) })
	v.update("mulAdd", "dst, x, y []float64", "dst", "dst x y", "",
		func(x, _ []vec) vec { return addProduct(x[0], x[1], x[2]) })
	v.update("axpyMul", "a float64, x, y, dst []float64", "dst", "dst x y", "a",
		func(x, a []vec) vec { return addProduct(x[0], mul(x[1], x[2]), a[0]) })
	standardize := func(x, a []vec) vec { return mul(mul(sub(x[0], x[1]), x[2]), a[0]) }
	v.update("standardize", "dst []float64, a float64, x, centre, unit []float64", "dst", "x centre unit", "a", standardize)
	v.procedure("standardize32", "dst []float32, a float64, x, centre, unit []float64", func() {
		dst, inputs, a := pointer("dst"), []gpr{pointer("x"), pointer("centre"), pointer("unit")}, v.scalar("a")
		v.sweep(length("dst"), unroll, func(s span) {
			s.writeSingles(standardize(many(len(inputs), func(i int) vec { return s.read(inputs[i]) }), []vec{a}), dst)
		})
	})
	v.update("lift", "dst []float64, a float64, x []float64, b float64", "dst", "x", "a b",
		func(x, a []vec) vec { return add(mul(greater(zeroed(like(x[0])), x[0]), a[0]), a[1]) })
	v.update("reciprocal", "dst, x []float64, offset float64", "dst", "x", "offset",
		func(x, a []vec) vec { return div(v.constant(1), add(x[0], a[0])) })
	v.update("softThreshold", "dst, v []float64, t float64", "dst", "v", "t", func(x, t []vec) vec {
		// Adding zero turns the -0 that a threshold of 0 lets through into +0.
		return add(sub(x[0], lesser(greater(x[0], v.negate(t[0])), t[0])), v.constant(0))
	})

	v.procedure("widen", "dst []float64, x []float32", func() {
		dst, x := pointer("dst"), pointer("x")
		v.sweep(length("dst"), unroll, func(s span) { s.write(s.readAs(x, single), dst) })
	})
	v.procedure("narrow", "dst []float32, x []float64", func() {
		dst, x := pointer("dst"), pointer("x")
		v.sweep(length("dst"), unroll, func(s span) { s.writeSingles(s.read(x), dst) })
	})
	v.procedure("addSingles", "dst []float64, x []float32", func() {
		dst, x := pointer("dst"), pointer("x")
		v.sweep(length("dst"), unroll, func(s span) { s.write(add(s.readAs(x, single), s.read(dst)), dst) })
	})
}
