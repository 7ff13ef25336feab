package prox_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/sdk/prox"
)

// A fused multiply-add, as on arm64, would leave the rounding error of step·mu.
func TestAnEntryOnTheThresholdBecomesExactlyZero(t *testing.T) {
	random, ones := rand.New(rand.NewPCG(1, 1)), []float64{1, 1}
	for range 100 {
		mu, step := random.Float64(), random.Float64()
		for name, penalty := range map[string]prox.Penalty{
			"L1":                prox.L1(mu),
			"ElasticNet":        prox.ElasticNet(mu, 1),
			"WeightedL1":        prox.WeightedL1(mu, ones),
			"EntryWeightedL1":   prox.EntryWeightedL1(mu, ones),
			"BoundedElasticNet": prox.BoundedElasticNet(mu, 0, ones, []float64{-1}, ones),
			"SortedL1":          prox.SortedL1(mu, ones),
		} {
			x := []float64{step * mu, -step * mu}
			if penalty.Prox(x, x, 1, step); !slices.Equal(x, []float64{0, 0}) {
				t.Fatalf("%s with mu %v and step %v gives %v", name, mu, step, x)
			}
		}
	}
}
