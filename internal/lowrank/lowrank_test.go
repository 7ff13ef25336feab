package lowrank_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/lowrank"
)

func gaussian(random *rand.Rand, rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
	return m
}

// family builds matrices that share their singular vectors. Row 1 and column 0 of each are zero.
type family struct{ u, v *mat.Dense }

func newFamily(random *rand.Rand, rows, cols int) family {
	var svd mat.SVD
	m, f := gaussian(random, rows, cols), family{new(mat.Dense), new(mat.Dense)}
	m.SetRow(1, make([]float64, cols))
	m.SetCol(0, make([]float64, rows))
	svd.Factorize(m, mat.SVDThin)
	svd.UTo(f.u)
	svd.VTo(f.v)
	f.u.SetRow(1, make([]float64, min(rows, cols)))
	f.v.SetRow(0, make([]float64, min(rows, cols)))
	return f
}

func (f family) with(sigma []float64, change func(sigma float64) float64) []float64 {
	_, n := f.u.Dims()
	diagonal := make([]float64, n)
	for k, s := range sigma {
		diagonal[k] = change(s)
	}
	var m mat.Dense
	m.Product(f.u, mat.NewDiagDense(n, diagonal), f.v.T())
	return m.RawMatrix().Data
}

func TestAgainstKnownSpectra(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{40, 10}, {10, 40}, {13, 13}, {300, 60}, {1100, 10}, {10, 600}} {
		for _, sigma := range [][]float64{{5}, {3, 3, 3}, {9, 8, 7, 6, 5, 4, 3, 2}, {1, 1e-2, 1e-4, 1e-6, 1e-8, 1e-9, 1e-11}, {1e200, 1e195}, {1e-200, 1e-209}} {
			f, cols := newFamily(random, shape[0], shape[1]), shape[1]
			x := f.with(sigma, func(s float64) float64 { return s })
			if got := lowrank.Nuclear(x, cols); !(math.Abs(got-floats.Sum(sigma)) <= 1e-13*sigma[0]) {
				t.Errorf("%v %v: nuclear norm off by %v", shape, sigma, got-floats.Sum(sigma))
			}
			if top, rank := lowrank.Spectral(x, cols), lowrank.Rank(x, cols); !(math.Abs(top/sigma[0]-1) < 1e-14) || rank != len(sigma) {
				t.Errorf("%v %v: greatest %v, rank %d", shape, sigma, top, rank)
			}
			for rank, level := range sigma {
				got := slices.Clone(x)
				lowrank.Threshold(got, got, cols, 0.7*level)
				compare(t, got, f.with(sigma, func(s float64) float64 { return max(s-0.7*level, 0) }), cols, sigma[0])
				if rank > 0 && sigma[rank-1] == level {
					continue
				}
				copy(got, x)
				lowrank.Truncate(got, cols, rank)
				compare(t, got, f.with(sigma[:rank], func(s float64) float64 { return s }), cols, sigma[0])
			}
		}
	}
}

func compare(t *testing.T, got, want []float64, cols int, scale float64) {
	t.Helper()
	for i := range got {
		if zero := i/cols == 1 || i%cols == 0; !(math.Abs(got[i]-want[i]) <= 2e-12*scale) || zero && math.Float64bits(got[i]) != 0 {
			t.Fatalf("entry %d of %d columns is %v, want %v", i, cols, got[i], want[i])
		}
	}
}

func TestDegenerateMatrices(t *testing.T) {
	for _, x := range [][]float64{nil, {0, 0, 0, 0}} {
		if lowrank.Threshold(x, x, 2, 1); lowrank.Nuclear(x, 2) != 0 || lowrank.Rank(x, 2) != 0 {
			t.Errorf("%v is not of rank 0", x)
		}
	}
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		x := []float64{1, 2, 0, bad, 5, 6}
		norm := lowrank.Nuclear(x, 2)
		if lowrank.Threshold(x, x, 2, 1); !math.IsNaN(norm) || !floats.HasNaN(x) {
			t.Errorf("%v is hidden: %v, %v", bad, norm, x)
		}
	}
}

// BenchmarkThreshold keeps about half of the singular values, at the shapes of MNIST, sector and ImageNet.
func BenchmarkThreshold(b *testing.B) {
	for _, shape := range [][2]int{{784, 10}, {55197, 105}, {256, 256}, {4096, 1000}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			v := gaussian(rand.New(rand.NewPCG(1, 1)), shape[0], shape[1]).RawMatrix().Data
			dst := slices.Clone(v)
			lowrank.Threshold(dst, v, shape[1], 1) // fills the pools
			b.ReportAllocs()
			for b.Loop() {
				lowrank.Threshold(dst, v, shape[1], math.Sqrt(float64(shape[0])))
			}
		})
	}
}

func TestFullMatrixInPlace(t *testing.T) {
	m := gaussian(rand.New(rand.NewPCG(2, 2)), 1100, 9)
	var svd mat.SVD
	f := family{new(mat.Dense), new(mat.Dense)}
	svd.Factorize(m, mat.SVDThin)
	svd.UTo(f.u)
	svd.VTo(f.v)
	for _, level := range svd.Values(nil) {
		x := slices.Clone(m.RawMatrix().Data)
		lowrank.Threshold(x, x, 9, level)
		if !floats.EqualApprox(x, f.with(svd.Values(nil), func(s float64) float64 { return max(s-level, 0) }), 1e-12) {
			t.Errorf("the threshold %v differs from the SVD's", level)
		}
	}
}
