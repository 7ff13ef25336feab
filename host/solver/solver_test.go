package solver

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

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

func TestMethodsReachTheOraclesOptima(t *testing.T) {
	all := readTraces(t)
	for name, traced := range map[string]tracedProblem{"fused": all.Fused, "general": all.General} {
		for method, tol := range map[string]float64{auto: 1e-7, adaptive: 1e-7, "acc-sadmm": 1e-3, "svrg-admm": 1e-5, "sag-admm": 1e-4, "ladmm": 1e-5} {
			p, data := traced.build()
			s := New(data, Options{Name: method, Tol: tol, Threads: 1})
			got, err := s.Solve(context.Background(), p, nil)
			s.Close()
			if err != nil {
				t.Fatal(err)
			}
			agree(t, name+" by "+method, got, Result{Status: Converged, Progress: Progress{Objective: traced.Optimum}}, tol)
		}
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
		{with(wideSoftmax, prox.Nuclear(1e-3)), "ADMM with coordinate descent"},
		{with(wideSoftmax, prox.L1(1e-3).Of(linop.Chain(700))), "ADMM with coordinate descent"},
		{with(tallExample(1, "logistic"), prox.L1(1e-4).Of(linop.Chain(60))), "ADMM on a dense factor"},
		{with(shapedExample(1, "squared", 60, 400, 30), prox.L1(1e-3).Of(linop.Chain(400))), "ADMM on a sparse factor"},
		{signalExample(), "ADMM on a sparse factor"},
	} {
		got := solve(t, c.example, Options{Name: auto, Tol: 1e-8})
		if !strings.HasPrefix(got.Detail, c.detail) || got.Status != Converged || !got.Bounded {
			t.Errorf("%s by %q: %s, bounded %v; want %q", c.name, got.Detail, got.Status, got.Bounded, c.detail)
		}
		other := solve(t, c.example, Options{Name: adaptive, MaxPasses: 600})
		if mine, theirs := c.objective(got.Point), c.objective(other.Point); !(mine <= theirs*(1+1e-8) && theirs <= mine*1.01) {
			t.Errorf("%s by %q: objective %.10g, against %.10g", c.name, got.Detail, mine, theirs)
		}
	}
}

