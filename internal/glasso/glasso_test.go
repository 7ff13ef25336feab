package glasso

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/kernel"
)

// shared reads a file of the public data sets, unpacking a .gz.
func shared(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.Open(filepath.Join("../../../shared/data", name))
	if err != nil {
		t.Skipf("the shared data are absent: %v", err)
	}
	defer file.Close()
	var reader io.Reader = file
	if filepath.Ext(name) == ".gz" {
		if reader, err = gzip.NewReader(file); err != nil {
			t.Fatal(err)
		}
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// correlate centres x in place. A constant column gives NaN.
func correlate(x []float64, n int) []float64 {
	mean, s := make([]float64, n), make([]float64, n*n)
	for row := range slices.Chunk(x, n) {
		kernel.Axpy(1, row, mean)
	}
	for row := range slices.Chunk(x, n) {
		for j := range row {
			row[j] -= mean[j] / float64(len(x)/n)
		}
	}
	kernel.Gram(s, n, x, len(x)/n)
	kernel.Mirror(s, n)
	for j := range n {
		mean[j] = math.Sqrt(s[j*n+j])
	}
	for k := range s {
		s[k] /= mean[k/n] * mean[k%n]
	}
	return s
}

func TestA9aMatchesTheReference(t *testing.T) {
	var x []float64
	for line := range strings.Lines(string(shared(t, "a9a.gz"))) {
		row := make([]float64, 123)
		for _, field := range strings.Fields(line)[1:] {
			j, _ := strconv.Atoi(strings.TrimSuffix(field, ":1"))
			row[j-1] = 1
		}
		x = append(x, row...)
	}
	edges, err := Edges(t.Context(), correlate(x, 123), 123, 0.1)
	var got strings.Builder
	for _, e := range edges {
		fmt.Fprintln(&got, e[0]+1, e[1]+1)
	}
	if err != nil || got.String() != string(shared(t, "a9a.edges")) {
		t.Errorf("error %v, with %d edges that are not the reference's 291", err, len(edges))
	}
}

// awkward is a correlation matrix with fewer rows than columns, and constant, equal and collinear ones.
func awkward(random *rand.Rand, n int) []float64 {
	x := make([]float64, n*(n-5))
	for row := range slices.Chunk(x, n) {
		for j := 1; j < n; j++ {
			row[j] = 0.7*row[j-1] + random.NormFloat64()
		}
		row[2], row[5] = -row[1], row[3]+row[4]
	}
	return correlate(x, n)
}

func TestOptimalityOnSingularMatrices(t *testing.T) {
	const n = 25
	random := rand.New(rand.NewPCG(1, 1))
	for _, alpha := range []float64{0.5, 0.1, 0.01} {
		s := awkward(random, n)
		groups := components(s, n, alpha)
		if len(groups) == 0 || groups[0][0] == 0 {
			t.Fatalf("alpha %v: groups %v, though only column 0 is constant", alpha, groups)
		}
		m := len(groups[0])
		b := newBlock(restrict(s, n, groups[0]), m, alpha)
		var theta mat.Dense
		if b.solve(t.Context()) != nil || theta.Inverse(mat.NewDense(m, m, b.w)) != nil {
			t.Fatalf("alpha %v: no solution", alpha)
		}
		for k := range m * m {
			i, j, slack := k/m, k%m, (b.w[k]-b.s[k])/alpha
			size := theta.At(i, j) / math.Sqrt(theta.At(i, i)*theta.At(j, j))
			edge := slices.Contains(b.columns[j].index, int32(i))
			if i != j && (math.Abs(slack) > 1.001 || edge && math.Abs(slack-math.Copysign(1, size)) > 1e-3 || !edge && math.Abs(size) > 1e-4) {
				t.Fatalf("alpha %v: at %d, %d the edge is %v, the slack %v and Θ %v", alpha, i, j, edge, slack, size)
			}
		}
	}
}

func BenchmarkMNIST(b *testing.B) {
	pixels := shared(b, "mnist/train-images-idx3-ubyte.gz")[16:]
	x := make([]float64, len(pixels))
	for i, v := range pixels {
		x[i] = float64(v)
	}
	s := correlate(x, 784)
	for _, alpha := range []float64{0.5, 0.1, 0.02} {
		b.Run(fmt.Sprint(alpha), func(b *testing.B) { benchmarkEdges(b, s, 784, alpha) })
	}
}

// BenchmarkFactors has columns that all correlate, through a few common causes.
func BenchmarkFactors(b *testing.B) {
	const rows = 1000
	for _, size := range []struct{ n, factors int }{{1000, 1}, {3000, 10}} {
		b.Run(fmt.Sprintf("%d columns of %d", size.n, size.factors), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			draw := func(count int, mean float64) []float64 {
				values := make([]float64, count)
				for i := range values {
					values[i] = mean + random.NormFloat64()
				}
				return values
			}
			x, causes, loadings := draw(rows*size.n, 0), draw(rows*size.factors, 0), draw(size.factors*size.n, 3/float64(size.factors))
			kernel.Gemm(false, false, rows, size.n, size.factors, 1.0/3, causes, size.factors, loadings, size.n, 1, x, size.n)
			benchmarkEdges(b, correlate(x, size.n), size.n, 0.1)
		})
	}
}

func benchmarkEdges(b *testing.B, s []float64, n int, alpha float64) {
	for b.Loop() {
		edges, err := Edges(b.Context(), s, n, alpha)
		if err != nil {
			b.Fatal("no convergence")
		}
		b.ReportMetric(float64(len(edges)), "edges")
	}
}
