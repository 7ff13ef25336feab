package kernel

import (
	"math"
	"slices"
	"testing"
)

func positiveDefinite(g *guarded, n int) []float64 {
	a := g.vector(n * n)
	for i := range n {
		a[i*n+i] += 2 + 2*math.Sqrt(float64(n))
	}
	Mirror(a, n)
	return a
}

func TestCholeskySolves(t *testing.T) {
	three := NewTeam(3)
	defer three.Close()
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, n := range []int{0, 1, 2, 9, 13, 25, 50, 97, 333} {
			for _, team := range []*Team{nil, three} {
				a := positiveDefinite(g, n)
				u := g.clone(a)
				for i := range n {
					copy(u[i*n:], slices.Repeat([]float64{math.NaN()}, i))
				}
				again := slices.Clone(u)
				if !Cholesky(u, n, team) || !Cholesky(again, n, team) {
					t.Fatalf("side %d was refused", n)
				}
				near(t, again, u, 0, "repeat", n)
				for _, width := range []int{1, 2, 37} {
					x, b := g.vector(n*width), g.vector(n*width)
					naive(false, false, n, width, n, 1, a, n, x, width, 0, b, width)
					CholeskySolve(u, n, b, width)
					near(t, b, x, 1e-12, n, width)
				}
			}
		}
	})
}

func TestCholeskyRefusesWhatIsNotPositiveDefinite(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, bad := range []float64{0, -1, math.NaN(), math.Inf(1)} {
			for _, i := range []int{0, 30, 59} {
				a := positiveDefinite(g, 60)
				if a[i*60+i] = bad; Cholesky(a, 60, nil) {
					t.Fatalf("accepted %v at %d", bad, i)
				}
			}
		}
	})
}

func TestCholesky32SolvesAsTheFactorDoes(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, n := range []int{1, 7, 8, 9, 37} {
			a := make([]float64, n*n)
			Gram(a, n, g.vector(4*n*n), 4*n)
			if !Cholesky(a, n, nil) {
				t.Fatal("no factor at", n)
			}
			want := g.vector(n)
			got := g.clone(want)
			NewCholesky32(a, n).Solve(got)
			CholeskySolve(a, n, want, 1)
			near(t, got, want, 1e-5*MaxAbs(want), n)
		}
		if NewCholesky32([]float64{1e40}, 1) != nil {
			t.Fatal("a factor out of range was rounded")
		}
	})
}
