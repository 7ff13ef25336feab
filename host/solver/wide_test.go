package solver

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// quantizedExample is just large enough for a quantized copy.
func quantizedExample(seed uint64, lossName string) example {
	e := correlatedExample(dice{rand.New(rand.NewPCG(seed, 31))}, lossName, 64, 1<<14, 1)
	e.data.X = e.x
	return e
}

// provenGradient finds the loss's gradient by a plain pass, at a result that must be proven and not trivial.
func provenGradient(t *testing.T, e example, got Result) []float64 {
	t.Helper()
	rows, all := e.x.Rows, kernel.RowNumbers(e.x.Rows)
	z, slopes, gradient, total := make([]float64, rows), make([]float64, rows), make([]float64, e.x.Cols), 0.0
	e.x.Margins(z, got.Point.Weights, 1, all)
	for i := range z {
		z[i] += got.Point.Intercept[0]
	}
	e.loss.Eval(nil, slopes, z, e.data.Y, 1)
	for i := range slopes {
		slopes[i], total = slopes[i]*e.rowWeight(i), total+e.rowWeight(i)
	}
	e.x.Accumulate(gradient, slopes, 1, all)
	if got.Status != Converged || !got.Bounded || got.Nonzeros < 5 {
		t.Fatalf("%s: %s with %d weights, proven: %v", e.name, got.Status, got.Nonzeros, got.Bounded)
	}
	kernel.Scale(gradient, 1/total, gradient)
	return gradient
}

// checkExcluded checks that no weight at 0 could lower the objective by more than the gap allows.
func checkExcluded(t *testing.T, e example, got Result) {
	t.Helper()
	for j, slope := range provenGradient(t, e, got) {
		term := e.penalties[0].Function.(prox.Separable).Entry(j, 1)
		if least, most := term.Slopes(0); got.Point.Weights[j] == 0 && max(-slope-most, least+slope) > 0.01*term.L1+1e-5 {
			t.Fatalf("%s: weight %d is 0 with slope %g, and threshold %g", e.name, j, slope, term.L1)
		}
	}
}

func TestEstimatedGradientsMissNoWeight(t *testing.T) {
	for seed := range uint64(8) {
		e := quantizedExample(seed, []string{"squared", "logistic"}[seed%2])
		mu, factors := 0.05, make([]float64, e.x.Cols)
		if seed%2 == 0 {
			mu *= kernel.Norm(e.data.Y) / 8
		}
		for j := range factors {
			factors[j] = min(float64(j), 1+float64(j%3)/8) // the first is free
		}
		e.penalties = []prox.Penalty{[]prox.Penalty{
			prox.L1(mu), prox.ElasticNet(mu, 0.1), prox.WeightedL1(mu, factors), prox.L1(mu),
		}[seed/2]}
		if seed >= 6 {
			e.blankHalfTheCopy()
		}
		options := Options{Tol: 1e-6, Threads: 1 + int(seed%2)}
		got, saved := solveSaving(t, e, options)
		checkExcluded(t, e, got)
		if again := resume(t, e, options, saved[int(seed)%len(saved)]); again.Restarted || !sameBits(again.Point, got.Point) || again.Passes != got.Passes {
			t.Errorf("%s: a resumed solve ends at %v, not %v", e.name, again.Objective, got.Objective)
		}
	}
}

func TestEstimatedGradientsMissNoGroup(t *testing.T) {
	const size = 4
	for seed := range uint64(4) {
		e := quantizedExample(seed, []string{"squared", "logistic"}[seed%2])
		mu := 0.05
		if seed%2 == 0 {
			mu *= kernel.Norm(e.data.Y) / 8
		}
		groups := make([][]int, e.x.Cols/size)
		for j := range e.x.Cols {
			groups[j/size] = append(groups[j/size], j)
		}
		e.penalties = []prox.Penalty{prox.GroupLasso(mu, e.x.Cols, groups)}
		if seed >= 2 {
			e.blankHalfTheCopy()
		}
		options := Options{Tol: 1e-6, Threads: 1 + int(seed%2)}
		got, saved := solveSaving(t, e, options)
		gradient, probe := provenGradient(t, e, got), make([]float64, e.x.Cols)
		probe[0] = 1
		threshold := e.penalties[0].Value(probe, 1)
		for part := range slices.Chunk(gradient, size) {
			if length := kernel.Norm(part); length > 1.01*threshold {
				t.Fatalf("%s: a group's gradient has length %g, over its threshold %g", e.name, length, threshold)
			}
		}
		for _, from := range saved[:min(len(saved), 3)] {
			if again := resume(t, e, options, from); again.Restarted || !sameBits(again.Point, got.Point) || again.Passes != got.Passes {
				t.Errorf("%s: a resumed solve ends at %v, not %v", e.name, again.Objective, got.Objective)
			}
		}
	}
}

func TestAPathOfEstimatesMissesNoWeight(t *testing.T) {
	e := quantizedExample(8, "squared")
	s := New(e.data, Options{Tol: 1e-6, Threads: 1})
	defer s.Close()
	var start *Point
	for k := range 16 {
		mu := kernel.Norm(e.data.Y) / 8 * 0.15 * math.Pow(0.9, float64(k))
		e.penalties = []prox.Penalty{prox.L1(mu)}
		if k >= 8 {
			e.penalties = []prox.Penalty{prox.BoundedElasticNet(mu, 0, nil, []float64{0}, nil)}
		}
		got, err := s.Solve(context.Background(), e.problem(), start)
		if err != nil {
			t.Fatal(err)
		}
		checkExcluded(t, e, got)
		start = &got.Point
	}
}

func TestManyTasksShareTheirColumns(t *testing.T) {
	for seed := range uint64(6) {
		outputs := 5 + 2*int(seed)
		e := correlatedExample(dice{rand.New(rand.NewPCG(seed, 32))}, "squared", 30, 300, outputs)
		size := kernel.Norm(e.data.Y) / math.Sqrt(30)
		if e.penalties = []prox.Penalty{prox.L21(0.05 * size)}; seed%2 == 1 {
			e.penalties = append(e.penalties, prox.SquaredL2(0.1))
		}
		e.name = fmt.Sprint(seed, ": ", e.name)
		checkByTextbook(t, e, solve(t, e, Options{Tol: 1e-8, Threads: 1 + int(seed%2)}), 1e-8)
	}
}

// blankHalfTheCopy has an absent row stretch the range of every other column, whose quantized copy is then blank.
func (e *example) blankHalfTheCopy() {
	e.data.Weights = slices.Repeat([]float64{1}, e.x.Rows)
	e.data.Weights[0] = 0
	for j := 0; j < e.x.Cols; j += 2 {
		e.x.Data[j] = 1e5
	}
}
