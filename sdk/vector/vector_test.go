package vector_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/admmhost/admmhost/sdk/vector"
)

func TestFunctionsAgreeWithPackageMathInPlace(t *testing.T) {
	x := []float64{0, 1e-300, 1e-9, 0.3, 1, 20, 700, 800, 1e300, math.Inf(1), -1e-9, -0.5, -1, -2, -700, -800, math.Inf(-1), math.NaN()}
	for name, f := range map[string]struct {
		all func(dst, x []float64)
		one func(float64) float64
	}{"Exp": {vector.Exp, math.Exp}, "Log": {vector.Log, math.Log}, "Log1p": {vector.Log1p, math.Log1p}} {
		got := slices.Clone(x)
		f.all(got, got)
		for i, v := range x {
			if want := f.one(v); !scalar.Same(got[i], want) && !scalar.EqualWithinULP(got[i], want, 4) {
				t.Errorf("%s(%v) is %v, want %v", name, v, got[i], want)
			}
		}
	}
}

func TestLengthsMustMatch(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); got != "vector.Exp: dst has 1 entries, and x has 2" {
			t.Error(got)
		}
	}()
	vector.Exp(make([]float64, 1), make([]float64, 2))
}
