package backfit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Complete factors each have one eigenvalue of 0 among the indicators' correlations. The bound is for the next.
func TestConvexityIsJustBelowTheLeastEigenvalue(t *testing.T) {
	const rows, factors, levels, width = 600, 4, 12, 4*12 + 1
	for seed, repeats := range []float64{0, 0.3, 0.6, 1} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		x, dense, curvature := kernel.NewCSR(width, 0), mat.NewDense(rows, width, nil), make([]float64, rows)
		for i := range rows {
			level := 0
			for f := range factors {
				if f == 0 || random.Float64() >= repeats {
					level = random.IntN(levels)
				}
				dense.Set(i, f*levels+level, 1)
			}
			dense.Set(i, width-1, float64(level)/5+random.NormFloat64())
			for j, entry := range dense.RawRowView(i) {
				x.Put(j, entry)
			}
			x.EndRow()
			curvature[i] = 1 + 3*random.Float64()
		}
		table := readTable(matrix.New(matrix.Data{X: x, Y: make([]float64, rows), Outputs: 1, Intercept: true}, nil))
		if len(table.factors) != factors || !slices.Equal(table.others, []int32{width - 1}) {
			t.Fatalf("found %d factors, and the other columns %v", len(table.factors), table.others)
		}
		d := newDescent(table)
		d.setCurvature(curvature)
		got, _ := d.measureConvexity(1)

		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, dense, curvature)
		total, units := kernel.Sum(curvature), make([]float64, width)
		for j := range width - 1 {
			units[j] = math.Sqrt((total - 1) / mat.Dot(dense.ColView(j), mat.NewVecDense(rows, curvature)))
		}
		units[width-1] = 1 / math.Sqrt(covariance.At(width-1, width-1))
		for j := range width {
			for k := j; k < width; k++ {
				covariance.SetSym(j, k, covariance.At(j, k)*units[j]*units[k])
			}
		}
		var eigen mat.EigenSym
		eigen.Factorize(&covariance, false)
		want := eigen.Values(nil)[factors]
		if got == nil && want > 2*leastUseful || got != nil && !(got.least <= want && got.least > want/3) {
			t.Errorf("where %v of the levels repeat, the least eigenvalue is %v, and the bound %+v", repeats, want, got)
		}
	}
}
