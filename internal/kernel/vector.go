package kernel

// The vector routines work on the length of their first slice, and panic if another is shorter.
// A destination may be one of the inputs. A NaN among the inputs reaches the result.

// Dot returns the inner product of x and y.
func Dot(x, y []float64) float64 { return dot(x, head(y, len(x))) }

// DotAbs returns the sum of |x[i]·y[i]|.
func DotAbs(x, y []float64) float64 { return dotAbs(x, head(y, len(x))) }

// Dot3 returns the sum of x[i]·y[i]·z[i].
func Dot3(x, y, z []float64) float64 { return dot3(x, head(y, len(x)), head(z, len(x))) }

// Sum returns the sum of x.
func Sum(x []float64) float64 { return sum(x) }

// SumAbs returns the l1 norm of x.
func SumAbs(x []float64) float64 { return sumAbs(x) }

// Nonzeros counts the entries that are not 0, and so the NaNs too.
func Nonzeros(x []float64) int { return int(nonzeros(x)) }

// MaxAbs returns the greatest magnitude in x, or 0 if it is empty.
func MaxAbs(x []float64) float64 { return maxAbs(x) }

// Axpy adds a·x to y.
func Axpy(a float64, x, y []float64) { axpy(a, x, head(y, len(x))) }

// Scale sets dst to a·x.
func Scale(dst []float64, a float64, x []float64) { scale(dst, a, head(x, len(dst))) }

// Combine sets dst to a·x + b·y.
func Combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	combine(dst, a, head(x, len(dst)), b, head(y, len(dst)))
}

// Combine3 sets dst to a·x + b·y + c·z.
func Combine3(dst []float64, a float64, x []float64, b float64, y []float64, c float64, z []float64) {
	combine3(dst, a, head(x, len(dst)), b, head(y, len(dst)), c, head(z, len(dst)))
}

// Mul sets dst to the elementwise product of x and y.
func Mul(dst, x, y []float64) { mul(dst, head(x, len(dst)), head(y, len(dst))) }

// MulAdd adds the elementwise product of x and y to dst.
func MulAdd(dst, x, y []float64) { mulAdd(dst, head(x, len(dst)), head(y, len(dst))) }

// AxpyMul adds a times the elementwise product of x and y to dst.
func AxpyMul(a float64, x, y, dst []float64) { axpyMul(a, head(x, len(dst)), head(y, len(dst)), dst) }

// Standardize sets dst to a·unit·(x - centre), elementwise.
func Standardize(dst []float64, a float64, x, centre, unit []float64) {
	standardize(dst, a, head(x, len(dst)), head(centre, len(dst)), head(unit, len(dst)))
}

// Standardize32 is Standardize with the result rounded to single precision.
func Standardize32(dst []float32, a float64, x, centre, unit []float64) {
	standardize32(dst, a, head(x, len(dst)), head(centre, len(dst)), head(unit, len(dst)))
}

// StandardizeSingles is Standardize32 for an x in single precision.
func StandardizeSingles(dst []float32, a float64, x []float32, centre, unit []float64) {
	standardizeSingles(dst, a, head(x, len(dst)), head(centre, len(dst)), head(unit, len(dst)))
}

// Lift sets dst to a·max(x, 0) + b.
func Lift(dst []float64, a float64, x []float64, b float64) { lift(dst, a, head(x, len(dst)), b) }

// Reciprocal sets dst to 1/(x + offset).
func Reciprocal(dst, x []float64, offset float64) { reciprocal(dst, head(x, len(dst)), offset) }

// Enlarge moves each entry of dst away from zero by |a·x|.
func Enlarge(dst []float64, a float64, x []float64) { enlarge(dst, a, head(x, len(dst))) }

// BoundedRatio sets dst to x/y, held between -most and most. It adds the least normal number to y, so 0/0 is 0.
func BoundedRatio(dst, x, y []float64, most float64) {
	boundedRatio(dst, head(x, len(dst)), head(y, len(dst)), most)
}

// SoftThreshold moves each v towards zero by t ≥ 0, stopping at +0.
func SoftThreshold(dst, v []float64, t float64) { softThreshold(dst, head(v, len(dst)), t) }

// Prefetch asks for x to be brought into the cache, for a reading that the processor cannot foresee.
func Prefetch(x []float64) { prefetch(x) }
