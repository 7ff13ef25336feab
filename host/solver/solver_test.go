package solver

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func agree(t *testing.T, what string, got, want Result, within float64) {
	t.Helper()
	if got.Status != Converged || want.Status != Converged || !(math.Abs(got.Objective-want.Objective) <= within*math.Abs(want.Objective)) {
		t.Errorf("%s: %s at %.12g, against %s at %.12g", what, got.Status, got.Objective, want.Status, want.Objective)
	}
}

func TestEveryPlanAgreesWithTheGeneralEngine(t *testing.T) {
	with := func(e example, more prox.Penalty) example {
		e.penalties = append(slices.Clip(e.penalties), more)
		return e
	}
	wideSoftmax := shapedExample(2, "softmax", 300, 700, 20)
	for _, c := range []struct {
		example
		detail string
	}{
		{tallExample(1, "logistic"), "coordinate descent"},
		{tallExample(3, "softmax"), "coordinate descent"},
		{wideExample("logistic"), "coordinate descent"},
		{wideSoftmax, "coordinate descent"},
		{sparseLowRankExample(), "ADMM with coordinate descent"},
		{with(wideSoftmax, prox.Nuclear(1e-3)), "ADMM with coordinate descent"},
		{with(wideSoftmax, prox.L1(1e-3).Of(linop.Chain(700))), "ADMM with coordinate descent"},
		{with(tallExample(1, "logistic"), prox.L1(1e-4).Of(linop.Chain(60))), "ADMM on a dense factor"},
		{with(shapedExample(1, "squared", 60, 400, 30), prox.L1(1e-3).Of(linop.Chain(400))), "ADMM on a sparse factor"},
		{signalExample(), "ADMM on taut strings"},
		{with(signalExample(), prox.L2(1e-3)), "ADMM on the terms' proxes and a factor"},
	} {
		got := solve(t, c.example, Options{Name: auto, Tol: 1e-8})
		if !strings.HasPrefix(got.Detail, c.detail) || got.Status != Converged || !got.Bounded {
			t.Errorf("%s by %q: %s, bounded %v; want %q", c.name, got.Detail, got.Status, got.Bounded, c.detail)
		}
		other := solve(t, c.example, Options{Name: sadmm.Adaptive, MaxPasses: 600})
		if other.Objective > got.Objective*1.01 { // some draws need longer
			other = solve(t, c.example, Options{Name: sadmm.Adaptive, MaxPasses: 1200})
		}
		if mine, theirs := c.objective(got.Point), c.objective(other.Point); !(mine <= theirs*(1+1e-8) && theirs <= mine*1.01) {
			t.Errorf("%s by %q: objective %.10g, against %.10g", c.name, got.Detail, mine, theirs)
		}
	}
}

func TestTasksAreColumnsOfTheirOwn(t *testing.T) {
	for _, lossName := range []string{"squared", "logistic"} {
		dealt, spread := withTasks(shapedExample(1, lossName, 400, 8, 10), 5)
		for _, name := range []string{auto, sadmm.Adaptive} {
			options := Options{Name: name, Tol: 1e-7}
			agree(t, lossName+" by "+name, solve(t, dealt, options), solve(t, spread, options), 1e-7)
		}
	}
}

func TestSavedWeightsHaveTheSolutionsStructure(t *testing.T) {
	levels := func(weights []float64) int { return len(slices.Compact(slices.Sorted(slices.Values(weights)))) }
	exact := solve(t, signalExample(), Options{Name: auto, Tol: 1e-12})
	if got := solve(t, signalExample(), Options{Name: auto, Tol: 1e-8}); levels(got.Point.Weights) != levels(exact.Point.Weights) || levels(exact.Point.Weights) > 100 {
		t.Errorf("%d levels, against %d", levels(got.Point.Weights), levels(exact.Point.Weights))
	}
	e := tallExample(3, "softmax")
	e.penalties = []prox.Penalty{prox.L1(1e-3), prox.Nuclear(8e-3)}
	for _, options := range []Options{{Name: auto, Tol: 1e-6}, {Name: "acc-sadmm", Tol: 1e-5}} {
		weights := solve(t, e, options).Point.Weights
		if rank := lowrank.Rank(weights, 3); rank == 0 || rank == 3 || !slices.Contains(weights, 0) {
			t.Errorf("%s: rank %d with the weights %v", options.Name, rank, weights)
		}
	}
	e.penalties = []prox.Penalty{prox.SquaredL2(1e-3), prox.Nuclear(6e-3).Of(linop.Select(60, []int{20, 21, 22, 23, 24, 25, 26, 27}))}
	if rank := lowrank.Rank(solve(t, e, Options{Tol: 1e-6}).Point.Weights[20*3:28*3], 3); rank != 1 {
		t.Errorf("the selected rows have rank %d", rank)
	}
}

