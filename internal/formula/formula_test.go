package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/formula"
)

// at evaluates a formula and its two derivatives at one point.
func at(t *testing.T, text string, z, y float64) [3]float64 {
	t.Helper()
	f, err := formula.Compile(text, map[string]float64{"s": 2})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	var results [3]float64
	f.Eval(results[:1], results[1:2], []float64{z}, []float64{y})
	f.Curvature(results[2:], []float64{z}, []float64{y})
	return results
}

// expression is a formula's text with the Go function that it should equal.
type expression struct {
	text string
	eval func(z, y float64) float64
}

func randomExpression(random *rand.Rand, depth int) expression {
	if depth == 0 {
		c := float64(random.IntN(9)-4) / 2
		return []expression{
			{"z", func(z, _ float64) float64 { return z }},
			{"(z-y)", func(z, y float64) float64 { return z - y }},
			{"y", func(_, y float64) float64 { return y }},
			{"s", func(_, _ float64) float64 { return 2 }},
			{fmt.Sprintf("(%v)", c), func(_, _ float64) float64 { return c }},
		}[random.IntN(5)]
	}
	forms := []struct {
		text string
		eval func(a, b float64) float64
	}{
		{"(A+B)", func(a, b float64) float64 { return a + b }},
		{"(-A-B)", func(a, b float64) float64 { return -a - b }},
		{"(A*B)", func(a, b float64) float64 { return a * b }},
		{"(A/(2+B*B))", func(a, b float64) float64 { return a / (2 + b*b) }},
		{"(A/(3+2*exp(B)))", func(a, b float64) float64 { return a / (3 + 2*math.Exp(b)) }},
		{"(3*exp(A)/(2*exp(A)+exp(B)))", func(a, b float64) float64 { return 3 / (2 + math.Exp(b-a)) }},
		{"log(2*exp(A)+cosh(B))", func(a, b float64) float64 { return math.Log(2*math.Exp(a) + math.Cosh(b)) }},
		{"log1p(A*A)", func(a, _ float64) float64 { return math.Log1p(a * a) }},
		{"log(1-sigmoid(A))", func(a, _ float64) float64 { return -math.Log1p(math.Exp(a)) }},
		{"(softplus(A)*sigmoid(A))", func(a, _ float64) float64 { return math.Log1p(math.Exp(a)) / (1 + math.Exp(-a)) }},
		{"(math.Tanh(A)+atan(B))", func(a, b float64) float64 { return math.Tanh(a) + math.Atan(b) }},
		{"(sinh(A/4)-expm1(B/4))", func(a, b float64) float64 { return math.Sinh(a/4) - math.Expm1(b/4) }},
		{"(hypot(1,A)*abs(B))", func(a, b float64) float64 { return math.Hypot(1, a) * math.Abs(b) }},
		{"(max(A,B)-min(A,1))", func(a, b float64) float64 { return max(a, b) - min(a, 1) }},
		{"(pow(A,3)+pow(1+B*B,-1.5))", func(a, b float64) float64 { return a*a*a + math.Pow(1+b*b, -1.5) }},
		{"pow(2+tanh(A),B)", func(a, b float64) float64 { return math.Pow(2+math.Tanh(a), b) }},
		{"where(A>=0.3,A,B)", func(a, b float64) float64 { return map[bool]float64{true: a, false: b}[a >= 0.3] }},
	}
	form, a, b := forms[random.IntN(len(forms))], randomExpression(random, depth-1), randomExpression(random, random.IntN(depth))
	return expression{
		strings.NewReplacer("A", a.text, "B", b.text).Replace(form.text),
		func(z, y float64) float64 { return form.eval(a.eval(z, y), b.eval(z, y)) },
	}
}

func TestRandomFormulasMatchGo(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 1)), 0
	for range 3000 {
		e := randomExpression(random, 1+random.IntN(3))
		text, z, y := "z+"+e.text, random.NormFloat64(), random.NormFloat64()
		if !(math.Abs(e.eval(z, y)) < 100) || len(text) > 2000 {
			continue
		}
		if _, err := formula.Compile(text, map[string]float64{"s": 2}); err != nil && strings.Contains(err.Error(), "depend on z") {
			continue
		}
		const h = 1e-6
		got, before, after := at(t, text, z, y), at(t, text, z-h, y), at(t, text, z+h, y)
		want := []float64{z + e.eval(z, y), (after[0] - before[0]) / (2 * h), (after[1] - before[1]) / (2 * h)}
		if !floats.EqualApprox(got[:1], want[:1], 1e-11) || !floats.EqualApprox(got[:], want, 1e-5) {
			t.Fatalf("%s at %v, %v: got %v, want %v", text, z, y, got, want)
		}
		compared++
	}
	if compared < 2500 {
		t.Errorf("only %d formulas were compared", compared)
	}
}

