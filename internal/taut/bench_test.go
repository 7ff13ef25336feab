package taut

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkChain denoises steps under noise of 0.1, into pieces from a few entries to hundreds long.
func BenchmarkChain(b *testing.B) {
	const n = 200_000
	random, level := rand.New(rand.NewPCG(1, 2)), 0.0
	y, x, flows := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range y {
		if random.IntN(2000) == 0 {
			level = random.Float64()
		}
		y[i] = level + 0.1*random.NormFloat64()
	}
	for _, bound := range []float64{0.1, 2} {
		c := Chain{Y: y, Bound: bound}
		b.Run(fmt.Sprint("solve/", bound), func(b *testing.B) {
			for b.Loop() {
				c.Solve(x)
			}
		})
		b.Run(fmt.Sprint("flows/", bound), func(b *testing.B) {
			for b.Loop() {
				c.Flows(flows, x)
			}
		})
	}
}
