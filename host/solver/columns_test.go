package solver

import (
	"math"
	"testing"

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
