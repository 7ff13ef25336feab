package kernel

import "math"

func exp(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Exp(x[i])
	}
}

func log(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Log(x[i])
	}
}

func log1p(dst, x []float64) {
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

func logistic(value, slope, z, y []float64) {
	for i := range value {
		margin := y[i] * z[i]
		e := math.Exp(-math.Abs(margin))
		value[i], slope[i] = logisticValueAt(margin, e), logisticSlopeAt(margin, e, y[i])
	}
}

func logisticValue(value, z, y []float64) {
	for i := range value {
		margin := y[i] * z[i]
		value[i] = logisticValueAt(margin, math.Exp(-math.Abs(margin)))
	}
}

func logisticSlope(slope, z, y []float64) {
	for i := range slope {
		margin := y[i] * z[i]
		slope[i] = logisticSlopeAt(margin, math.Exp(-math.Abs(margin)), y[i])
	}
}

func logisticCurvature(dst, z []float64) {
	for i := range dst {
		e := math.Exp(-math.Abs(z[i]))
		dst[i] = e / ((1 + e) * (1 + e))
	}
}