func TestTasksAreColumnsOfTheirOwn(t *testing.T) {
	for _, lossName := range []string{"squared", "logistic"} {
		dealt, spread := withTasks(shapedExample(1, lossName, 400, 8, 10), 5)
		for _, name := range []string{auto, adaptive} {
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
		if rank := lowrank.Rank(weights, 3); rank == 0 || rank == 3 || nonzeros(weights) == len(weights) {
			t.Errorf("%s: rank %d with %d nonzeros", options.Name, rank, nonzeros(weights))
		}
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
		{"separable", small(loss.Logistic()), Options{Name: adaptive, MaxPasses: 3000}, []Status{Unbounded, MaxPasses}},
		{"falling", small(loss.Formula("log(1+exp(z)) - 2*z + 0*y"), prox.L1(0.01)), Options{}, []Status{Unbounded}},
		{"disjoint boxes", small(loss.Squared(), prox.Box(0, 1), prox.Box(2, 3)), Options{}, []Status{Infeasible}},
		{"negative sum", small(loss.Squared(), prox.NonNegative(), prox.Equal([]float64{-1}).Of(sum)), Options{}, []Status{Infeasible}},
		{"far ball", small(loss.Squared(), prox.L2Ball(1), prox.Equal([]float64{3}).Of(sum)), Options{}, []Status{Infeasible}},
		{"far ball", small(loss.Squared(), prox.L2Ball(1), prox.Equal([]float64{3}).Of(sum)), Options{Name: adaptive}, []Status{Infeasible}},
		{"far ball", small(loss.Squared(), prox.L2Ball(1), prox.Equal([]float64{3}).Of(sum)), Options{Name: "acc-sadmm"}, []Status{Infeasible}},
		{"long step", tallExample(2, "squared"), Options{Name: "acc-sadmm", Lipschitz: 1e-4}, []Status{Diverged}},
		{"few passes", tallExample(1, "logistic"), Options{MaxPasses: 2}, []Status{MaxPasses}},
		{"no time", tallExample(1, "logistic"), Options{MaxTime: time.Nanosecond}, []Status{MaxTime}},
	} {
		c.options.Tol = 1e-6
		got := solve(t, c.example, c.options)
		if !slices.Contains(c.want, got.Status) || !finite(got.Objective+kernel.Sum(got.Point.Weights)) {
			t.Errorf("%s by %s: %s at %g after %v passes, want %v", c.name, got.Method, got.Status, got.Objective, got.Passes, c.want)
		}
	}
}

func TestTooLargeForMemoryIsRefused(t *testing.T) {
	e := tallExample(1, "logistic")
	for name, options := range map[string]Options{
		"60 weights":       {Tol: 1e-6, MemoryLimit: 1e4},
		"sag-admm's table": {Name: "sag-admm", Tol: 1e-6, Batch: 1, MemoryLimit: 1e6},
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

func TestAStepDoesNotAllocate(t *testing.T) {
	e := tallExample(1, "logistic")
	e.penalties = append(e.penalties, prox.L1(1e-4).Of(linop.Chain(60)))
	a := startMethod(t, e.problem(), e.data, Options{Name: "acc-sadmm", Threads: 1}, func(*stepper) {}).(*accSADMM)
	a.epoch()
	if count := testing.AllocsPerRun(100, func() { a.step(0.25, 0.49) }); count != 0 {
		t.Errorf("%v allocations", count)
	}
}

// The paper's theorem: both errors are O(1/epochs) in expectation, at the last epoch's output.
func TestErrorsFallAsOneOverEpochs(t *testing.T) {
	const seeds, early, late = 20, 25, 400
	all := readTraces(t)
	var objective, violation [late + 1]float64
	for seed := range uint64(seeds) {
		p, data := all.General.build()
		options := Options{Name: "acc-sadmm", Seed: seed, Threads: 1, Beta: all.Beta, Lipschitz: all.General.L2, Batch: all.Batch}
		a := startMethod(t, p, data, options, func(*stepper) {}).(*accSADMM)
		for epoch := 1; epoch <= late; epoch++ {
			x := a.epoch().point
			value := a.sum.Value(x.x2) + a.measure(iterate{x.x1, x.x2, a.multiplier}).penalties
			kernel.Combine(a.pull, 1, x.images[0].a1, 1, x.images[0].a2)
			objective[epoch] += math.Abs(value-all.General.Optimum) / seeds
			violation[epoch] += norm(a.pull) / seeds
		}
	}
	for name, errors := range map[string][late + 1]float64{"objective": objective, "violation": violation} {
		ceiling := 0.0 // of epochs × error, early on
		for epoch := early; epoch <= late; epoch++ {
			if scaled := float64(epoch) * errors[epoch]; epoch <= 2*early {
				ceiling = max(ceiling, scaled)
			} else if scaled > ceiling {
				t.Fatalf("%s error %g at epoch %d is above %g/epochs", name, errors[epoch], epoch, ceiling)
			}
		}
		t.Logf("%s error: %.2g at epoch %d, %.2g at %d", name, errors[early], early, errors[late], late)
	}
}

// meeting joins goroutines as peers.
type meeting struct {
	size     int
	to, from []chan []float64
}

type peer struct {
	*meeting
	rank int
}

func (p peer) Rank() int { return p.rank }
func (p peer) Size() int { return p.size }
func (p peer) Sum(v []float64) {
	if p.rank > 0 {
		p.from[p.rank] <- v
		copy(v, <-p.to[p.rank])
		return
	}
	for _, from := range p.from[1:] {
		kernel.Axpy(1, <-from, v)
	}
	for _, to := range p.to[1:] {
		to <- slices.Clone(v)
	}
}

func solveAmong(t *testing.T, size int, e example, options Options) []Result {
	m := &meeting{size: size}
	for range size {
		m.to, m.from = append(m.to, make(chan []float64)), append(m.from, make(chan []float64))
	}
	results, k := make([]Result, size), e.data.Outputs
	var group sync.WaitGroup
	for rank := range size {
		from, to := e.x.Rows*rank/size, e.x.Rows*(rank+1)/size
		share := e
		values := e.x.Data[from*e.x.Cols : to*e.x.Cols]
		share.data.X, share.data.Y, share.data.Peers = &kernel.Dense{Rows: to - from, Cols: e.x.Cols, Data: values}, e.data.Y[from*k:to*k], peer{m, rank}
		if _, sparse := e.data.X.(*kernel.CSR); sparse {
			share.data.X = linop.Dense(to-from, e.x.Cols, values).Entries()
		}
		if e.data.Weights != nil {
			share.data.Weights = e.data.Weights[from:to]
		}
		group.Go(func() { results[rank] = solve(t, share, options) })
	}
	group.Wait()
	return results
}

func TestPeersAgreeWithOneProcess(t *testing.T) {
	all := []example{tallExample(1, "logistic"), tallExample(2, "squared"), tallExample(3, "softmax"), wideExample("logistic")}
	for seed := range uint64(20) {
		all = append(all, randomExample(seed))
	}
	for i, e := range all {
		options := Options{Name: auto, Tol: 1e-6}
		if i < 3 {
			agree(t, e.name+" by acc-sadmm", solveAmong(t, 2, e, Options{Name: "acc-sadmm", Tol: 1e-4})[1], solve(t, e, options), 1e-4)
		}
		results := solveAmong(t, 2+i%3, e, options)
		agree(t, e.name, results[0], solve(t, e, options), 1e-6)
		if !sameBits(results[0].Point, results[1].Point) {
			t.Errorf("%s: the peers' points differ", e.name)
		}
	}
}

func TestDataOnDiskGivesTheSameAnswer(t *testing.T) {
	e := tallExample(2, "logistic")
	want := solve(t, e, Options{Tol: 1e-8})
	e.data.OnDisk = true
	for name, tol := range map[string]float64{auto: 1e-8, "acc-sadmm": 1e-4} {
		agree(t, name, solve(t, e, Options{Name: name, Tol: tol}), want, tol)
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

func TestTheManualsOwnMethodWorks(t *testing.T) {
	page, err := os.ReadFile("../../docs/methods.md")
	if err != nil {
		t.Fatal(err)
	}
	if code, err := os.ReadFile("momentum_test.go"); err != nil || !bytes.Contains(page, code) {
		t.Errorf("docs/methods.md does not show momentum_test.go as it is (%v)", err)
	}
	e := tallExample(1, "logistic")
	agree(t, "momentum-admm", solve(t, e, Options{Name: "momentum-admm", Tol: 1e-2}), solve(t, e, Options{Tol: 1e-6}), 1e-2)
}

// BenchmarkImageNetStep times one ACC-SADMM step of the paper's largest problem, on random rows.
func BenchmarkImageNetStep(b *testing.B) {
	const rows, features, classes = 4000, 4096, 1000
	d := dice{rand.New(rand.NewPCG(1, 11))}
	x := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}
	for i := range x.Data {
		x.Data[i] = float32(d.NormFloat64() / 64)
	}
	e := example{
		loss: loss.Softmax(), penalties: []prox.Penalty{prox.L1(1e-4), prox.Nuclear(1e-5)},
		x: &kernel.Dense{Cols: features}, data: Data{X: x, Y: make([]float64, rows*classes), Outputs: classes},
	}
	for i := range rows {
		e.data.Y[i*classes+i%classes] = 1
	}
	options := Options{Name: "acc-sadmm", Batch: 2000, Beta: 1e-2, Lipschitz: 0.02, Threads: runtime.GOMAXPROCS(0)}
	a := startMethod(b, e.problem(), e.data, options, func(*stepper) {}).(*accSADMM)
	a.epoch()
	for b.Loop() {
		a.step(0.25, 0.49)
	}
	b.ReportMetric(float64(lowrank.Rank(a.blocks[1].x1.of(a.x.x1), classes)), "rank")
}
