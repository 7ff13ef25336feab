package solver

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
)

// withOffsets gives the rows offsets, with a large common part where an intercept can take that.
func withOffsets(e example, seed uint64) example {
	d := dice{rand.New(rand.NewPCG(seed, 11))}
	common := 0.0
	if e.data.Intercept {
		common = 40 * d.NormFloat64()
	}
	e.data.Offsets = make([]float64, e.x.Rows)
	for i := range e.data.Offsets {
		e.data.Offsets[i] = common + d.NormFloat64()
	}
	return e
}

func TestBoundsHoldWithOffsets(t *testing.T) {
	converged, count := 0, *examples/3
	for seed := range uint64(count) {
		e := withOffsets(randomExample(*firstSeed+seed), seed)
		got := solve(t, e, Options{Tol: 1e-6})
		if got.Status != Converged {
			t.Logf("%s: %s", e.name, got.Status)
			continue
		}
		converged++
		value, least := e.objective(got.Point), leastObjective(t, e)
		if rounding := 1e-8*math.Abs(value) + 1e-14; math.Abs(value-got.Objective) > rounding || got.Bounded && value-least > got.Gap*math.Abs(value)+rounding {
			t.Errorf("%s: claimed %.12g within %.2g for %.12g, and the least is %.12g", e.name, got.Objective, got.Gap, value, least)
		}
	}
	if converged*100 < count*97 {
		t.Errorf("%d of %d converged", converged, count)
	}
}

// Offsets that are a column times a number only move that column's weight.
func TestEveryEngineTakesOffsets(t *testing.T) {
	const moved = 0.7
	for _, name := range []string{"squared", "logistic", "poisson"} {
		e := shapedExample(3, name, 400, 6, 6)
		e.penalties = nil
		want := solve(t, e, Options{Tol: 1e-12})
		e.data.Offsets = make([]float64, e.x.Rows)
		for i := range e.data.Offsets {
			e.data.Offsets[i] = 30 + moved*e.x.Data[i*e.x.Cols]
		}
		for _, method := range []string{auto, sadmm.Adaptive} {
			got := solve(t, e, Options{Name: method, Tol: 1e-9})
			weights := slices.Clone(got.Point.Weights)
			weights[0] += moved
			near := func(a, b float64) bool { return math.Abs(a-b) < 5e-3 }
			if got.Status != Converged || !slices.EqualFunc(weights, want.Point.Weights, near) || !near(got.Point.Intercept[0]+30, want.Point.Intercept[0]) {
				t.Errorf("%s by %s: %s at %v, %v; want %v, %v", name, method, got.Status, weights, got.Point.Intercept, want.Point.Weights, want.Point.Intercept)
			}
		}
	}
}
