package kernel

import "math"

func dotGo[T float32 | float64](x []float64, y []T) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * float64(y[0])
		s1 += x[1] * float64(y[1])
		s2 += x[2] * float64(y[2])
		s3 += x[3] * float64(y[3])
	}
	for i, v := range x {
		s0 += v * float64(y[i])
	}
	return (s0 + s1) + (s2 + s3)
}

func dotAbsGo(x, y []float64) (total float64) {
	for i, v := range x {
		total += math.Abs(v * y[i])
	}
	return total
}

func dot3Go(x, y, z []float64) (total float64) {
	for i, v := range x {
		total += v * y[i] * z[i]
	}
	return total
}

func sumGo(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

func sumAbsGo(x []float64) (total float64) {
	for _, v := range x {
		total += math.Abs(v)
	}
	return total
}

func nonzerosGo(x []float64) (count float64) {
	for _, v := range x {
		if v != 0 {
			count++
		}
	}
	return count
}

func maxAbsGo(x []float64) (most float64) {
	for _, v := range x {
		most = max(most, math.Abs(v))
	}
	return most
}

func axpyGo[T float32 | float64](a float64, x []T, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += a * float64(v)
	}
}

func scaleGo(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = a * x[i]
	}
}

func combineGo(dst []float64, a float64, x []float64, b float64, y []float64) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
	}
}

func combine3Go(dst []float64, a float64, x []float64, b float64, y []float64, c float64, z []float64) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i] + c*z[i]
	}
}

func mulGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func mulAddGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

func liftGo(dst []float64, a float64, x []float64, b float64) {
	for i := range dst {
		dst[i] = a*max(x[i], 0) + b
	}
}

func reciprocalGo(dst, x []float64, offset float64) {
	for i := range dst {
		dst[i] = 1 / (x[i] + offset)
	}
}

func enlargeGo(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] += math.Copysign(a*x[i], dst[i])
	}
}

func boundedRatioGo(dst, x, y []float64, most float64) {
	for i := range dst {
		dst[i] = min(max(x[i]/(y[i]+0x1p-1022), -most), most)
	}
}

func softThresholdGo(dst, v []float64, t float64) {
	for i := range dst {
		if x := v[i]; math.Abs(x) <= t {
			dst[i] = 0
		} else {
			dst[i] = x - math.Copysign(t, x)
		}
	}
}

func widenGo(dst []float64, x []float32) {
	for i := range dst {
		dst[i] = float64(x[i])
	}
}

func narrowGo(dst []float32, x []float64) {
	for i := range dst {
		dst[i] = float32(x[i])
	}
}

func addSinglesGo(dst []float64, x []float32) {
	for i := range dst {
		dst[i] += float64(x[i])
	}
}

// highestOverGo is the greatest x[k] - (first + k·step), each taken without sign. step is 0 or 1.
func highestOverGo(x []int32, first, step int) int {
	var highest uint32
	for k, entry := range x {
		highest = max(highest, uint32(entry)-uint32(first+k*step))
	}
	return int(highest)
}

func axpyMulGo(a float64, x, y, dst []float64) {
	for i := range dst {
		dst[i] += x[i] * y[i] * a
	}
}

func standardizeGo[T float32 | float64](dst []T, a float64, x, centre, unit []float64) {
	for i := range dst {
		dst[i] = T((x[i] - centre[i]) * unit[i] * a)
	}
}

func standardize32Go(dst []float32, a float64, x, centre, unit []float64) {
	standardizeGo(dst, a, x, centre, unit)
}
