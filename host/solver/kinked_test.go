package solver

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// kinkedExample is a random problem under a kinked loss. Some have tied targets, some classes that can be
// separated, some targets on a line, and some no penalty.
func kinkedExample(seed uint64) example {
	d := dice{rand.New(rand.NewPCG(seed, 17))}
	n, features := 4+int(d.power(0.5, 2.7)), 2+int(d.power(0.3, 1.8))
	name := []string{"hinge", "hinge", "absolute", "quantile(0.9)", "quantile(0.02)"}[d.IntN(5)]
	e := example{x: d.matrix(n, features), loss: loss.Named(name), data: Data{Outputs: 1, Intercept: d.chance(0.7)}}
	scale, noise := 1.0, []float64{0, 0.01, 0.3, 1, 3}[d.IntN(5)]
	if name != "hinge" {
		if scale = d.power(-6, 6); d.chance(0.2) {
			e.data.Outputs = 3
		}
	}
	if d.label(&e, scale, noise, 3); d.chance(0.25) {
		for i, y := range e.data.Y {
			e.data.Y[i] = scale * math.Round(y/scale)
		}
		name += " with ties"
	}
	scaling, penalty := d.spoil(&e), "none"
	switch kind := d.Float64(); {
	case kind < 0.3:
		penalty, e.penalties = "ridge", []prox.Penalty{prox.ElasticNet(float64(d.IntN(2))*d.power(-4, -1), d.power(-5, 0)/scale)}
	case kind < 0.9:
		penalty = d.penalties(&e, 1)
	}
	if e.data.X = e.x; d.chance(0.4) {
		e.data.X = linop.Dense(n, features, e.x.Data).Entries()
	}
	for i, weighted := 0, d.chance(0.2); i < n && weighted; i++ {
		if e.data.Weights = append(e.data.Weights, d.power(-1, 1)); i >= 4 && d.chance(0.1) {
			e.data.Weights[i] = 0
		}
	}
	e.name = fmt.Sprintf("seed %d: %d×%d×%d %s, scale %.0e, noise %v, %s %s intercept=%v", seed, n, features, e.data.Outputs, name, scale, noise, penalty, scaling, e.data.Intercept)
	return e
}

