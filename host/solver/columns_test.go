package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// textExample has weighted rows, and a solution whose columns hold a small share of the entries.
func textExample(lossName string) example {
	e := shapedExample(1, lossName, 400, 1600, 300)
	for i := range e.x.Rows {
		e.data.Weights = append(e.data.Weights, float64(i%3))
	}
	e.penalties = []prox.Penalty{prox.L1(2e-3)}
	return e
}

// Data on disk is never copied, so it gives the same optima by whole passes.
func TestAPathOnColumnsAgreesWithWholePasses(t *testing.T) {
	const tol = 1e-4
	for i, lossName := range []string{"logistic", "squared", "softmax"} {
		e := textExample(lossName)
		s := New(e.data, Options{Name: auto, Tol: tol, Threads: 1 + i%2})
		defer s.Close()
		var start *Point
		narrow := false
		for _, mu := range []float64{2e-2, 1e-2, 5e-3, 2e-3} {
			e.penalties = []prox.Penalty{prox.L1(mu)}
			got, err := s.Solve(t.Context(), e.problem(), start)
			if err != nil {
				t.Fatal(err)
			}
			start, narrow = &got.Point, narrow || got.Passes != math.Floor(got.Passes)
			whole := e
			whole.data.OnDisk = true
			want := solve(t, whole, Options{Name: auto, Tol: 1e-9})
			agree(t, lossName, got, want, tol)
			if mine := e.objective(got.Point); !got.Bounded || mine*(1-got.Gap) > want.Objective*(1+1e-12) {
				t.Errorf("%s at %g: %.12g with gap %g (bounded %v), against %.12g", lossName, mu, mine, got.Gap, got.Bounded, want.Objective)
			}
		}
		if !narrow {
			t.Errorf("%s: no step was checked on the set's columns alone", lossName)
		}
	}
}

// randomTextExample draws a loss and separable penalties for wide sparse rows with repeated columns.
func randomTextExample(seed uint64) example {
	d := dice{rand.New(rand.NewPCG(seed, 10))}
	lossName := []string{"logistic", "squared", "squared-hinge", "huber", "logistic", "softmax", "poisson"}[seed%7]
	e := shapedExample(seed, lossName, 100+d.IntN(400), 1510, d.power(1.3, 2.5))
	for j := 1; j < e.x.Cols; j += 1 + d.IntN(40) {
		for row := range slices.Chunk(e.x.Data, e.x.Cols) {
			row[j] = row[j-1]
		}
	}
	e.data.X = linop.Dense(e.x.Rows, e.x.Cols, e.x.Data).Entries()
	for i := 0; i < e.x.Rows && seed%3 == 0; i++ {
		e.data.Weights = append(e.data.Weights, float64((i+1)%4))
	}
	mu := d.power(-1.5, 0.5) / float64(e.x.Rows)
	more := [][]prox.Penalty{nil, nil, {prox.SquaredL2(mu)}, {prox.NonNegative()}, {prox.Box(-1, 2)}}
	e.penalties = append(more[d.IntN(len(more))], prox.L1(mu))
	e.name = fmt.Sprintf("seed %d: %d rows of text, %s, %d penalties", seed, e.x.Rows, lossName, len(e.penalties))
	return e
}

func TestTextProblemsAgreeWithWholePasses(t *testing.T) {
	const tol = 1e-6
	for seed := range uint64(max(*examples/25, 1)) {
		e := randomTextExample(*firstSeed + seed)
		got := solve(t, e, Options{Tol: tol, Threads: 1 + int(seed%2)})
		t.Logf("%s: %.0f passes, %.1f ms, %d nonzeros", e.name, got.Passes, 1e3*got.Seconds, got.Nonzeros)
		whole := e
		whole.data.OnDisk = true
		want := solve(t, whole, Options{Tol: tol / 100})
		agree(t, e.name, got, want, tol)
		if mine := e.objective(got.Point); got.Bounded && mine-got.Gap*math.Abs(mine) > want.Objective+1e-12*math.Abs(mine) {
			t.Errorf("%s: %.12g with a proven gap of %g, against %.12g", e.name, mine, got.Gap, want.Objective)
		}
	}
}