func TestExtremeArguments(t *testing.T) {
	tail := math.Exp(-50)
	for _, c := range []struct {
		text string
		z, y float64
		want [3]float64
	}{
		{"log(cosh(z-y))", 1e6, 0, [3]float64{1e6 - math.Ln2, 1, 0}},
		{"log(cosh(z-y))", 0, 1e-6, [3]float64{5e-13, -1e-6, 1}},
		{"s*log(cosh((z-y)/s))", 0, 1e6, [3]float64{1e6 - 2*math.Ln2, -1, 0}},
		{"log(1+exp(-y*z))", 1e6, -1, [3]float64{1e6, 1, 0}},
		{"log(1+exp(-y*z))", 50, 1, [3]float64{tail, -tail, tail}},
		{"log1p(exp(z)) - y*z", 1e6, 0, [3]float64{1e6, 1, 0}},
		{"log(exp(z)+exp(-z))", -1e6, 0, [3]float64{1e6, -1, 0}},
		{"-y*log(1/(1+exp(-z))) - (1-y)*log(1-1/(1+exp(-z)))", 1e6, 0, [3]float64{1e6, 1, 0}},
		{"-log(exp(z)/(1+exp(z)))", -1e6, 0, [3]float64{1e6, -1, 0}},
		{"max(0,z) - y*z + log(1+exp(-abs(z)))", 0, 1, [3]float64{math.Ln2, -0.5, 0.25}},
		{"1/2*z*z", 3, 0, [3]float64{4.5, 3, 1}},
	} {
		for k, got := range at(t, c.text, c.z, c.y) {
			if !(math.Abs(got-c.want[k]) <= 1e-9*math.Abs(c.want[k])+1e-290) {
				t.Errorf("%s at %v, %v: derivative %d is %v, want %v", c.text, c.z, c.y, k, got, c.want[k])
			}
		}
	}
}

func examine(text string, targets ...float64) error {
	f, err := formula.Compile(text, nil)
	for k := 0; err == nil && k < len(targets); k++ {
		err = f.Examine(targets[k])
	}
	return err
}

func TestSoundLossesPass(t *testing.T) {
	for _, text := range []string{
		"log(cosh(z-y))", "log(cosh(1000*(z-y)))/1000", "sqrt(1+(z-y)*(z-y))-1", "hypot(1e-3, z-y)", "pow(z-y, 4)", "pow(abs(z-y), 2.5)",
		"exp(z)-y*z", "y*exp(-z)+z", "exp(z-y)-(z-y)-1", "cosh(z-y)", "exp(-y*z)", "pow(max(0,1-y*z),2)",
		"log(1+exp(z))-y*z", "max(z,0)-y*z+log(1+exp(-abs(z)))", "(y+2)*log(2+exp(z))-y*z",
		"abs(z-y)-log(1+abs(z-y))", "(z-y)*atan(z-y)-log(1+(z-y)*(z-y))/2", "where(z<y, 0.9, 0.1)*pow(z-y,2)",
		"where(abs(z-y)<1, pow(z-y,2)/2, abs(z-y)-0.5)", "min(abs(z-y),1)*(abs(z-y)-min(abs(z-y),1)/2)",
		"pow(max(0, abs(z-y)-0.1), 2)", "0.9*(y-z)+0.01*softplus((z-y)/0.01)", "-y*exp(-0.5*z)/-0.5+exp(0.5*z)/0.5",
	} {
		if err := examine(text, 0, 1e-3, 0.7, 1, 37, 151.3, 4e5); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"(z-y)^2":                          "^ is not a power in Go; write pow(a, b)",
		"(z-y)**2":                         "** is not a power",
		"log(cosh(x-y))":                   "unknown name x; the names are z (the prediction), y (the target)",
		"ln(z)":                            "unknown function ln; the functions are abs,",
		"pow(z)":                           "pow takes two arguments, not 1",
		"log(z":                            "at character 6,",
		"":                                 "at character 1,",
		"z % 2":                            "the operator % cannot",
		"z[0]":                             "z[0] cannot be part",
		"(z > y)*z":                        "first argument of where",
		"where(z, 1, 2)":                   "where takes a comparison",
		"y*y":                              "does not depend on z",
		"z/0":                              "z / 0 is not a finite number",
		"z*z + log(-1)":                    "log(-1) is not a finite number",
		"z - y*log(z)":                     "must be defined for every z",
		"abs(z-y)":                         "slope jumps from -1 to 1 at z = 0.7",
		"max(0, 1-y*z)":                    "slope jumps from -0.7 to 0 at z = 1.42857",
		"z*z + max(0, abs(z-y)-0.01)":      "slope jumps",
		"sqrt((z-y)*(z-y))":                "not smooth",
		"pow(abs(z-y), 1.5)":               "not smooth",
		"where(abs(z)<1, z*z/2, abs(z))":   "value jumps",
		"log(1+pow(z-y,2))":                "not convex",
		"pow(sigmoid(z)-y, 2)":             "not convex",
		"-z*z":                             "not convex",
		"pow(z-y,2) - 1e-6*pow(z-y,4)":     "not convex",
		strings.Repeat("z+", 1000) + "z*z": "longer than 2000",
	} {
		if err := examine(text, 0.7); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %q", text, err, want)
		}
	}
}

func BenchmarkCompileAndExamine(b *testing.B) {
	for b.Loop() {
		if err := examine("log(1+exp(-y*z))", -1, 1); err != nil {
			b.Fatal(err)
		}
	}
}
