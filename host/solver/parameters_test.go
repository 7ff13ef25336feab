package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// accuracies are what each method's rate allows in a few thousand passes.
var accuracies = map[string]float64{
	"acc-sadmm": 1e-6, "adaptive-sadmm": 1e-6, "svrg-admm": 1e-6, "sag-admm": 1e-6, "ladmm": 1e-6, "stoc-admm": 3e-2, "opt-admm": 3e-2,
}

// wantOptimum runs every method with its default parameters. A loss of nil is a sum that is 0.
func wantOptimum(t *testing.T, e example, optimum float64) {
	t.Helper()
	p := e.problem()
	if e.loss == nil {
		p.Sum = loss.CustomSum(loss.SumFuncs{Terms: 1, Rows: e.x.Cols, Eval: func(_, _ []float64, _ []int) float64 { return 0 }})
	}
	for name, within := range accuracies {
		s := New(e.data, Options{Name: name, MaxPasses: 3000, Threads: 1})
		got, err := s.Solve(t.Context(), p, nil)
		s.Close()
		if err != nil || !(math.Abs(got.Objective-optimum) <= within*math.Abs(optimum)) || !(got.Violation <= max(within, 1e-3)) {
			t.Errorf("%s by %s: %s at %.10g with violation %.2g (%v), want %.10g", e.name, name, got.Status, got.Objective, got.Violation, err, optimum)
		}
	}
}

func gaussianMatrix(d dice, rows, cols int) *kernel.Dense {
	x := &kernel.Dense{Rows: rows, Cols: cols, Data: make([]float64, rows*cols)}
	for i := range x.Data {
		x.Data[i] = d.NormFloat64()
	}
	return x
}

// The optimum is planted: the first row is a subgradient of the l1 norm at w, which proves it.
func TestDefaultsSolveBasisPursuit(t *testing.T) {
	const rows, cols = 20, 40
	a := gaussianMatrix(dice{rand.New(rand.NewPCG(1, 12))}, rows, cols)
	for j := range cols {
		a.Data[j] = math.Sin(float64(j)) / 2
	}
	copy(a.Data, []float64{1, -1, 1})
	for _, c := range []struct{ mu, size float64 }{{1, 1}, {1e4, 1}, {1e-4, 1}, {1, 1e-4}, {1, 1e4}} {
		w, b := make([]float64, cols), make([]float64, rows)
		copy(w, []float64{c.size, -2 * c.size, 3 * c.size})
		op := linop.Dense(rows, cols, a.Data)
		op.Apply(b, w, 1)
		wantOptimum(t, example{name: fmt.Sprint(c), x: a, penalties: []prox.Penalty{prox.L1(c.mu), prox.Equal(b).Of(op)}}, 6*c.mu*c.size)
	}
}

// The loss is 0 at positive weights that sum to 1, where the l1 norm is least too.
func TestDefaultsSolveASumAgainstAStrongPenalty(t *testing.T) {
	const rows, cols = 200, 8
	x, y := gaussianMatrix(dice{rand.New(rand.NewPCG(2, 12))}, rows, cols), make([]float64, rows)
	linop.Dense(rows, cols, x.Data).Apply(y, []float64{0.4, 0.3, 0.2, 0.1, 0, 0, 0, 0}, 1)
	sumsToOne := prox.Equal([]float64{1}).Of(linop.Dense(1, cols, slices.Repeat([]float64{1}, cols)))
	for _, mu := range []float64{10, 1000} {
		e := example{name: fmt.Sprint(mu), loss: loss.Squared(), x: x, data: Data{X: x, Y: y, Outputs: 1}, penalties: []prox.Penalty{prox.L1(mu), sumsToOne}}
		wantOptimum(t, e, mu)
	}
}

// plantedPoisson has counts that equal their means at some weights, so that the loss is least there.
// Its constraint, if it has one, holds there too.
func plantedPoisson(level float64, units []float64, constrained bool) (e example, optimum float64) {
	const rows = 200
	x, y := gaussianMatrix(dice{rand.New(rand.NewPCG(3, 12))}, rows, len(units)), make([]float64, rows)
	for i := range rows {
		z := math.Log(level)
		for j, unit := range units {
			z += x.Data[i*len(units)+j] / 4
			x.Data[i*len(units)+j] *= unit
		}
		y[i] = math.Exp(z)
		optimum += y[i] * (1 - z) / rows
	}
	e = example{name: fmt.Sprint(level, units, constrained), loss: loss.Poisson(), x: x, data: Data{X: x, Y: y, Outputs: 1, Intercept: true}}
	if constrained {
		e.penalties = []prox.Penalty{prox.Equal([]float64{float64(len(units)) / 4}).Of(linop.Dense(1, len(units), units))}
	}
	return e, optimum
}

func TestDefaultsSolvePoissonInAnyUnits(t *testing.T) {
	for _, level := range []float64{0.05, 10, 3000, 1e6} {
		for _, units := range [][]float64{{1, 1, 1, 1}, {100, 100, 100, 100}, {0.01, 1, 30, 1000}} {
			e, optimum := plantedPoisson(level, units, false)
			wantOptimum(t, e, optimum)
		}
		e, optimum := plantedPoisson(level, []float64{1, 2, 3, 4}, true)
		wantOptimum(t, e, optimum)
	}
}

// A step too long for large counts throws the loss from far below its start to far above. A constraint
// that is not yet met is no excuse for that.
func TestAConstraintDoesNotExcuseAWildStep(t *testing.T) {
	e, optimum := plantedPoisson(1e6, []float64{1, 2, 3, 4}, true)
	for _, seed := range []uint64{2, 23, 70} {
		got := solve(t, e, Options{Name: "opt-admm", MaxPasses: 1000, Threads: 1, Seed: seed})
		if math.Abs(got.Objective/optimum-1) > accuracies["opt-admm"] {
			t.Errorf("seed %d ends at %g, want %g", seed, got.Objective, optimum)
		}
	}
}

func TestGivenParametersAreNeverRevised(t *testing.T) {
	e, _ := plantedPoisson(10, []float64{1, 2, 3, 4}, true)
	for name := range accuracies {
		_, saved := solveSaving(t, e, Options{Name: name, MaxPasses: 2000, Beta: 0.5, Lipschitz: 2000})
		if len(saved) < 20 {
			t.Fatalf("%s ran %d epochs", name, len(saved))
		}
		last := saved[len(saved)-1].Arrays
		if lipschitz, beta := last[name+".scalars"][0], last[name+".beta"][0]; lipschitz != 2000 || beta != 0.5 {
			t.Errorf("%s ends with L2 %v and beta %v", name, lipschitz, beta)
		}
	}
}

func TestRevisedParametersResumeOnTheSameBits(t *testing.T) {
	e, _ := plantedPoisson(3000, []float64{1, 2, 3, 4}, true)
	for name := range accuracies {
		options := Options{Name: name, MaxPasses: 400}
		whole, saved := solveSaving(t, e, options)
		for _, from := range []*Checkpoint{saved[1], saved[2], saved[len(saved)/2]} {
			if got := resume(t, e, options, from); got.Restarted || !sameBits(got.Point, whole.Point) || got.Passes != whole.Passes {
				t.Errorf("%s ends at %v after %v passes, not at %v after %v", name, got.Objective, got.Passes, whole.Objective, whole.Passes)
			}
		}
	}
}
