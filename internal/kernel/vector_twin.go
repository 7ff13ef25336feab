package kernel

import "math"

func dot(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

func sumAbs(x []float64) (total float64) {
	for _, v := range x {
		total += math.Abs(v)
	}
	return total
}

func maxAbs(x []float64) (most float64) {
	for _, v := range x {
		most = max(most, math.Abs(v))
	}
	return most
}

func axpy(a float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += a * v
	}
}

func scale(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = a * x[i]
	}
}

func combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
	}
}

func combine3(dst []float64, a float64, x []float64, b float64, y []float64, c float64, z []float64) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i] + c*z[i]
	}
}

func mul(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func mulAdd(dst, x, y []float64) {
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}

func softThreshold(dst, v []float64, t float64) {
	for i := range dst {
		if x := v[i]; math.Abs(x) <= t {
			dst[i] = 0
		} else {
			dst[i] = x - math.Copysign(t, x)
		}
	}
}
