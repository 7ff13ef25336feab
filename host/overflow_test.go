package host_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// largeCounts makes Newton's first trial overflow exp. Its last column is mostly zeros.
func largeCounts() (*mat.Dense, []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	x, y := mat.NewDense(300, 3, nil), make([]float64, 300)
	for i := range y {
		x.SetRow(i, []float64{1, 20 * random.NormFloat64(), float64(i % 3 / 2)})
		y[i] = math.Round(math.Exp(9 + 0.02*x.At(i, 1) + 0.3*x.At(i, 2)))
	}
	return x, y
}

func byRow(f func(z, y float64) (value, slope float64)) sdk.Problem {
	return sdk.Minimize(loss.Custom(loss.Funcs{Eval: func(value, slope, z, y []float64, _ int) {
		for i := range z {
			value[i], slope[i] = f(z[i], y[i])
		}
	}}), prox.L1(0.1))
}

func TestAnOverflowAtATrialPointShortensTheStep(t *testing.T) {
	x, y := largeCounts()
	solve := func(p sdk.Problem) (*host.Result, error) {
		return host.Solve(t.Context(), defining(p), host.Data{X: x, Y: y}, "data.intercept=false")
	}
	want := must(solve(sdk.Minimize(loss.Poisson(), prox.L1(0.1)))).Objective
	sum := loss.CustomSum(loss.SumFuncs{Terms: len(y), Rows: 3, Eval: func(gradient, w []float64, terms []int) (total float64) {
		for _, i := range terms {
			z := mat.Dot(x.RowView(i), mat.NewVecDense(3, w))
			total += math.Exp(z) - y[i]*z
			for j := range gradient {
				gradient[j] += (math.Exp(z) - y[i]) * x.At(i, j)
			}
		}
		return total
	}})
	for name, p := range map[string]sdk.Problem{
		"a formula":         sdk.Minimize(loss.Formula("exp(z) - y*z"), prox.L1(0.1)),
		"Inf":               byRow(func(z, y float64) (float64, float64) { return math.Exp(z) - y*z, math.Exp(z) - y }),
		"Inf - Inf":         byRow(func(z, y float64) (float64, float64) { m := math.Exp(z); return m - y*math.Log(m), m - y }),
		"Inf × 0, in a sum": sdk.MinimizeSum(sum, prox.L1(0.1)),
	} {
		if got, err := solve(p); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Status != solver.Converged || math.Abs(got.Objective/want-1) > 1e-5 {
			t.Errorf("%s: %s at %v, want %v", name, got.Status, got.Objective, want)
		}
	}
}

func TestALossThatIsNeverFiniteIsRefused(t *testing.T) {
	x, y := largeCounts()
	for _, c := range []struct {
		value, slope float64
		want         string
	}{
		{math.Inf(1), 0, "must be finite everywhere"},
		{math.Inf(1), math.NaN(), "must be finite everywhere"},
		{math.NaN(), 0, "returned NaN for finite arguments"},
	} {
		p := byRow(func(_, _ float64) (float64, float64) { return c.value, c.slope })
		if _, err := host.Solve(t.Context(), defining(p), host.Data{X: x, Y: y}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
