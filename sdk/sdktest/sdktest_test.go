package sdktest_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
	"github.com/admmhost/admmhost/sdk/sdktest"
)

// printer is a test that prints its failures.
type printer struct {
	testing.TB
	to io.Writer
}

func (printer) Helper()             {}
func (p printer) Error(args ...any) { fmt.Fprintln(p.to, args...) }

func ExampleProx() {
	t := printer{to: os.Stdout} // a test passes its *testing.T

	sdktest.Prox(t, prox.L1(0.1).Of(linop.Chain(10)), 10, 1)
	sdktest.Prox(t, prox.L1(-0.1), 10, 1)
	// Output: prox "l1": prox.L1: mu must be 0 or more, not -0.1
}

func TestProblem(t *testing.T) {
	doubled := loss.Custom(loss.Funcs{Name: "doubled", Eval: func(value, slope, z, y []float64, _ int) {
		for i := range z {
			value[i], slope[i] = (z[i]-y[i])*(z[i]-y[i]), z[i]-y[i]
		}
	}})
	for want, p := range map[string]sdk.Problem{
		"":                sdk.Minimize(loss.Logistic(), prox.NonNegative(), prox.L1(1).Of(linop.EstimatedGraph(5, 0.1))),
		"a factor of 2":   sdk.Denoise(doubled, prox.TV1D(1)),
		"has 4 columns":   sdk.Minimize(loss.Squared(), prox.L1(1).Of(linop.Chain(4))),
		"has an operator": {Loss: loss.Squared(), H2: prox.L1(1).Of(linop.Chain(5))},
		"Terms must be":   sdk.MinimizeSum(loss.CustomSum(loss.SumFuncs{Rows: 2})),
	} {
		var got strings.Builder
		sdktest.Problem(printer{to: &got}, p, sdktest.Shape{Rows: 5})
		if !strings.Contains(got.String(), want) || (want == "") != (got.Len() == 0) {
			t.Errorf("got %q, want %q", got.String(), want)
		}
	}
}

func TestSum(t *testing.T) {
	overwriting := loss.CustomSum(loss.SumFuncs{Terms: 3, Rows: 1, Eval: func(gradient, w []float64, terms []int) float64 {
		gradient[0] = 2 * w[0]
		return float64(len(terms)) * w[0] * w[0]
	}})
	var got strings.Builder
	if sdktest.Sum(printer{to: &got}, overwriting); !strings.Contains(got.String(), "with +=") {
		t.Errorf("got %q", got.String())
	}
}
