package kernel

func rotateStripGo(strip, turns []float64) {
	for i := range len(turns) / 2 {
		c, s := turns[2*i], turns[2*i+1]
		x, y := strip[i*stripWidth:][:stripWidth], strip[(i+1)*stripWidth:][:stripWidth]
		for j := range x {
			x[j], y[j] = c*x[j]+s*y[j], c*y[j]-s*x[j]
		}
	}
}

func overPolesGo(dst, w, poles []float64, origin, offset float64) {
	for i := range w {
		dst[i] = w[i] / (poles[i] - origin - offset)
	}
}

func timesGapRatioGo(dst, poles []float64, origin, offset, pole float64) {
	for i := range dst {
		dst[i] *= (poles[i] - origin - offset) / (poles[i] - pole)
	}
}
