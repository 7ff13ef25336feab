package prox_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
	"github.com/admmhost/admmhost/sdk/sdktest"
)

const side = 4

// shaped are the atoms that take only some shapes, all of them side × side. A value is asked at prox outputs.
func shaped() map[string]atom {
	indefinite := func(x *mat.Dense) float64 {
		var e mat.EigenSym
		if !mat.Equal(x, x.T()) || !e.Factorize(mat.NewSymDense(side, flat(x)), false) {
			return math.Inf(1)
		}
		return -e.Values(nil)[0]
	}
	return map[string]atom{
		"PSD":       {penalty: prox.PSD(), breach: indefinite, value: func(*mat.Dense) float64 { return 0 }},
		"NegLogDet": {penalty: prox.NegLogDet(2), breach: indefinite, value: func(x *mat.Dense) float64 { return -2 * math.Log(mat.Det(x)) }},
		"OffDiagonalL1": {penalty: prox.OffDiagonalL1(2, side), value: sumOver(func(i, j int, v float64) float64 {
			return 2 * math.Abs(v) * min(math.Abs(float64(i-j)), 1)
		})},
		"IsotropicTV's norm": {penalty: prox.Penalty{Function: prox.IsotropicTV(2, 1, 2).Function}, value: groupSum([][]int{{0, 2}, {1, 3}}, 2, 2)},
	}
}

func TestShapedAtoms(t *testing.T) {
	for name, a := range shaped() {
		t.Run(name, func(t *testing.T) {
			sdktest.Prox(t, a.penalty, side, side)
			f, err := prox.Decode(a.penalty.Spec())
			if err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewPCG(1, 1))
			for range 100 {
				v, step := gaussian(random, math.Exp(random.NormFloat64()))[:side*side], math.Exp(random.NormFloat64())
				p := slices.Clone(v)
				f.Prox(p, p, side, step)
				x := mat.NewDense(side, side, p)
				if got, want := f.Value(p, side), a.value(x); !near(got, want) || a.breach != nil && a.breach(x) > 1e-12 {
					t.Fatalf("the prox %v has the value %v, want %v and no breach", p, got, want)
				}
				if name != "NegLogDet" || f.(prox.Dual).Shrink(v, side) > 0 { // 0 is outside its conjugate's domain
					checkConjugate(t, f, v, p, side, step)
				} else if u := floats.SubTo(make([]float64, len(v)), v, p); !near(f.Value(p, side)+f.(prox.Dual).Conjugate(floats.ScaleTo(u, 1/step, u), side), floats.Dot(u, p)) {
					t.Fatal("Fenchel-Young is no equality at the prox")
				}
			}
		})
	}
}

// valueAt is a penalty with its operator and offset.
func valueAt(p prox.Penalty, w []float64, cols int) float64 {
	height, _ := p.Operator.Dims()
	image := make([]float64, height*cols)
	if p.Operator.Apply(image, w, cols); p.Offset != nil {
		floats.Sub(image, p.Offset)
	}
	return p.Value(image, cols)
}

func TestComposedPenalties(t *testing.T) {
	sum := linop.Dense(1, 2, []float64{1, 1})
	for name, c := range map[string]struct{ got, want float64 }{
		"a grey picture":   {valueAt(prox.IsotropicTV(2, 2, 2), []float64{0, 3, 4, 3}, 1), 2 * (5 + 0 + 1)},
		"two channels":     {valueAt(prox.IsotropicTV(1, 1, 2), []float64{0, 0, 3, 4}, 2), 5},
		"a definite form":  {valueAt(prox.QuadraticForm(4, []float64{2, 1, 1, 3}), []float64{1, -2}, 1), 2 * (2 - 4 + 12)},
		"a singular form":  {valueAt(prox.QuadraticForm(2, []float64{0, 0, 0, 0, 1, 2, 0, 2, 4}), []float64{9, 1, 3}, 1), 49},
		"Of, then Minus":   {valueAt(prox.L1(1).Of(sum).Minus([]float64{5}), []float64{1, 2}, 1), 2},
		"Minus twice, Of":  {valueAt(prox.L1(1).Minus([]float64{5}).Minus([]float64{2}).Of(sum), []float64{1, 2}, 1), 4},
		"a form that is 0": {valueAt(prox.QuadraticForm(2, []float64{0}), []float64{9}, 1), 0},
	} {
		if !near(c.got, c.want) {
			t.Errorf("%s: %v, want %v", name, c.got, c.want)
		}
	}
}

func TestBadShapesAndOffsets(t *testing.T) {
	for want, err := range map[string]error{
		"prox.PSD needs a square matrix or one column of its entries, and its argument is 7 × 3": prox.PSD().Check(rows, cols),
		"prox.NegLogDet: mu must be above 0":                                                     prox.NegLogDet(0).Check(side, side),
		"prox.Linear: c has 1 entries where 21":                                                  prox.Linear(1, []float64{1}).Check(rows, cols),
		"Penalty.Minus: b is missing":                                                            prox.L1(1).Minus(nil).Operator.Check(),
		"Penalty.Minus: b[1] must be finite":                                                     prox.L1(1).Minus([]float64{0, math.NaN()}).Of(linop.Chain(3)).Operator.Check(),
		"the square Q has 3 entries where 4":                                                     prox.QuadraticForm(1, []float64{1, 2, 3}).Operator.Check(),
		"Q is not symmetric and positive":                                                        prox.QuadraticForm(1, []float64{1, 2, 2, 1}).Operator.Check(),
		"Q is not symmetric and":                                                                 prox.QuadraticForm(1, []float64{2, 1, 0, 2}).Operator.Check(),
		"Q is not symmetric":                                                                     prox.QuadraticForm(1, []float64{-1, 0, 0, 2}).Operator.Check(),
		"positions[0] and positions[2] are both 4":                                               linop.DiffAt([]float64{4, 1, 4}, 1).Check(),
	} {
		if !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
