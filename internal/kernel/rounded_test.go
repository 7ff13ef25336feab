package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// Each entry must be within the precision's share of what its row and column could give, whatever their sizes.
func TestRoundedProducts(t *testing.T) {
	team := NewTeam(3)
	defer team.Close()
	eachISA(t, func(t *testing.T, g *guarded) {
		var left, right Factor
		for _, shape := range [][3]int{{1, 1, 1}, {7, 17, 70}, {13, 67, 2100}, {taskRows + 9, 3, 5}, {5, 290, 33}, {200, 200, 9}} {
			m, n, k := shape[0], shape[1], shape[2]
			a, b, turned, before := g.vector(m*k), g.vector(k*n), make([]float64, m*k), g.vector(m*n)
			Scale(a[:k], 1e6, a)
			for i := range k {
				b[i*n] *= 1e-6
			}
			Transpose(turned, a, m, k)
			for p, share := range []float64{1e-6, 3e-3, 3e-2} {
				right.Right(team, Precision(p), Rows64(b, n), k, n, 5)
				for way, beta := range []float64{0, 1e-9} {
					if left.Left(team, Precision(p), Rows64(a, k), m, k); way == 1 {
						left.LeftTransposed(team, Precision(p), Rows64(turned, m), k, m, 5)
					}
					got, alone, want := g.clone(before), g.clone(before), slices.Clone(before)
					Product(team, got, n, -2, &left, &right, beta)
					Product(nil, alone, n, -2, &left, &right, beta)
					near(t, got, alone, 0, "threads", shape, p, way)
					naive(false, false, m, n, k, -2, a, k, b, n, beta, want, n)
					for i := range want {
						size := 2 * MaxAbs(a[i/n*k:][:k]) * math.Sqrt(float64(k))
						if i%n == 0 {
							size *= 1e-6
						}
						near(t, got[i:i+1], want[i:i+1], share*size, shape, p, way, i)
					}
				}
			}
		}
	})
}

// Equal entries give the greatest sums that the scaling allows.
func TestRoundedGramDoesNotOverflow(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		const rows, cols = 2048, 21
		var left, right Factor
		x, h := slices.Repeat([]float32{-3}, rows*cols), g.vector(cols*cols)
		x[5*cols+cols-1] = float32(math.Inf(1))
		GramFactors(nil, Int16, &left, &right, Rows32(x, cols), rows, cols, 1)
		UpperProduct(nil, h, cols, 1, &left, &right, 0)
		for i := range cols - 1 {
			near(t, h[i*cols:][i:cols-1], slices.Repeat([]float64{9 * rows}, cols-1-i), 2, "row", i)
			if Finite(h[i*cols+cols-1]) {
				t.Fatal("an infinity was lost")
			}
		}
	})
}

// Rounding to the nearest would lose every small entry, which together are as much as the large one.
func TestRoundingIsUnbiased(t *testing.T) {
	const depth, cols = 1001, 256
	b, c := slices.Repeat([]float64{1e-3}, depth*cols), make([]float64, cols)
	Scale(b[:cols], 1000, b)
	var left, right Factor
	left.Left(nil, Int8, Rows32(slices.Repeat([]float32{1}, depth), depth), 1, depth)
	right.Right(nil, Int8, Rows64(b, cols), depth, cols, 7)
	Product(nil, c, cols, 1, &left, &right, 0)
	near(t, []float64{Sum(c) / cols}, []float64{2}, 0.02, "the mean")
}

func BenchmarkRounded(b *testing.B) {
	const m, n, k = 2000, 1000, 4096
	g := newGuarded()
	x, _ := g.singles(m * k)
	w, c := g.vector(k*n), make([]float64, m*n)
	var left, right Factor
	for p := range Int8 + 1 {
		for _, part := range []struct {
			name string
			run  func()
		}{
			{"LeftTransposed", func() { left.LeftTransposed(nil, p, Rows32(x, k), m, k, 0) }},
			{"Left", func() { left.Left(nil, p, Rows32(x, k), m, k) }},
			{"Right", func() { right.Right(nil, p, Rows64(w, n), k, n, 0) }},
			{"Product", func() { Product(nil, c, n, 1, &left, &right, 0) }},
		} {
			part.run()
			b.Run(fmt.Sprint(32>>p, "bits/", part.name), func(b *testing.B) {
				for b.Loop() {
					part.run()
				}
			})
		}
	}
}
