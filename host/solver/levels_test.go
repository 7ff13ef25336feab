package solver

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// levelsExample is a table of categorical columns, some with gaps, unused or common levels, and of numbers.
// repeats says how often a column's level follows the one before.
func levelsExample(seed uint64, lossName string, n int, repeats float64) example {
	d := dice{rand.New(rand.NewPCG(seed, 17))}
	const columns, levels, width = 5, 45, 5 * 46
	x := &kernel.Dense{Rows: n, Cols: width, Data: make([]float64, n*width)}
	skew, gaps := d.power(0, 1), float64(d.IntN(2))*0.2
	for row := range slices.Chunk(x.Data, width) {
		level := 0
		for c := range columns {
			if c == 0 || !d.chance(repeats) {
				level = int((levels - 1) * math.Pow(d.Float64(), skew))
			}
			if c != 1 || !d.chance(gaps) {
				row[c*(levels+1)+level] = 1
			}
			if c%2 == 0 {
				row[c*(levels+1)+levels] = float64(c) + d.NormFloat64()
			}
		}
	}
	e := shapedExample(seed, lossName, 1, 2, 1)
	e.name, e.x = fmt.Sprintf("seed %d, %s", seed, lossName), x
	e.data = Data{X: linop.Dense(n, width, x.Data).Entries(), Outputs: 1, Intercept: d.chance(0.8)}
	d.label(&e, 1, 0.5, 8)
	if d.chance(0.4) {
		e.data.Weights = make([]float64, n)
		for i := range n {
			e.data.Weights[i] = float64(d.IntN(4))
		}
	}
	if d.chance(0.3) {
		e = withOffsets(e, seed)
	}
	mu, factors := d.power(-3.5, -2), slices.Repeat([]float64{1}, width)
	factors[levels] = 0
	e.penalties = [][]prox.Penalty{
		{prox.L1(mu)}, {prox.L1(mu)}, {prox.ElasticNet(mu, mu)}, {prox.SquaredL2(mu)}, {prox.WeightedL1(mu, factors)}, {prox.L1(mu), prox.Box(-0.1, 0.5)},
	}[d.IntN(6)]
	return e
}

// asDense is solved by Newton's general method.
func (e example) asDense() example {
	e.data.X = e.x
	return e
}

func TestBackfittingProvesWhatNewtonFinds(t *testing.T) {
	backfitted, count := 0, max(*examples/8, 1)
	for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
		e := levelsExample(seed, []string{"squared", "logistic", "poisson", "huber(1)", "squared-hinge"}[seed%5], 900, 0.3)
		least := e.objective(solve(t, e.asDense(), Options{Tol: 1e-11}).Point)
		for _, tol := range []float64{1e-3, 1e-7} {
			got := solve(t, e, Options{Tol: tol})
			value := e.objective(got.Point)
			if rounding := 1e-11 * (1 + math.Abs(value)); got.Status != Converged || !got.Bounded || math.Abs(value-got.Objective) > rounding || value-least > got.Gap*math.Abs(value)+rounding {
				t.Errorf("%s: %s by %s, claiming %.13g within %.2g for %.13g; the least is %.13g", e.name, got.Status, got.Method, got.Objective, got.Gap, value, least)
			}
			if got.Method == "backfit" {
				backfitted++
			} else {
				t.Logf("%s at %g: by %s after %d steps", e.name, tol, got.Method, got.Steps)
			}
		}
	}
	if 2*backfitted < 3*count {
		t.Errorf("only %d of %d solves were backfitted", backfitted, 2*count)
	}
}

