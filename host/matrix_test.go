package host_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/plugins/fusedlasso"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// withGaps is a noisy matrix of rank 2, with a share of its cells missing.
func withGaps(rows, cols int, share float64) *mat.Dense {
	random, y := rand.New(rand.NewPCG(3, 4)), mat.NewDense(rows, cols, nil)
	y.Apply(func(i, j int, _ float64) float64 {
		if random.Float64() < share {
			return math.NaN()
		}
		return 3 + 2*math.Sin(float64(i))*math.Cos(float64(j)) + 0.05*random.NormFloat64()
	}, y)
	return y
}

// softImpute is the algorithm of Mazumder, Hastie and Tibshirani (2010).
func softImpute(y *mat.Dense, threshold float64) *mat.Dense {
	rows, cols := y.Dims()
	z := mat.NewDense(rows, cols, nil)
	for range 1000 {
		z.Apply(func(i, j int, v float64) float64 {
			if math.IsNaN(y.At(i, j)) {
				return v
			}
			return y.At(i, j)
		}, z)
		var svd mat.SVD
		var u, v mat.Dense
		svd.Factorize(z, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		values := svd.Values(nil)
		u.Apply(func(_, k int, x float64) float64 { return x * max(values[k]-threshold, 0) }, &u)
		z.Mul(&u, v.T())
	}
	return z
}

func TestMissingCellsAreLeftOutOfTheLoss(t *testing.T) {
	y := withGaps(12, 8, 0.3)
	completion := defining(sdk.Denoise(loss.Squared(), prox.Nuclear(0.05)))
	result := must(host.Solve(t.Context(), completion, host.Data{X: y}, "data.matrix=true", "solver.tol=1e-10"))
	if want := softImpute(y, 12*0.05); result.Status != solver.Converged || !result.Bounded || !mat.EqualApprox(result.Model.Matrix(), want, 1e-4) {
		t.Errorf("%s, proven %v, at\n%.4f\nand Soft-Impute gives\n%.4f", result.Status, result.Bounded, mat.Formatted(result.Model.Matrix()), mat.Formatted(want))
	}
}

func TestNamedMethodsLeaveMissingCellsOutToo(t *testing.T) {
	y := withGaps(12, 8, 0.3)
	completion, want := defining(sdk.Denoise(loss.Squared(), prox.Nuclear(0.05))), softImpute(y, 12*0.05)
	for _, name := range []string{"svrg-admm", "ladmm"} {
		result := must(host.Solve(t.Context(), completion, host.Data{X: y}, "data.matrix=true", "solver.name="+name, "solver.max_passes=3000"))
		if !mat.EqualApprox(result.Model.Matrix(), want, 0.05) {
			t.Errorf("%s: %s at\n%.4f", name, result.Status, mat.Formatted(result.Model.Matrix()))
		}
	}
}

func TestAGridOverAMatrixIsThatOverItsCellsInOneColumn(t *testing.T) {
	y := withGaps(5, 7, 0.2)
	cells, weights := slices.Clone(y.RawMatrix().Data), slices.Repeat([]float64{1}, 35)
	for k, v := range cells {
		if math.IsNaN(v) {
			cells[k], weights[k] = 0, 0
		}
	}
	settings := []string{"params.mu=0", "params.fusion=0.01", "solver.tol=1e-10"}
	want := must(host.Solve(t.Context(), fusedlasso.Objective(), host.Data{Y: cells, Weights: weights}, append(settings, "params.graph=grid:5x7")...))
	for _, graph := range []string{"grid", "grid:5x7"} {
		got := must(host.Solve(t.Context(), fusedlasso.Objective(), host.Data{X: y}, append(settings, "params.graph="+graph, "data.matrix=true")...))
		if got.Model.Rows != 35 || !floats.EqualApprox(got.Model.Weights, want.Model.Weights, 1e-6) {
			t.Errorf("%s gives %v, not %v", graph, got.Model.Weights, want.Model.Weights)
		}
	}
}

func TestAnObjectiveSeesTheMatrix(t *testing.T) {
	var m sdk.Matrix
	var values []float64
	var observed []bool
	objective := sdk.Objective{Name: "test", Define: func(in sdk.Input) (sdk.Problem, error) {
		m = in.Matrix()
		values, observed = m.Dense().RawMatrix().Data, m.Observed()
		return sdk.Denoise(loss.Squared(), prox.L1(0.1)), nil
	}}
	y := mat.NewDense(2, 3, []float64{1, math.NaN(), 3, 4, 0, 6})
	must(host.Solve(t.Context(), objective, host.Data{X: y}, "data.matrix=true"))
	if m.Rows != 2 || m.Cols != 3 || m.Channels != 1 || !slices.Equal(values, []float64{1, 0, 3, 4, 0, 6}) ||
		!slices.Equal(observed, []bool{true, false, true, true, true, true}) {
		t.Errorf("%d × %d × %d, %v, %v", m.Rows, m.Cols, m.Channels, values, observed)
	}
	x, targets := regression(5)
	if _, err := host.Solve(t.Context(), objective, host.Data{X: x, Y: targets}); err == nil || !strings.Contains(err.Error(), "data.matrix=true") {
		t.Errorf("with features: %v", err)
	}
}
