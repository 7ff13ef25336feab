package kernel

import (
	"math"
	"slices"
	"testing"
)

// withinUlps allows for the error of the reference as well.
func withinUlps(t *testing.T, name string, x, got []float64, want func(float64) float64, ulps float64) {
	t.Helper()
	for i := range x {
		w := want(x[i])
		ulp := 0.0
		if !math.IsInf(w, 0) {
			ulp = math.Abs(w) - math.Nextafter(math.Abs(w), -1)
		}
		near(t, got[i:i+1], []float64{w}, ulps*ulp, name, x[i])
	}
}

func arguments(g *guarded) []float64 {
	x := []float64{0, 1, 2, 0.5, 1e-17, 5e-324, 3e-310, 0x1p-1022, 36, 708.5, 709.7, 709.8, 745, 746, 1e5, 1e300,
		math.MaxFloat64, math.Inf(1), math.NaN(), 1 - 0x1p-53, 1 + 0x1p-52, math.Sqrt2, math.Sqrt2 / 2}
	for range 5000 {
		x = append(x, 2*g.Float64(), 750*g.Float64(), math.Ldexp(g.Float64(), g.IntN(2000)-1000))
	}
	for _, v := range x {
		x = append(x, -v)
	}
	return x
}

func TestElementaryFunctionsAreAccurate(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		x := arguments(g)
		got := g.vector(len(x))
		Exp(got, x)
		withinUlps(t, "Exp", x, got, scalarExp, 2)
		Log(got, x)
		withinUlps(t, "Log", x, got, scalarLog, 2)
		Log1p(got, x)
		withinUlps(t, "Log1p", x, got, math.Log1p, 2)
	})
}

func TestLogisticIsAccurateInBothTails(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		z := slices.DeleteFunc(arguments(g), func(x float64) bool { return math.Abs(x) > 700 && math.Abs(x) < 750 })
		value, slope := g.vector(len(z)), g.vector(len(z))
		for _, y := range []float64{1, -1} {
			Logistic(value, slope, z, slices.Repeat([]float64{y}, len(z)))
			withinUlps(t, "value", z, value, func(z float64) float64 {
				if y*z < -40 {
					return -y * z
				}
				return math.Log1p(math.Exp(-y * z))
			}, 5)
			withinUlps(t, "slope", z, slope, func(z float64) float64 { return -y / (1 + math.Exp(y*z)) }, 5)
		}
		LogisticCurvature(value, z)
		withinUlps(t, "curvature", z, value, func(z float64) float64 { return 1 / (2 + 2*math.Cosh(z)) }, 8)
	})
}

func TestSoftmax(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, width := range []int{1, 2, 3, 4, 7, 10, 105, 1000} {
			for _, rows := range []int{0, 1, 5, 67} {
				z, logSum := g.vector(rows*width), g.vector(rows)
				want, wantLog := slices.Clone(z), make([]float64, rows)
				if rows > 2 {
					z[width], want[width] = math.NaN(), math.NaN()
				}
				for i := range rows {
					row, shift := want[i*width:][:width], float64(i%3-1)*1000
					expGo(row, row)
					total := sumGo(row)
					scaleGo(row, 1/total, row)
					wantLog[i] = math.Log(total) + shift
					for c := range width {
						z[i*width+c] += shift
					}
				}
				p := g.vector(len(z))
				Softmax(nil, p, z, width)
				near(t, p, want, 1e-12, "p", width, rows)
				Softmax(logSum, z, z, width)
				near(t, z, want, 1e-12, "in place", width, rows)
				near(t, logSum, wantLog, 1e-12, "logSum", width, rows)
			}
		}
	})
}
