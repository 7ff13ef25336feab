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
	const rows, cols = 130, 120
	for name, c := range map[string]struct {
		sigma    func(k, step int) float64
		t        float64
		searched bool // the last step must do without all the eigenvectors
	}{
		"low rank":       {func(k, _ int) float64 { return []float64{9, 5, 4, 0.002}[min(k, 3)] }, 1, true},
		"rank 0":         {func(k, _ int) float64 { return 1 / float64(k+2) }, 1, true},
		"rank jumps":     {func(k, step int) float64 { return []float64{3, 0.01 + float64(step/2)}[min(k/2, 1)] }, 0.9, false},
		"one new value":  {func(k, step int) float64 { return 0.5 + float64(k/(cols-1)*(step/2)) }, 0.9, false},
		"full rank":      {func(k, _ int) float64 { return 2 - float64(k)/cols }, 0.5, false},
		"tiny threshold": {func(k, _ int) float64 { return math.Pow(0.85, float64(k)) }, 1e-5, false},
		"huge":           {func(k, _ int) float64 { return 1e25 / float64(k+1) }, 1e24, false},
	} {
		w, next := &Thresholder{Team: team, Rough: true}, drifting(rows, cols, c.sigma)
		for step := range 3 {
			v, lowered := next(step)
			got := slices.Clone(v.RawMatrix().Data)
			if step == 2 && c.searched {
				d, s := gathered(got, cols), w.subspace
				if d.gram(); !s.find(d, c.t, Tolerance/2*kernel.Norm(got)) {
					t.Errorf("%s: the last subspace was of no use", name)
				}
			}
			w.Threshold(got, got, cols, c.t)
			if kernel.Axpy(-1, lowered(c.t), got); !(kernel.Norm(got) <= Tolerance*mat.Norm(v, 2)) {
				t.Errorf("%s, step %d: off by %g of the norm", name, step, kernel.Norm(got)/mat.Norm(v, 2))
			}
		}
	}
}
