package kernel

import (
	"math"
	"slices"
	"testing"
)

// spectra are upper triangles that strain deflation, scaling and the root finder.
var spectra = map[string]func(g *guarded, n, i, j int) float64{
	"random":    func(g *guarded, _, _, _ int) float64 { return g.NormFloat64() },
	"zero":      func(*guarded, int, int, int) float64 { return 0 },
	"ones":      func(*guarded, int, int, int) float64 { return 1 },
	"huge":      func(g *guarded, _, _, _ int) float64 { return 1e300 * g.NormFloat64() },
	"tiny":      func(g *guarded, _, _, _ int) float64 { return 1e-300 * g.NormFloat64() },
	"hilbert":   func(_ *guarded, _, i, j int) float64 { return 1 / float64(i+j+1) },
	"graded":    func(g *guarded, _, i, j int) float64 { return g.NormFloat64() * math.Pow(0.3, float64(i+j)) },
	"rising":    func(g *guarded, n, i, j int) float64 { return g.NormFloat64() * math.Pow(0.8, float64(2*n-i-j)) },
	"clustered": func(g *guarded, _, i, j int) float64 { return band(i, j, float64(i%3), 0) + 1e-13*g.NormFloat64() },
	"diagonal":  func(_ *guarded, _, i, j int) float64 { return band(i, j, float64(i%5), 0) },
	"laplacian": func(_ *guarded, _, i, j int) float64 { return band(i, j, 2, -1) },
	"wilkinson": func(_ *guarded, n, i, j int) float64 { return band(i, j, math.Abs(float64(i-n/2)), 1) },
	"glued": func(_ *guarded, _, i, j int) float64 {
		return band(i, j, math.Abs(float64(i%21-10)), min(float64(j%21), 1)+1e-8)
	},
}

func band(i, j int, diagonal, beside float64) float64 {
	return [...]float64{diagonal, beside, 0}[min(j-i, 2)]
}

func TestSymEig(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for name, entry := range spectra {
			for _, n := range []int{0, 1, 2, 3, 10, 32, 33, 70, 141} {
				checkEigen(t, g, name, n, entry)
			}
		}
		if active == detect() && !testing.Short() {
			checkEigen(t, g, "random", 530, spectra["random"])
		}
	})
}

func checkEigen(t *testing.T, g *guarded, name string, n int, entry func(*guarded, int, int, int) float64) {
	vectors, values := g.vector(n*n), g.vector(n)
	for i := range n {
		for j := i; j < n; j++ {
			vectors[i*n+j] = entry(g, n, i, j)
		}
	}
	a := slices.Clone(vectors)
	Mirror(a, n)
	if !SymEig(values, vectors, n) || !slices.IsSorted(values) {
		t.Fatalf("%s, side %d: failed or unsorted", name, n)
	}
	got, scaled, identity := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
	for i, value := range values {
		scaleGo(scaled[i*n:][:n], value, vectors[i*n:])
		identity[i*n+i] = 1
	}
	Gemm(false, false, n, n, n, 1, vectors, n, a, n, 0, got, n)
	near(t, got, scaled, 2e-14*MaxAbs(values), name, n, "residual")
	Gemm(false, true, n, n, n, 1, vectors, n, vectors, n, 0, got, n)
	near(t, got, identity, 2e-14, name, n, "orthogonality")
}

func TestSymEigRefusesWhatIsNotFinite(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		if SymEig(make([]float64, 2), []float64{1, bad, 0, 1}, 2) {
			t.Errorf("accepted %v", bad)
		}
	}
}

func TestSymEigSharedAndValues(t *testing.T) {
	const n = sharedSide + 45
	g, team := newGuarded(), NewTeam(3)
	defer team.Close()
	a, values, alone := g.vector(n*n), make([]float64, n), make([]float64, n)
	Mirror(a, n)
	vectors, images := g.clone(a), make([]float64, n*n)
	if !SymEigShared(team, values, vectors, n) || !SymEigValues(team, alone, g.clone(a), n) {
		t.Fatal("it failed")
	}
	near(t, alone, values, 1e-11, "values")
	Gemm(false, false, n, n, n, 1, vectors, n, a, n, 0, images, n)
	for i, value := range values {
		vector := vectors[i*n:][:n]
		Axpy(-value, vector, images[i*n:])
		near(t, []float64{Norm(vector), Norm(images[i*n:][:n])}, []float64{1, 0}, 1e-11, "vector", i)
	}
	g.check(t)
}