func TestAPathOnManyRowsSkipsPasses(t *testing.T) {
	const tol = 1e-6
	for seed := range uint64(4) {
		e := tallExample(seed, "squared")
		for i := 0; i < e.x.Rows && seed == 2; i++ {
			e.data.Weights = append(e.data.Weights, float64(i%3))
		}
		if seed == 3 {
			e.data.Outputs, e.data.Y = 2, slices.Concat(e.data.Y, e.data.Y)
		}
		s := New(e.data, Options{Tol: tol, Threads: 1})
		defer s.Close()
		var got Result
		start := (*Point)(nil)
		for mu := 0.1; mu > 1e-4; mu *= 0.7 {
			e.penalties = []prox.Penalty{prox.L1(mu)}
			var err error
			if got, err = s.Solve(t.Context(), e.problem(), start); err != nil {
				t.Fatal(err)
			}
			start = &got.Point
			want := solve(t, e, Options{Tol: 1e-10})
			agree(t, e.name, got, want, tol)
			if mine := e.objective(got.Point); math.Abs(mine-got.Objective) > 1e-11*mine || !got.Bounded || mine*(1-got.Gap) > want.Objective*(1+1e-11) {
				t.Errorf("seed %d at %g: reported %.13g with gap %g for %.13g, against %.13g", seed, mu, got.Objective, got.Gap, mine, want.Objective)
			}
		}
		if got.Passes > 0 {
			t.Errorf("seed %d: the last solve made %g passes", seed, got.Passes)
		}
	}
}

// Data on disk takes Newton's steps, where that in memory starts with dual ascent.
func TestDualAscentSolvesAWideSparseRidge(t *testing.T) {
	const tol = 1e-6
	for seed, lossName := range []string{"logistic", "squared", "squared-hinge", "huber", "logistic", "logistic"} {
		e := shapedExample(uint64(seed), lossName, 300, 1600, 40)
		e.data.X = linop.Dense(e.x.Rows, e.x.Cols, e.x.Data).Entries()
		for i := 0; i < e.x.Rows && seed%2 == 1; i++ {
			e.data.Weights = append(e.data.Weights, float64(i%3))
		}
		if e.data.Intercept = seed != 2; seed > 3 {
			e = withOffsets(e, uint64(seed))
		}
		s := New(e.data, Options{Tol: tol, Threads: 1})
		defer s.Close()
		var start *Point
		for _, l2 := range []float64{1e-1, 1e-3, 1e-4} {
			e.penalties = []prox.Penalty{prox.SquaredL2(l2)}
			got, err := s.Solve(t.Context(), e.problem(), start)
			if err != nil {
				t.Fatal(err)
			}
			start = &got.Point
			whole := e
			whole.data.OnDisk = true
			want := solve(t, whole, Options{Tol: tol / 1000})
			agree(t, lossName, got, want, tol)
			if mine := e.objective(got.Point); !got.Bounded || mine*(1-got.Gap) > want.Objective*(1+1e-12) || got.Epoch > 2 {
				t.Errorf("%s at %g: %.12g with gap %g after %d epochs, against %.12g", lossName, l2, mine, got.Gap, got.Epoch, want.Objective)
			}
		}
	}
}

// A fine path starts each solve from a prediction, ends it on the model's slopes, and screens its gradients.
func TestAFinePathOnTextTakesFewSteps(t *testing.T) {
	const tol, points = 1e-6, 40
	for k, lossName := range []string{"logistic", "logistic", "squared-hinge", "poisson"} {
		e := textExample(lossName)
		if k == 1 {
			e.data.Weights, e.data.Intercept = nil, false
		}
		s := New(e.data, Options{Tol: tol, Threads: 1})
		defer s.Close()
		var start *Point
		steps := 0
		for point := range points {
			e.penalties = []prox.Penalty{prox.L1(2e-2 * math.Pow(0.95, float64(point)))}
			got, err := s.Solve(t.Context(), e.problem(), start)
			if err != nil {
				t.Fatal(err)
			}
			if start, steps = &got.Point, steps+got.Steps; point%20 == 19 {
				checkByTextbook(t, e, got, tol)
			}
		}
		if lossName == "logistic" && steps > 2*points {
			t.Errorf("%s: %d steps for %d points", lossName, steps, points)
		}
	}
}
