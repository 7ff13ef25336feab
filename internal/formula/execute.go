package formula

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
)

// execute runs the instruction on registers of equal length. dst is none of the others.
func (in *instruction) execute(dst, a, b, c []float64) {
	switch in.op {
	case opScale:
		kernel.Scale(dst, in.p, a)
	case opAdd:
		kernel.Combine(dst, in.p, a, in.q, b)
	case opMul:
		kernel.Mul(dst, a, b)
	case opDiv:
		floats.DivTo(dst, a, b)
	case opExp:
		kernel.Exp(dst, a)
	case opLog:
		kernel.Log(dst, a)
	case opLog1p:
		kernel.Log1p(dst, a)
	case opSoftplus:
		kernel.Logistic(dst, nil, a, minusOnes()[:len(a)])
	case opSigmoid:
		kernel.Logistic(nil, dst, a, minusOnes()[:len(a)])
	case opLogistic:
		kernel.Logistic(dst, b, a, minusOnes()[:len(a)])
	case opBell:
		kernel.LogisticCurvature(dst, a)
	case opTanh:
		tanh(dst, a)
	case opLogCosh:
		logCosh(dst, a)
	default:
		in.executeScalar(dst, a, b, c)
	}
}

// executeScalar runs the operations that have no vector kernel.
func (in *instruction) executeScalar(dst, a, b, c []float64) {
	switch in.op {
	case opMax:
		each(dst, func(i int) float64 { return max(a[i], b[i]) })
	case opWhere:
		each(dst, func(i int) float64 { return pick(a[i] > 0, b[i], c[i]) })
	case opSide:
		each(dst, func(i int) float64 { return pick(a[i] == 0, b[i], a[i]) })
	case opPow:
		each(dst, func(i int) float64 { return math.Pow(a[i], in.p) })
	case opAbs:
		each(dst, func(i int) float64 { return math.Abs(a[i]) })
	case opSqrt:
		each(dst, func(i int) float64 { return math.Sqrt(a[i]) })
	case opAtan:
		each(dst, func(i int) float64 { return math.Atan(a[i]) })
	case opCosh:
		each(dst, func(i int) float64 { return math.Cosh(a[i]) })
	case opSinh:
		each(dst, func(i int) float64 { return math.Sinh(a[i]) })
	case opExpm1:
		each(dst, func(i int) float64 { return math.Expm1(a[i]) })
	}
}

// each is small enough to be inlined with its function.
func each(dst []float64, f func(i int) float64) {
	for i := range dst {
		dst[i] = f(i)
	}
}

// pick works on the bits, which the compiler selects without a branch to mispredict.
func pick(first bool, a, b float64) float64 {
	chosen, other := math.Float64bits(b), math.Float64bits(a)
	if first {
		chosen = other
	}
	return math.Float64frombits(chosen)
}

// tanh is 2·sigmoid(2a) - 1, and its series near 0, where that would cancel.
func tanh(dst, a []float64) {
	kernel.Scale(dst, 2, a)
	kernel.Logistic(nil, dst, dst, minusOnes()[:len(a)])
	for i, v := range a {
		dst[i] = 2*dst[i] - 1
		if square := v * v; square < 1e-4 {
			dst[i] = v * (1 - square*(1.0/3-square*(2.0/15-square*(17.0/315))))
		}
	}
}

// logCosh is log(1 + (1 - e)²/2e) with e = exp(-|a|), which keeps small values accurate.
func logCosh(dst, a []float64) {
	const linear = 20 // past this the function is a straight line to rounding
	each(dst, func(i int) float64 { return -pick(math.Abs(a[i]) > linear, linear, math.Abs(a[i])) })
	kernel.Exp(dst, dst)
	each(dst, func(i int) float64 { return (1 - dst[i]) * (1 - dst[i]) / (2 * dst[i]) })
	kernel.Log1p(dst, dst)
	each(dst, func(i int) float64 { return dst[i] + pick(math.Abs(a[i]) > linear, math.Abs(a[i])-linear, 0) })
}