// plantKinked builds a problem from its solution. It draws the weights with a subgradient of the penalty
// there, and each row's residual with a slope that suits it. The last two rows balance all that.
func plantKinked(seed uint64) (e example, optimum Point) {
	d := dice{rand.New(rand.NewPCG(seed, 18))}
	n, features := 6+int(d.power(0.5, 2.7)), 2+int(d.power(0.3, 1.8))
	name := []string{"hinge", "absolute", "quantile(0.8)"}[d.IntN(3)]
	e = example{x: d.matrix(n, features), loss: loss.Named(name), data: Data{Outputs: 1, Intercept: d.chance(0.7), Y: make([]float64, n), Weights: make([]float64, n)}}
	scale, mu := 1.0, d.power(-4, -1)
	if e.data.Offsets = make([]float64, n); name != "hinge" {
		scale, e.data.Offsets = d.power(-6, 6), nil
	}
	h := []prox.Penalty{
		prox.L1(0), prox.L1(mu), prox.SquaredL2(mu / scale), prox.SquaredL2(mu / scale), prox.ElasticNet(mu, mu/scale),
		prox.L2(mu), prox.TV1D(mu), prox.Box(-scale, scale), prox.L1Ball(scale),
	}[d.IntN(9)]
	optimum, e.penalties = Point{Weights: make([]float64, features), Intercept: []float64{0}}, []prox.Penalty{h}
	v, gradient := d.normals(features), make([]float64, features)
	kernel.Scale(v, scale, v)
	h.Prox(optimum.Weights, v, 1, scale/mu/2)
	kernel.Combine(gradient, 1, v, -1, optimum.Weights)
	kernel.Scale(gradient, 2*mu/scale, gradient)
	if e.data.Intercept {
		optimum.Intercept[0] = 3 * scale * d.NormFloat64()
	}

	slopes, residuals, atCorner := make([]float64, n), make([]float64, n), d.power(-1.5, -0.3)
	for i := range n - 2 {
		e.data.Y[i], e.data.Weights[i] = float64(2*d.IntN(2)-1), d.power(-0.5, 0.5)
		least, most := e.loss.(loss.Kinked).Slopes(e.data.Y[i])
		if slopes[i] = least + (most-least)*d.Float64(); !d.chance(atCorner) {
			if slopes[i], residuals[i] = most, scale*d.NormFloat64(); residuals[i] < 0 {
				slopes[i] = least
			}
		}
	}
	const slope = 0.1
	sum, base := kernel.Dot(slopes, e.data.Weights), 10*math.Sqrt(float64(n))
	copy(e.data.Y[n-2:], []float64{1, -1})
	copy(slopes[n-2:], []float64{-slope, slope})
	copy(e.data.Weights[n-2:], []float64{base + max(sum, 0)/slope, base + max(-sum, 0)/slope})
	kernel.Mul(slopes, slopes, e.data.Weights)
	kernel.Scale(gradient, kernel.Sum(e.data.Weights), gradient)
	e.x.Accumulate(gradient, slopes, 1, kernel.RowNumbers(n-1))
	kernel.Scale(e.x.Data[(n-1)*features:], -1/slopes[n-1], gradient)

	for i, r := range residuals {
		if z := kernel.Dot(e.x.Data[i*features:][:features], optimum.Weights) + optimum.Intercept[0]; name == "hinge" {
			e.data.Offsets[i] = e.data.Y[i] + r - z
		} else {
			e.data.Y[i] = z - r
		}
	}
	if e.data.X = e.x; d.chance(0.4) {
		e.data.X = linop.Dense(n, features, e.x.Data).Entries()
	}
	e.name = fmt.Sprintf("seed %d: %d×%d %s, scale %.0e, %s(%.0e), intercept=%v", seed, n, features, name, scale, h.Spec().Name, mu, e.data.Intercept)
	return e, optimum
}

func TestKinkedPlantedOptimaAreWithinTheBound(t *testing.T) {
	methods := map[string]int{}
	for seed := range uint64(*examples) {
		e, optimum := plantKinked(*firstSeed + seed)
		got := solve(t, e, Options{Tol: 1e-6})
		value, least := e.objective(got.Point), e.objective(optimum)
		if got.Status != Converged || !got.Bounded {
			t.Errorf("%s: %s at a gap of %.2g (bound: %v)", e.name, got.Status, got.Gap, got.Bounded)
		} else if rounding := 1e-11 * least; value-least > got.Gap*value+rounding || value < least*(1-1e-6) || math.Abs(value-got.Objective) > rounding {
			t.Errorf("%s: claimed %.12g within %.2g for %.12g, and the optimum is %.12g", e.name, got.Objective, got.Gap, value, least)
		}
		if !strings.Contains(got.Detail, "barrier") {
			methods[got.Method]++
		}
	}
	if t.Log(methods); 10*methods["dual-ascent"] < *examples || 3*methods["multipliers"] < *examples {
		t.Errorf("too few proofs came from the methods under test: %v", methods)
	}
}

func TestKinkedProblemsConverge(t *testing.T) {
	converged := 0
	for seed := range uint64(*examples) {
		e := kinkedExample(*firstSeed + seed)
		got := solve(t, e, Options{Tol: 1e-6})
		if got.Status != Converged || !got.Bounded {
			t.Logf("%s: %s after %.0f passes, gap %.2g (bound: %v), violation %.2g", e.name, got.Status, got.Passes, got.Gap, got.Bounded, got.Violation)
			continue
		}
		converged++
		zero := e.objective(Point{Weights: make([]float64, len(got.Point.Weights))})
		if value := e.objective(got.Point); math.Abs(value-got.Objective) > 1e-7*value+1e-9*zero {
			t.Errorf("%s: reported %g for an objective of %g", e.name, got.Objective, value)
		}
	}
	if t.Logf("%d of %d converged", converged, *examples); converged*100 < *examples*98 {
		t.Error("fewer than 98% converged")
	}
}

