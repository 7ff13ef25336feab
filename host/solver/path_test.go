package solver

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/admmhost/admmhost/sdk/prox"
)

// followPath solves for falling strengths, checks every fifth result, and returns the passes made.
func followPath(t *testing.T, e example, threads, points int, penalties func(mu float64) []prox.Penalty, first, last float64) (passes float64) {
	t.Helper()
	const tol = 1e-6
	s := New(e.data, Options{Tol: tol, Threads: threads})
	defer s.Close()
	var start *Point
	for point := range points {
		e.penalties, s.Following = penalties(first*math.Pow(last/first, float64(point)/float64(points-1))), points-1-point
		got, err := s.Solve(t.Context(), e.problem(), start)
		if err != nil {
			t.Fatal(err)
		}
		if start, passes = &got.Point, passes+got.Passes; point%5 == 4 {
			checkByTextbook(t, e, got, tol)
		}
	}
	return passes
}

func onlyL1(mu float64) []prox.Penalty { return []prox.Penalty{prox.L1(mu)} }

func TestAPathOnWideRowsBoundsMostGradients(t *testing.T) {
	const points = 40
	for seed := range uint64(max(*examples/50, 1)) {
		d := dice{rand.New(rand.NewPCG(*firstSeed+seed, 22))}
		e := correlatedExample(d, []string{"squared", "logistic", "huber", "squared"}[seed%4], 40, 2000, 1)
		net := func(mu float64) []prox.Penalty { return []prox.Penalty{prox.ElasticNet(mu, mu*float64(seed%4/3))} }
		if passes := followPath(t, e, 1, points, net, 0.25, 0.015); passes > points/2 { // the whole gradient counts half a pass
			t.Errorf("%s: %d points took %g passes", e.name, points, passes)
		}
	}
}

func TestAPathOnTallRowsBoundsMostGradients(t *testing.T) {
	const points = 40
	e := correlatedExample(dice{rand.New(rand.NewPCG(1, 23))}, "logistic", 1500, 500, 1)
	if passes := followPath(t, e, 1, points, onlyL1, 0.2, 0.05); passes > points/5 {
		t.Errorf("%s: %d points took %g passes", e.name, points, passes)
	}
}

func TestALongPathOfLeastSquaresStartsWithTheGramMatrix(t *testing.T) {
	for _, rows := range []int{330, 1500} {
		e := correlatedExample(dice{rand.New(rand.NewPCG(2, 23))}, "squared", rows, 300, 1)
		if passes := followPath(t, e, 1, 30, onlyL1, 0.5, 0.01); passes > 4 {
			t.Errorf("%s: the path took %g passes", e.name, passes)
		}
	}
}

func TestPathsOnDenseRowsKeepTheirProofs(t *testing.T) {
	for seed := range uint64(max(*examples/25, 1)) {
		d := dice{rand.New(rand.NewPCG(*firstSeed+seed, 24))}
		features := int(d.power(1.5, 2.5))
		lossName, rows := []string{"squared", "logistic", "squared", "huber", "poisson"}[d.IntN(5)], int(float64(features)*d.power(-0.1, 0.9))
		e := correlatedExample(d, lossName, rows, features, 1)
		more := [][]prox.Penalty{nil, nil, {prox.SquaredL2(0.01)}, {prox.NonNegative()}, {prox.Box(-0.2, 0.5)}}[d.IntN(5)]
		penalties := func(mu float64) []prox.Penalty { return append(onlyL1(mu), more...) }
		followPath(t, e, 1+d.IntN(2), 5+5*d.IntN(6), penalties, 0.4, d.power(-2.3, -1))
	}
}
