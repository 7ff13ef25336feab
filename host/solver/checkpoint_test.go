package solver

import (
	"context"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/sdk/loss"
)

func sameBits(a, b Point) bool {
	same := func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }
	return slices.EqualFunc(slices.Concat(a.Weights, a.Intercept, a.X1, a.Dual), slices.Concat(b.Weights, b.Intercept, b.X1, b.Dual), same)
}

// solveSaving also returns a checkpoint of every epoch.
func solveSaving(t *testing.T, e example, options Options) (Result, []*Checkpoint) {
	var saved []*Checkpoint
	options.Observe = func(p Progress) {
		if p.Checkpoint != nil {
			saved = append(saved, p.Checkpoint())
		}
	}
	return solve(t, e, options), saved
}

func resume(t *testing.T, e example, options Options, from *Checkpoint) Result {
	s := New(e.data, options)
	defer s.Close()
	result, err := s.Resume(context.Background(), e.problem(), from)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestResumingEndsOnTheSameBits(t *testing.T) {
	all := []example{tallExample(1, "logistic"), tallExample(2, "squared"), tallExample(3, "softmax"), wideExample("logistic"), wideExample("squared"), sparseLowRankExample(), signalExample(), textExample("logistic"), textExample("squared"), textExample("softmax"), randomTextExample(0), randomTextExample(1), randomTextExample(4), selectedExample(0), selectedExample(1)}
	all = append(all, randomExample(1614), randomExample(1614)) // few rows, and a factor that threads share
	for seed := range uint64(*examples / 25) {
		e, _ := shapeOfPlan(*firstSeed + seed)
		all = append(all, e)
	}
	all = append(all, levelsExample(1, "squared", 900, 0.3), levelsExample(2, "poisson", 900, 0.3))
	all = append(all, survivalExample(tallExample(2, "squared"), 1), survivalExample(wideExample("squared"), 1))
	for seed := range uint64(*examples / 3) {
		all = append(all, randomExample(*firstSeed+seed))
	}
	for i, e := range all {
		for _, name := range []string{auto, Names()[1+i%len(sadmm.Methods())]} {
			if name != auto && e.loss.Traits().Targets == loss.Survival {
				name = "ladmm"
			}
			options := Options{Name: name, Tol: 1e-7, MaxPasses: 25, Threads: 1 + i%2, Rho: 1.1}
			whole, saved := solveSaving(t, e, options)
			for _, at := range []int{0, 1, len(saved) / 2, len(saved) - 1} {
				if at < 0 || at >= len(saved) {
					continue
				}
				got := resume(t, e, options, saved[at])
				if got.Restarted || !sameBits(got.Point, whole.Point) || got.Passes != whole.Passes || got.Status != whole.Status {
					t.Errorf("%s, %s (%s) from epoch %d: %s at %v after %v passes, not %s at %v after %v",
						e.name, name, whole.Detail, at, got.Status, got.Objective, got.Passes, whole.Status, whole.Objective, whole.Passes)
				}
			}
		}
	}
}

func TestACheckpointWithOtherVariablesGivesItsPoint(t *testing.T) {
	e, options := tallExample(1, "logistic"), Options{Name: auto, Tol: 1e-8}
	whole, saved := solveSaving(t, e, options)
	last := saved[len(saved)-1]
	for name := range last.Arrays {
		arrays := maps.Clone(last.Arrays)
		delete(arrays, name)
		got := resume(t, e, options, &Checkpoint{Point: last.Point, Arrays: arrays})
		if !got.Restarted || got.Status != Converged || got.Passes >= whole.Passes {
			t.Errorf("without %s: restarted %v, %s after %v passes", name, got.Restarted, got.Status, got.Passes)
		}
	}
}
