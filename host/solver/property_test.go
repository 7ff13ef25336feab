package solver

import (
	"context"
	"flag"
	"math"
	"testing"
)

var (
	examples  = flag.Int("examples", 150, "random problems for each property")
	firstSeed = flag.Uint64("seed", 0, "seed of the first random problem")
)

func solve(t testing.TB, e example, options Options) Result {
	t.Helper()
	options.Threads = max(options.Threads, 1)
	if testing.Verbose() && *examples == 1 {
		options.Observe = func(p Progress) {
			t.Logf("epoch %d: objective %.15g, gap %.2g (%v), violation %.2g, %d nonzeros", p.Epoch, p.Objective, p.Gap, p.Bounded, p.Violation, p.Nonzeros)
		}
	}
	s := New(e.data, options)
	defer s.Close()
	result, err := s.Solve(context.Background(), e.problem(), nil)
	if err != nil {
		t.Fatalf("%s: %v", e.name, err)
	}
	return result
}

// leastObjective is the least that either engine reaches at a much tighter tolerance.
func leastObjective(t *testing.T, e example) float64 {
	least := math.Inf(1)
	for _, options := range []Options{{Name: auto, Tol: 1e-11, MaxPasses: 100}, {Name: adaptive, MaxPasses: 600}} {
		if result := solve(t, e, options); result.Violation <= 1e-10 {
			least = min(least, e.objective(result.Point))
		}
	}
	return least
}

// checkHonest counts the random problems that converge, and fails for any whose reported
// objective or gap is untrue.
func checkHonest(t *testing.T, count int, options Options, run func(example) Result) (converged int) {
	for seed := range uint64(count) {
		e := randomExample(*firstSeed + seed)
		result := run(e)
		if result.Status != Converged {
			t.Logf("%s: %s after %.0f passes and %.2f s, gap %.2g, violation %.2g", e.name, result.Status, result.Passes, result.Seconds, result.Gap, result.Violation)
			continue
		}
		if result.Seconds > 0.3 {
			t.Logf("%s: slow, %.0f passes and %.2f s", e.name, result.Passes, result.Seconds)
		}
		converged++
		value, least := e.objective(result.Point), leastObjective(t, e)
		zero := e.objective(Point{Weights: make([]float64, len(result.Point.Weights))})
		scale := max(math.Abs(value), floorShare*math.Abs(zero))
		rounding := 1e-8*scale + 1e-14*math.Abs(zero)
		if math.Abs(value-result.Objective) > rounding {
			t.Errorf("%s: reported %g for an objective of %g", e.name, result.Objective, value)
		}
		if gap := value - least; gap > options.Tol*scale+rounding || result.Bounded && gap > result.Gap*scale+rounding {
			t.Errorf("%s: converged at a gap of %.2g, claiming %.2g (bound: %v)", e.name, gap/scale, result.Gap, result.Bounded)
		}
	}
	return converged
}

func TestAutoConvergesAndNeverClaimsTooMuch(t *testing.T) {
	options := Options{Name: auto, Tol: 1e-6}
	converged := checkHonest(t, *examples, options, func(e example) Result { return solve(t, e, options) })
	if t.Logf("%d of %d converged", converged, *examples); converged*100 < *examples*99 {
		t.Error("fewer than 99% converged")
	}
}