func TestKinkedSolvesResumeOnTheSameBits(t *testing.T) {
	for seed := range uint64(*examples / 5) {
		e, options := kinkedExample(*firstSeed+seed), Options{Tol: 1e-7, Threads: 1}
		whole, saved := solveSaving(t, e, options)
		for _, at := range []int{0, len(saved) / 2, len(saved) - 1} {
			if len(saved) == 0 {
				break
			}
			if got := resume(t, e, options, saved[at]); got.Restarted || !sameBits(got.Point, whole.Point) || got.Passes != whole.Passes {
				t.Errorf("%s (%s) from epoch %d: %v after %v passes, not %v after %v", e.name, whole.Method, at, got.Objective, got.Passes, whole.Objective, whole.Passes)
			}
		}
	}
}

func TestKinkedPeersAgreeWithOneProcess(t *testing.T) {
	for seed := range uint64(12) {
		e, options := kinkedExample(seed), Options{Tol: 1e-6}
		results := solveAmong(t, 2+int(seed%2), e, options)
		agree(t, e.name, results[0], solve(t, e, options), 1e-6)
		if !sameBits(results[0].Point, results[1].Point) {
			t.Errorf("%s: the peers' points differ", e.name)
		}
	}
}

func TestKinkedGeneralBlocks(t *testing.T) {
	for seed := range uint64(12) {
		e, optimum := plantKinked(seed)
		s := New(e.data, Options{Tol: 1e-6, Threads: 1})
		got, err := s.Solve(context.Background(), disguised(e), nil)
		if s.Close(); err != nil {
			t.Fatal(err)
		}
		if least := e.objective(optimum); got.Status != Converged || math.Abs(got.Objective-least) > 2e-6*least {
			t.Errorf("%s: %s at %v, not %v", e.name, got.Status, got.Objective, least)
		}
	}
}

func TestKinkedLossUnderConstraintsThatConflict(t *testing.T) {
	e := tallExample(1, "hinge")
	ones := linop.Dense(1, e.x.Cols, slices.Repeat([]float64{1}, e.x.Cols))
	e.penalties = []prox.Penalty{prox.NonNegative(), prox.Equal([]float64{-1}).Of(ones)}
	if got := solve(t, e, Options{Tol: 1e-6}); got.Status != Infeasible {
		t.Errorf("%s", got.Status)
	}
}

func TestOnlySubgradientMethodsTakeKinks(t *testing.T) {
	for _, name := range []string{"hinge", "quantile(0.9)"} {
		e := tallExample(1, name)
		best := solve(t, e, Options{Tol: 1e-6})
		for _, method := range Names()[1:] {
			s := New(e.data, Options{Name: method, MaxPasses: 60, Threads: 1})
			got, err := s.Solve(context.Background(), e.problem(), nil)
			if s.Close(); method != "stoc-admm" && method != "opt-admm" {
				if !fault.IsInput(err) {
					t.Errorf("%s on %s: %v", method, name, err)
				}
			} else if err != nil || !(got.Objective < 1.1*best.Objective) {
				t.Errorf("%s on %s: %v, not %v: %v", method, name, got.Objective, best.Objective, err)
			}
		}
	}
}

