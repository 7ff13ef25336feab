package taut

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomChain draws noise, plateaus or a smooth curve, with or without weights, some of them 0.
func randomChain(seed uint64) *Chain {
	r := rand.New(rand.NewPCG(seed, 1))
	n := 1 + r.IntN(1<<r.IntN(11))
	c := &Chain{Y: make([]float64, n), Bound: math.Pow(10, 5*r.Float64()-3)}
	for i := range c.Y {
		c.Y[i] = []float64{r.NormFloat64(), 0.1 * float64(i/7%5), math.Sin(9 * float64(i) / float64(n)), float64(r.IntN(3))}[seed%4]
	}
	if r.IntN(2) == 0 {
		for range n {
			c.Weights = append(c.Weights, []float64{0, 1, 3 * r.Float64()}[r.IntN(3)])
		}
	}
	if r.IntN(2) == 0 {
		for range n - 1 {
			c.Bounds = append(c.Bounds, c.Bound*[]float64{1, 0.01 + r.Float64()}[r.IntN(2)])
		}
	}
	return c
}

func TestAnswersMeetTheOptimalityConditions(t *testing.T) {
	var refiner Refiner
	for seed := range uint64(4000) {
		c := randomChain(seed)
		scanned, pulled, flows := make([]float64, len(c.Y)), make([]float64, len(c.Y)), make([]float64, len(c.Y))
		c.Solve(scanned)
		c.pull(pulled, piece{})
		near, refined := *c, make([]float64, len(c.Y))
		near.Bound *= 1 + 0.1*(float64(seed%7)-3)
		near.Solve(refined)
		refiner.Refine(c, refined)
		for method, x := range map[string][]float64{"scans": scanned, "hulls": pulled, "refining": refined} {
			c.Flows(flows, x)
			sum := 0.0
			for i := range x {
				sum += c.weight(i) * (x[i] - c.Y[i])
				want := min(max(sum, -c.bound(i)), c.bound(i))
				if i+1 < len(x) && x[i+1] != x[i] {
					want = math.Copysign(c.bound(i), x[i+1]-x[i])
				}
				if !(math.Abs(sum-want) <= 1e-9 && math.Abs(flows[i]-want) <= 1e-9) {
					t.Fatalf("seed %d by %s: after entry %d the residuals sum to %g and the flow is %g, not %g", seed, method, i, sum, flows[i], want)
				}
			}
		}
		if c.Solve(c.Y); !slices.Equal(c.Y, scanned) {
			t.Fatalf("seed %d: another answer in place", seed)
		}
	}
}

func TestAPlateauOnAStaircaseStaysWhole(t *testing.T) {
	var c Chain
	for _, level := range []float64{0.1, 0.3, 0.7, 1.1} {
		c.Y, c.Bound = append(c.Y, slices.Repeat([]float64{1e6 + level}, 1000)...), 0.37
	}
	if c.Solve(c.Y); len(slices.Compact(c.Y)) != 4 {
		t.Error("four plateaus did not give four pieces")
	}
}

// By scans alone, this would take some minutes.
func TestALongSmoothChainIsSolved(t *testing.T) {
	const n = 1 << 21
	c := Chain{Y: make([]float64, n), Bound: n / 50}
	for i := range c.Y {
		c.Y[i] = float64(i) / n
	}
	c.Solve(c.Y)
	// A ramp loses a triangle of area Bound at each end.
	if math.Abs(c.Y[0]-0.2) > 1e-6 || math.Abs(c.Y[n/2]-0.5) > 1e-9 || math.Abs(c.Y[n-1]-0.8) > 1e-6 {
		t.Errorf("the ramp runs from %v by %v to %v", c.Y[0], c.Y[n/2], c.Y[n-1])
	}
}