func TestFailuresAreNamed(t *testing.T) {
	line := &kernel.Dense{Rows: 2, Cols: 2, Data: []float64{1, 0.5, -1, 0.5}}
	small := func(l loss.Loss, penalties ...prox.Penalty) example {
		return example{loss: l, penalties: penalties, x: line, data: Data{X: line, Y: []float64{1, -1}, Outputs: 1}}
	}
	sum := linop.Dense(1, 2, []float64{1, 1})
	for _, c := range []struct {
		name string
		example
		options Options
		want    []Status
	}{
		{"separable", small(loss.Logistic(), prox.L1(0)), Options{}, []Status{Unbounded}},
		{"separable", small(loss.Logistic()), Options{Name: sadmm.Adaptive, MaxPasses: 3000}, []Status{Unbounded, MaxPasses}},
		{"falling", small(loss.Formula("log(1+exp(z)) - 2*z + 0*y"), prox.L1(0.01)), Options{}, []Status{Unbounded}},
		{"disjoint boxes", small(loss.Squared(), prox.Box(0, 1), prox.Box(2, 3)), Options{}, []Status{Infeasible}},
		{"negative sum", small(loss.Squared(), prox.NonNegative(), prox.Equal([]float64{-1}).Of(sum)), Options{}, []Status{Infeasible}},
		{"far ball", small(loss.Squared(), prox.L2Ball(1), prox.Equal([]float64{3}).Of(sum)), Options{}, []Status{Infeasible}},
		{"far ball", small(loss.Squared(), prox.L2Ball(1), prox.Equal([]float64{3}).Of(sum)), Options{Name: sadmm.Adaptive}, []Status{Infeasible}},
		{"far ball", small(loss.Squared(), prox.L2Ball(1), prox.Equal([]float64{3}).Of(sum)), Options{Name: "acc-sadmm"}, []Status{Infeasible}},
		{"long step", tallExample(2, "squared"), Options{Name: "acc-sadmm", Lipschitz: 1e-4}, []Status{Diverged}},
		{"few passes", tallExample(1, "logistic"), Options{MaxPasses: 2}, []Status{MaxPasses}},
		{"no time", tallExample(1, "logistic"), Options{MaxTime: time.Nanosecond}, []Status{MaxTime}},
	} {
		c.options.Tol = 1e-6
		got := solve(t, c.example, c.options)
		if !slices.Contains(c.want, got.Status) || !kernel.Finite(got.Objective+kernel.Sum(got.Point.Weights)) {
			t.Errorf("%s by %s: %s at %g after %v passes, want %v", c.name, got.Method, got.Status, got.Objective, got.Passes, c.want)
		}
	}
}

func TestTooLargeForMemoryIsRefused(t *testing.T) {
	e := tallExample(1, "logistic")
	for name, options := range map[string]Options{
		"60 weights":          {Tol: 1e-6, MemoryLimit: 1e4},
		"sag-admm: its table": {Name: "sag-admm", Tol: 1e-6, Batch: 1, MemoryLimit: 1e6},
	} {
		s := New(e.data, options)
		if _, err := s.Solve(context.Background(), e.problem(), nil); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
		s.Close()
	}
}

func TestAPathReusesItsWork(t *testing.T) {
	e := tallExample(1, "logistic")
	s := New(e.data, Options{Tol: 1e-6, Threads: 1})
	defer s.Close()
	var start *Point
	warm, cold := 0.0, 0.0
	for step := range 10 {
		e.penalties = []prox.Penalty{prox.L1(1e-3 * math.Pow(0.9, float64(step)))}
		if step == 7 {
			e.loss = loss.SquaredHinge() // nothing of the old loss may carry over
		}
		got, err := s.Solve(context.Background(), e.problem(), start)
		if err != nil {
			t.Fatal(err)
		}
		want := solve(t, e, Options{Tol: 1e-6})
		agree(t, "warm", got, want, 1e-6)
		start, warm, cold = &got.Point, warm+got.Passes, cold+want.Passes
	}
	if warm > 0.8*cold {
		t.Errorf("%v passes warm, %v cold", warm, cold)
	}
}

func TestReusedPointsChangeNoResult(t *testing.T) {
	e := tallExample(1, "logistic")
	path := func(reuse bool) (weights [][]float64, arrays int) {
		s, seen := New(e.data, Options{Tol: 1e-6, Threads: 1}), map[*float64]bool{}
		defer s.Close()
		s.ReusePoints = reuse
		var start *Point
		for step := range 6 {
			e.penalties = []prox.Penalty{prox.L1(1e-3 * math.Pow(2, float64(step)))}
			got, err := s.Solve(context.Background(), e.problem(), start)
			if err != nil {
				t.Fatal(err)
			}
			weights, seen[&got.Point.Weights[0]] = append(weights, slices.Clone(got.Point.Weights)), true
			if step < 3 { // the last three start from one point, which must last
				start = &got.Point
			}
		}
		return append(weights, start.Weights), len(seen)
	}
	want, fresh := path(false)
	if got, reused := path(true); !slices.EqualFunc(got, want, slices.Equal) || reused >= fresh {
		t.Errorf("weights %v in %d arrays, want %v in fewer than %d", got, reused, want, fresh)
	}
}

func TestSignalsWithAbsentRowsConverge(t *testing.T) {
	const n = 400
	d := dice{rand.New(rand.NewPCG(1, 10))}
	e := example{x: &kernel.Dense{Cols: n}, data: Data{Outputs: 1}}
	for i := range n {
		e.data.Y = append(e.data.Y, math.Abs(float64(i%160)-80)/20+0.3*d.NormFloat64()/d.Float64())
		e.data.Weights = append(e.data.Weights, float64(min(i%5, 1)))
	}
	for _, l := range []loss.Loss{loss.Squared(), loss.Huber(0.5)} {
		for order := 1; order <= 3; order++ {
			for _, mu := range []float64{1e-2, 1} {
				e.loss, e.penalties = l, []prox.Penalty{prox.L1(mu).Of(linop.Diff(n, order))}
				if got := solve(t, e, Options{Tol: 1e-6, MaxPasses: 200}); got.Status != Converged {
					t.Errorf("%s, order %d, mu %g: %s at a gap of %.2g", l.Spec().Name, order, mu, got.Status, got.Gap)
				}
			}
		}
	}
}