// The optimum is that of a linear program. A corner rounded over 0.1 left only 62% of these rows under the line.
func TestKinkedQuantileOfSmallResiduals(t *testing.T) {
	e := fromFile(t, "testdata/small-residuals.csv", loss.Named("quantile(0.9)"))
	got := solve(t, e, Options{Tol: 1e-7})
	agree(t, e.name, got, Result{Status: Converged, Progress: Progress{Objective: 0.0027351394474393635}}, 1e-7)
	under := 0
	for i, y := range e.data.Y {
		if y < got.Point.Intercept[0]+got.Point.Weights[0]*e.x.Data[i] {
			under++
		}
	}
	if math.Abs(float64(under)-0.9*float64(e.x.Rows)) > 2 {
		t.Errorf("%d of %d rows are under the line", under, e.x.Rows)
	}
}

// A signal goes to another engine than the same problem in general blocks does.
func TestKinkedSignalWithGapsByBothEngines(t *testing.T) {
	e := signalExample()
	e.loss, e.data.Y[7], e.data.Y[50] = problem.Mask(loss.Quantile(0.7, 0)), math.NaN(), math.NaN()
	var results []Result
	for _, p := range []*problem.Problem{e.problem(), disguised(e)} {
		s := New(e.data, Options{Tol: 1e-6, Threads: 1})
		got, err := s.Solve(context.Background(), p, nil)
		if s.Close(); err != nil {
			t.Fatal(err)
		}
		results = append(results, got)
	}
	if agree(t, e.name, results[0], results[1], 3e-6); results[0].Method != "splitting" || results[1].Method != "multipliers" {
		t.Errorf("solved by %s and %s", results[0].Method, results[1].Method)
	}
}

// Under separable penalties each output is a problem by itself, and the objectives add up.
func TestKinkedOutputsAreSolvedAsByThemselves(t *testing.T) {
	const n, features, outputs = 300, 20, 3
	d := dice{rand.New(rand.NewPCG(1, 19))}
	e := example{x: d.matrix(n, features), loss: loss.Hinge(), data: Data{Outputs: outputs, Intercept: true, Offsets: d.normals(n)}}
	e.data.X, e.penalties = e.x, []prox.Penalty{prox.ElasticNet(0.01, 0.3)}
	for _, z := range d.normals(n * outputs) {
		e.data.Y = append(e.data.Y, math.Copysign(1, z+0.3))
	}
	want := 0.0
	for k := range outputs {
		one := e
		one.data.Outputs, one.data.Y = 1, nil
		for i := range n {
			one.data.Y = append(one.data.Y, e.data.Y[i*outputs+k])
		}
		want += solve(t, one, Options{Tol: 1e-9}).Objective
	}
	got := solve(t, e, Options{Tol: 1e-6, Threads: 2})
	if got.Method != "dual-ascent" || got.Status != Converged || !got.Bounded || math.Abs(e.objective(got.Point)-want) > (got.Gap+1e-8)*want {
		t.Errorf("%s ended %s at %.10g within %.2g, want %.10g", got.Method, got.Status, got.Objective, got.Gap, want)
	}
}

// A quantile's intercept leaves its share of the rows below, which tests the rows that were aggregated too.
func TestKinkedTallProblemsReadFewRows(t *testing.T) {
	const n, features, tau = 20000, 5, 0.8
	d := dice{rand.New(rand.NewPCG(2, 19))}
	e := example{x: &kernel.Dense{Rows: n, Cols: features, Data: d.normals(n * features)}, loss: loss.Named("quantile(0.8)")}
	e.data = Data{X: e.x, Y: d.normals(n), Outputs: 1, Intercept: true}
	got := solve(t, e, Options{Tol: 1e-9, Threads: 1})
	below := 0
	for i, y := range e.data.Y {
		if y < kernel.Dot(e.x.Data[i*features:][:features], got.Point.Weights)+got.Point.Intercept[0] {
			below++
		}
	}
	if got.Status != Converged || !got.Bounded || math.Abs(float64(below)-tau*n) > 2*features || got.Passes > 3*float64(got.Epoch) {
		t.Errorf("%s after %v passes in %d rounds, with %d rows below", got.Status, got.Passes, got.Epoch, below)
	}
}
