package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// At a loose tolerance, a bound of second order is near the true gap, so one that is too low shows.
func TestBoundsByCurvatureHold(t *testing.T) {
	for seed := range uint64(15) {
		d := dice{rand.New(rand.NewPCG(seed, 41))}
		e := correlatedExample(d, "squared", 400, 30, 6)
		mu := d.power(-3, -1.5) * kernel.Norm(e.data.Y) / math.Sqrt(400*6)
		e.penalties = [][]prox.Penalty{
			{prox.Nuclear(10 * mu)}, {prox.L21(mu)}, {prox.L1(mu), prox.L21(mu)}, {prox.Nuclear(mu), prox.SquaredL2(mu)}, {prox.LInf(30 * mu)},
		}[seed%5]
		e.name = fmt.Sprint(seed, ": ", e.name)
		tol := d.power(-6, -2)
		checkByTextbook(t, e, solve(t, e, Options{Tol: tol, Threads: 1}), tol)
	}
}

func TestASampleOfRowsProvesTheGap(t *testing.T) {
	early := 0
	for seed := range uint64(3) {
		e := correlatedExample(dice{rand.New(rand.NewPCG(seed, 42))}, "logistic", 12000, 120, 1)
		e.penalties = []prox.Penalty{[]prox.Penalty{prox.L1(1e-3), prox.ElasticNet(1e-3, 1e-5), prox.NonNegative()}[seed]}
		options := Options{Tol: 1e-6, Threads: 1 + int(seed%2)}
		got, saved := solveSaving(t, e, options)
		checkByTextbook(t, e, got, options.Tol)
		if again := resume(t, e, options, saved[len(saved)/2]); !sameBits(again.Point, got.Point) || again.Gap != got.Gap {
			t.Errorf("%s: a resumed solve ends at %v, not %v", e.name, again.Objective, got.Objective)
		}
		// The loss's own slopes prove the gap only once the objective is within 1e-9.
		if best := solve(t, e, Options{Tol: 1e-10, Threads: 1}); got.Objective-best.Objective > 1e-9*best.Objective {
			early++
		}
	}
	if early == 0 {
		t.Error("no solve ended early")
	}
}

// A block for each output would be too many numbers here. Some outputs have no slope at the start.
func TestManyOutputsShareAFactor(t *testing.T) {
	const rows, features, outputs = 620, 600, 100
	e := correlatedExample(dice{rand.New(rand.NewPCG(1, 44))}, "squared", rows, features, outputs)
	for i := 0; i < len(e.data.Y); i += 10 {
		e.data.Y[i] = 0
	}
	mu := 0.2 * kernel.Norm(e.data.Y) / math.Sqrt(rows*outputs)
	e.penalties = []prox.Penalty{prox.Nuclear(mu), prox.SquaredL2(0.1)}
	options := Options{Tol: 1e-6, Threads: 2}
	got, saved := solveSaving(t, e, options)
	if checkByTextbook(t, e, got, options.Tol); !strings.Contains(got.Detail, "dense factor") {
		t.Errorf("%s was solved by %s", e.name, got.Detail)
	}
	if again := resume(t, e, options, saved[len(saved)-1]); !sameBits(again.Point, got.Point) {
		t.Errorf("a resumed solve ends at %v, not %v", again.Objective, got.Objective)
	}
}

func TestManyTasksShareAGramMatrix(t *testing.T) {
	for seed := range uint64(3) {
		e := correlatedExample(dice{rand.New(rand.NewPCG(seed, 43))}, "squared", 300, 40, 5+3*int(seed))
		for i := 0; i < len(e.x.Data) && seed == 2; i += e.x.Cols {
			e.x.Data[i] = e.x.Data[i+1] // the matrix is then singular
		}
		e.data.X, e.penalties = e.x, []prox.Penalty{prox.L21(0.01 * kernel.Norm(e.data.Y) / math.Sqrt(300))}
		checkByTextbook(t, e, solve(t, e, Options{Tol: 1e-8, Threads: 1}), 1e-8)
	}
}

// A uniform sample of the rows misses the few that have most of the curvature in some directions.
func TestAFewOutlyingRowsDoNotStallASampledHessian(t *testing.T) {
	for seed, lossName := range []string{"huber", "logistic", "squared-hinge"} {
		d := dice{rand.New(rand.NewPCG(uint64(seed), 25))}
		e := correlatedExample(d, lossName, 20000, 100, 1)
		e.data.X, e.penalties = e.x, onlyL1(1e-4)
		for range 5 {
			_, row := e.x.Row(d.IntN(e.x.Rows), nil)
			kernel.Scale(row, 500, row)
		}
		got := solve(t, e, Options{Tol: 1e-6, Threads: 1, MaxPasses: 60})
		checkByTextbook(t, e, got, 1e-6)
	}
}

func TestCountsOfVeryDifferentSizesDoNotStallPoissonRegression(t *testing.T) {
	for seed := range uint64(3) {
		d := dice{rand.New(rand.NewPCG(seed, 26))}
		e := correlatedExample(d, "poisson", 1500, 40, 1)
		e.data.X, e.data.Intercept, e.penalties = e.x, true, onlyL1(1e-3)
		for i := range e.data.Y {
			_, row := e.x.Row(i, nil)
			for j := range row {
				row[j] = math.Exp(1.5 * row[j])
			}
			e.data.Y[i] = math.Floor(math.Exp(min((row[0]+row[20]+row[39])/10, 12)) * (0.5 + d.Float64()))
		}
		got := solve(t, e, Options{Tol: 1e-6, Threads: 1, MaxPasses: 100})
		checkByTextbook(t, e, got, 1e-6)
	}
}
