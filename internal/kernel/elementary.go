package kernel

// Exp sets dst to the exponential of x.
func Exp(dst, x []float64) { exp(dst, head(x, len(dst))) }

// Log sets dst to the natural logarithm of x.
func Log(dst, x []float64) { log(dst, head(x, len(dst))) }

// Log1p sets dst to log(1 + x), accurately for small x.
func Log1p(dst, x []float64) { log1p(dst, head(x, len(dst))) }

// Logistic sets value to log(1 + exp(-y·z)) and slope to its derivative in z. Either may be nil.
func Logistic(value, slope, z, y []float64) {
	n := len(z)
	switch y = head(y, n); {
	case value != nil && slope != nil:
		logistic(head(value, n), head(slope, n), z, y)
	case value != nil:
		logisticValue(head(value, n), z, y)
	case slope != nil:
		logisticSlope(head(slope, n), z, y)
	}
}

// LogisticCurvature sets dst to the second derivative of the logistic loss at z, for labels ±1.
func LogisticCurvature(dst, z []float64) { logisticCurvature(dst, head(z, len(dst))) }
