package kernel

import (
	"math"
	"testing"
)

func TestTubeSlopes(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for count := range 50 {
			y := g.vector(TubeBlock)
			want := []float64{-0.7, math.Inf(-1), math.Inf(1)}
			for i, value := range y {
				want[0] += value - 0.1
				want[1], want[2] = max(want[1], (want[0]-2)/float64(count+i+1)), min(want[2], (want[0]+2)/float64(count+i+1))
			}
			sum, least, most := TubeSlopes(y, 0.1, -0.7, float64(count), 2)
			near(t, []float64{sum, least, most}, want, 1e-13, count)
		}
	})
}
