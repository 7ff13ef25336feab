package kernel

import "math"

// scalarExp and scalarLog avoid the ranges where the library is wrong on amd64: just below
// overflow, and subnormal numbers.
func scalarExp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func scalarLog(x float64) float64 {
	if x > 0 && x < 1e-300 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

func expGo(dst, x []float64) {
	for i := range dst {
		dst[i] = scalarExp(x[i])
	}
}

func logGo(dst, x []float64) {
	for i := range dst {
		dst[i] = scalarLog(x[i])
	}
}

func log1pGo(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Log1p(x[i])
	}
}

// The logistic routines work from e = exp(-|margin|), which cannot overflow.

func logisticValueAt(margin, e float64) float64 { return math.Log1p(e) + max(-margin, 0) }

func logisticSlopeAt(margin, e, y float64) float64 {
	if margin < 0 {
		return -y / (1 + e)
	}
	return -y * e / (1 + e)
}

func logisticGo(value, slope, z, y []float64) {
	for i := range value {
		margin := y[i] * z[i]
		e := math.Exp(-math.Abs(margin))
		value[i], slope[i] = logisticValueAt(margin, e), logisticSlopeAt(margin, e, y[i])
	}
}

func logisticValueGo(value, z, y []float64) {
	for i := range value {
		margin := y[i] * z[i]
		value[i] = logisticValueAt(margin, math.Exp(-math.Abs(margin)))
	}
}

func logisticSlopeGo(slope, z, y []float64) {
	for i := range slope {
		margin := y[i] * z[i]
		slope[i] = logisticSlopeAt(margin, math.Exp(-math.Abs(margin)), y[i])
	}
}

func logisticCurvatureGo(dst, z []float64) {
	for i := range dst {
		e := math.Exp(-math.Abs(z[i]))
		dst[i] = e / ((1 + e) * (1 + e))
	}
}

func softmaxColumnsGo(logSum, p []float64, ld, classes int) {
	for i := range logSum {
		top, total := p[i], 0.0
		for c := range classes {
			top = max(top, p[c*ld+i])
		}
		for c := range classes {
			p[c*ld+i] = math.Exp(p[c*ld+i] - top)
			total += p[c*ld+i]
		}
		for c := range classes {
			p[c*ld+i] /= total
		}
		logSum[i] = top + math.Log(total)
	}
}

func expBelowGo(dst, x []float64, top float64) {
	for i := range dst {
		dst[i] = math.Exp(x[i] - top)
	}
}

// greatestGo may pass over a NaN.
func greatestGo(x []float64) float64 {
	top := x[0]
	for _, entry := range x {
		if entry > top {
			top = entry
		}
	}
	return top
}
