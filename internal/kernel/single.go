package kernel

// Narrow rounds x to single precision.
func Narrow(dst []float32, x []float64) { narrow(dst, head(x, len(dst))) }

// Widen is the way back.
func Widen(dst []float64, x []float32) { widen(dst, head(x, len(dst))) }

// Combine32 is Combine with the result rounded to single precision.
func Combine32(dst []float32, a float64, x []float64, b float64, y []float64) {
	combine32(dst, a, head(x, len(dst)), b, head(y, len(dst)))
}

// Scale32 is the same for Scale.
func Scale32(dst []float32, a float64, x []float64) { Combine32(dst, a, x, 0, x) }

// Prefetch32 is Prefetch in single precision.
func Prefetch32(x []float32) { prefetch32(x) }