func TestBackfittingTakesAGroupForEachColumn(t *testing.T) {
	backfitted, count := 0, max(*examples/8, 1)
	for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
		e := levelsExample(seed, []string{"squared", "logistic", "poisson"}[seed%3], 900, 0.3)
		var groups [][]int // a column of zeros counts as a level of the factor before it
		for c := range 5 {
			group := make([]int, 46)
			for k := range group {
				group[k] = 46*c + k
			}
			if groups = append(groups, group); c%2 == 0 {
				groups = append(groups[:len(groups)-1], group[:45], group[45:])
			}
		}
		mu := []float64{1e-4, 3e-3, 2e-2, 6e-2}[seed%4]
		e.penalties = []prox.Penalty{prox.GroupLasso(mu, 5*46, groups), prox.SquaredL2(float64(seed%5/4) * mu)}
		want, got := solve(t, e.asDense(), Options{Tol: 1e-11}), solve(t, e, Options{Tol: 1e-7})
		least, value := e.objective(want.Point), e.objective(got.Point)
		if rounding := 1e-11 * (1 + math.Abs(value)); got.Status != Converged || !got.Bounded || math.Abs(value-got.Objective) > rounding || value-least > got.Gap*math.Abs(value)+rounding {
			t.Errorf("%s: %s by %s, claiming %.13g within %.2g for %.13g; the least is %.13g", e.name, got.Status, got.Method, got.Objective, got.Gap, value, least)
		}
		if got.Method == "backfit" {
			backfitted++
		}
	}
	if t.Logf("%d of %d", backfitted, count); 2*backfitted < count {
		t.Errorf("only %d of %d solves were backfitted", backfitted, count)
	}
}

func TestBackfittingGivesWayWhereColumnsRepeat(t *testing.T) {
	e := levelsExample(1, "squared", 900, 0.995)
	e.penalties = []prox.Penalty{prox.L1(1e-6)}
	got := solve(t, e, Options{Tol: 1e-9})
	if agree(t, e.name, got, solve(t, e.asDense(), Options{Tol: 1e-9}), 1e-8); got.Method != "newton" {
		t.Errorf("solved by %s in %d steps", got.Method, got.Steps)
	}
}

// Along a path the bound is mostly the one by strong convexity, which unlike a duality gap comes near the true gap.
// It rests on a random test, and so is not called proven.
func TestBoundsAlongABackfittedPathHold(t *testing.T) {
	methods, tight := map[string]bool{}, 0
	for seed := *firstSeed; seed < *firstSeed+uint64(max(*examples/32, 1)); seed++ {
		e := levelsExample(seed, []string{"squared", "poisson", "squared", "logistic"}[seed%4], 2000, 0.1)
		e.data.Scale = slices.Repeat([]float64{2, 5}, e.x.Cols/2)
		s, reference := New(e.data, Options{Tol: 1e-7, Threads: 1}), New(e.asDense().data, Options{Tol: 1e-12, Threads: 1})
		var start *Point
		for mu := 3.0; mu > 0.001; mu *= 0.8 {
			e.penalties = [][]prox.Penalty{{prox.L1(mu)}, {prox.ElasticNet(mu, mu)}, {prox.L1(mu), prox.Box(-0.05, 0.2)}}[seed%3]
			got, _ := s.Solve(context.Background(), e.problem(), start)
			want, _ := reference.Solve(context.Background(), e.problem(), &got.Point)
			gap := (got.Objective - want.Objective) / math.Abs(got.Objective)
			if got.Status != Converged || gap > got.Gap+1e-13 || gap < -2e-12 {
				t.Errorf("%s at %g: %s by %s, claiming %.2g for a gap of %.2g", e.name, mu, got.Status, got.Method, got.Gap, gap)
			}
			if start, methods[got.Method] = &got.Point, true; got.Method == "backfit" && !got.Bounded && gap > got.Gap/20 && gap > 1e-11 {
				tight++
			}
		}
		s.Close()
		reference.Close()
	}
	if t.Logf("%d bounds were within 20 times the gap", tight); !methods["newton"] || !methods["backfit"] || tight < 10 {
		t.Errorf("the paths used %v", methods)
	}
}

func TestCoxIsBackfittedToo(t *testing.T) {
	for seed := uint64(1); seed < 4; seed++ {
		e := survivalExample(levelsExample(seed, "squared", 900, 0.3), seed)
		got := solve(t, e, Options{Tol: 1e-7})
		if agree(t, e.name, got, solve(t, e.asDense(), Options{Tol: 1e-10}), 1e-7); got.Method != "backfit" || !got.Bounded {
			t.Errorf("%s: solved by %s, with a bound: %v", e.name, got.Method, got.Bounded)
		}
	}
}
