package spline

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomTrend draws noise, a walk, a smooth curve or straight pieces, at even or uneven times.
func randomTrend(seed uint64, n int) *Trend {
	r := rand.New(rand.NewPCG(seed, 1))
	t := &Trend{Bounds: []float64{math.Pow(10, 6*r.Float64()-3)}}
	uneven, weighted, time, walk := r.IntN(2) == 0, r.IntN(2) == 0, 0.0, 0.0
	for i := range n {
		if time++; uneven {
			time += r.ExpFloat64() - 0.99
		}
		if weighted {
			t.Weights = append(t.Weights, 0.01+r.ExpFloat64())
		}
		walk += r.NormFloat64()
		zigzag := math.Abs(float64(i%100-50))/50 + 0.1*r.NormFloat64()
		t.Times, t.Y = append(t.Times, time), append(t.Y, []float64{r.NormFloat64(), walk, math.Sin(9 * time / float64(n)), zigzag}[seed%4])
	}
	for varied := r.IntN(3) == 0; varied && len(t.Bounds) < n-2; {
		t.Bounds = append(t.Bounds, t.Bounds[0]*(0.5+r.Float64()))
	}
	return t
}

// relativeGap is the duality gap, from the definitions of the two objectives.
func (t *Trend) relativeGap(x, multipliers []float64) float64 {
	var primal, dual float64
	force := make([]float64, len(x))
	for i := 1; i+1 < len(x); i++ {
		before, after := 1/(t.Times[i]-t.Times[i-1]), 1/(t.Times[i+1]-t.Times[i])
		bound := t.Bounds[min(i, len(t.Bounds))-1]
		primal += bound * math.Abs((x[i+1]-x[i])*after-(x[i]-x[i-1])*before)
		m := min(max(multipliers[i-1], -bound), bound)
		force[i-1], force[i], force[i+1] = force[i-1]+m*before, force[i]-m*(before+after), force[i+1]+m*after
	}
	for i, y := range t.Y {
		primal += t.weight(i) * (x[i] - y) * (x[i] - y) / 2
		dual += force[i] * (y - force[i]/(2*t.weight(i)))
	}
	return (primal - dual) / primal
}

func TestAnswersCloseTheDualityGap(t *testing.T) {
	for seed := range uint64(1500) {
		n := 3 + int(seed*7919)%(1<<(1+seed%11))
		trend, x, multipliers := randomTrend(seed, n), make([]float64, n), make([]float64, n-2)
		rounds := trend.Solve(x, multipliers, func() bool { return false })
		if gap := trend.relativeGap(x, multipliers); !(math.Abs(gap) <= 1e-7) {
			t.Errorf("seed %d: %d entries have a gap of %g after %d rounds", seed, n, gap, rounds)
		}
	}
}
