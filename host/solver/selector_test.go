package solver

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// selectedExample has wide sparse rows under a penalty that chooses the working set.
func selectedExample(seed uint64) example {
	const rows, features, groupSize = 120, 600, 4
	lossName := []string{"logistic", "squared", "huber"}[seed%3]
	if seed%4 == 1 {
		lossName = "softmax"
	}
	e := shapedExample(seed, lossName, rows, features, 40)
	mu, all, falling := 1.0/rows, make([]int, features), make([]float64, features)
	for j := range all {
		all[j], falling[j] = j*7%features, 2-float64(j)/features
	}
	groups := slices.Collect(slices.Chunk(all[seed%3:], groupSize)) // a few weights may be in none
	e.penalties = []prox.Penalty{[]prox.Penalty{
		prox.GroupLasso(mu, features, groups), prox.L21(mu), prox.SortedL1(mu/2, falling), prox.L1Ball(8),
	}[seed%4]}
	if seed%5 == 4 {
		e.penalties = append(e.penalties, prox.SquaredL2(mu))
	}
	e.name = fmt.Sprintf("seed %d: %s under %s", seed, lossName, e.penalties[0].Spec().Name)
	return e
}

// The same penalty on minus the weights is no selector, and takes every entry into its models.
func TestSelectorsAgreeWithAllEntries(t *testing.T) {
	const tol = 1e-6
	seeds := []uint64{139} // its ridge moves the ball's threshold
	for seed := range uint64(*examples / 40) {
		seeds = append(seeds, *firstSeed+seed)
	}
	for _, seed := range seeds {
		e := selectedExample(seed)
		got := solve(t, e, Options{Tol: tol})
		if !strings.Contains(got.Detail, "working set") || got.Nonzeros > len(got.Point.Weights)/2 {
			t.Errorf("%s: %d nonzeros by %s", e.name, got.Nonzeros, got.Detail)
		}
		mirrored := e
		mirrored.penalties = slices.Clone(e.penalties)
		mirrored.penalties[0] = e.penalties[0].Of(linop.Scaled(-1, linop.Identity(e.x.Cols)))
		want := solve(t, mirrored, Options{Tol: tol / 10})
		agree(t, e.name, got, want, 2*tol) // the other may violate a constraint by its tolerance
		if mine := e.objective(got.Point); math.Abs(mine-got.Objective) > 1e-10*mine {
			t.Errorf("%s: reported %.12g for an objective of %.12g", e.name, got.Objective, mine)
		}
	}
}
