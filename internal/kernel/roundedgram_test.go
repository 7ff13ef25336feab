package kernel

import (
	"math"
	"slices"
	"testing"
)

// Each entry must be within a small share of its two columns' lengths, whatever their sizes.
func TestRoundedGram(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, shape := range [][3]int{{1, 1, 1}, {3, 17, 17}, {2*gramRows + 1, 70, 70}, {40, 131, 131}, {40, 131, 23}} {
			rows, m, top := shape[0], shape[1], shape[2]
			x := g.vector(rows * m)
			for i := range rows {
				x[i*m] *= 1e-6
				x[i*m+m-1] = -3 // which gives the greatest sums that the scaling allows
			}
			got, want := g.clone(make([]float64, top*m)), make([]float64, m*m)
			RoundedGram(got, top, m, rows, Rows64(x, m))
			Gram(want, m, x, rows)
			for i := range top {
				for j := i; j < m; j++ {
					near(t, got[i*m+j:][:1], want[i*m+j:][:1], 5e-4*math.Sqrt(want[i*(m+1)]*want[j*(m+1)]), shape, i, j)
				}
			}
		}
		x, h := slices.Repeat([]float64{1}, 6), make([]float64, 4)
		x[3] = math.NaN()
		if RoundedGram(h, 2, 2, 3, Rows64(x, 2)); Finite(h[1]) || !Finite(h[0]) {
			t.Fatal("a NaN must reach its own column alone:", h)
		}
	})
}

func TestTake(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		src, index := g.vector(30), []int32{0, 2, 3, 7, 11, 12, 29}
		for count := range len(index) + 1 {
			got := g.vector(count)
			Take(got, src, src, index[:count])
			near(t, got, Gather(src, index[:count]), 0, count)
		}
	})
}
