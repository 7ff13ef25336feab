package lowrank

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/kernel"
)

// drifting returns matrices with about the given singular values, whose vectors turn a little from one to the next.
func drifting(rows, cols int, sigma func(k, step int) float64) func(step int) (v *mat.Dense, lowered func(t float64) []float64) {
	random := rand.New(rand.NewPCG(3, 4))
	base := mat.NewDense(rows, cols, nil)
	return func(step int) (*mat.Dense, func(float64) []float64) {
		base.Apply(func(_, _ int, x float64) float64 { return 100*x + random.NormFloat64()*max(math.Abs(x), 1) }, base)
		var svd mat.SVD
		var u, v mat.Dense
		svd.Factorize(base, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		build := func(t float64) *mat.Dense {
			var scaled, product mat.Dense
			scaled.Apply(func(_, k int, x float64) float64 { return x * max(sigma(k, step)-t, 0) }, &u)
			product.Mul(&scaled, v.T())
			return &product
		}
		return build(0), func(t float64) []float64 { return build(t).RawMatrix().Data }
	}
}

func TestThresholderKeepsItsTolerance(t *testing.T) {
	team := kernel.NewTeam(3)
	defer team.Close()
	for name, c := range map[string]struct {
		rows, cols int
		sigma      func(k, step int) float64
		t          float64
		updated    bool // the rougher run must do without new eigenvectors at least once
	}{
		"low rank":       {130, 120, func(k, _ int) float64 { return []float64{9, 5, 4, 0.5}[min(k, 3)] }, 1, true},
		"rank 0":         {130, 120, func(k, _ int) float64 { return 1 / float64(k+2) }, 1, false},
		"rank jumps":     {130, 120, func(k, step int) float64 { return []float64{3, 0.01 + float64(step/2)}[min(k/2, 1)] }, 0.9, false},
		"one new value":  {130, 120, func(k, step int) float64 { return 0.5 + float64(k/119*(step/2)) }, 0.9, false},
		"full rank":      {1100, 128, func(k, step int) float64 { return float64(step+5) * (2 - float64(k)/120) }, 0.5, true},
		"rank grows":     {100, 150, func(k, step int) float64 { return float64(step+5) * (2 - float64(k)/100) }, 9, true},
		"tiny threshold": {130, 120, func(k, _ int) float64 { return math.Pow(0.85, float64(k)) }, 1e-5, false},
		"huge":           {130, 120, func(k, _ int) float64 { return 1e25 / float64(k+1) }, 1e24, false},
	} {
		next, runs := drifting(c.rows, c.cols, c.sigma), []*Thresholder{{Team: team, Tolerance: 1e-2}, {Tolerance: 1e-5}}
		updated := false
		for step := range 4 {
			v, lowered := next(step)
			want, removed := lowered(c.t), slices.Clone(v.RawMatrix().Data)
			kernel.Axpy(-1, want, removed)
			for _, w := range runs {
				got := slices.Clone(v.RawMatrix().Data)
				w.KeepRank = step == 3
				if w.Threshold(got, got, c.cols, c.t); w.KeepRank && Rank(got, c.cols) != Rank(want, c.cols) {
					t.Errorf("%s: the rank is %d, not %d", name, Rank(got, c.cols), Rank(want, c.cols))
				}
				if kernel.Axpy(-1, want, got); !(kernel.Norm(got) <= w.Tolerance*kernel.Norm(removed)) {
					t.Errorf("%s, step %d: off by %g, where %g is allowed", name, step, kernel.Norm(got)/kernel.Norm(removed), w.Tolerance)
				}
			}
			updated = updated || runs[0].basis.updates > 0
		}
		if c.updated && !updated {
			t.Errorf("%s: the last eigenvectors were of no use", name)
		}
	}
}

func TestValuesWithoutVectors(t *testing.T) {
	for _, rank := range []int{110, 60} {
		v, _ := drifting(200, 110, func(k, _ int) float64 { return float64(max(rank-k, 0)) })(0)
		x := v.RawMatrix().Data
		if got, want := Nuclear(x, 110), float64(rank*(rank+1)/2); math.Abs(got-want) > 1e-12*want || Rank(x, 110) != rank {
			t.Errorf("rank %d is found as %d, and the norm %v as %v", rank, Rank(x, 110), want, got)
		}
	}
}
