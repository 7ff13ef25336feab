package loss_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/sdktest"
)

// atom pairs a loss with the definition of one output's term.
type atom struct {
	loss loss.Loss
	term func(z, y float64) float64
}

func logistic(z, y float64) float64 { return math.Log1p(math.Exp(-y * z)) }

func huber(z, y float64) float64 {
	if r := math.Abs(z - y); r > 0.5 {
		return 0.5 * (r - 0.25)
	}
	return (z - y) * (z - y) / 2
}

func squaredHinge(z, y float64) float64 { return math.Pow(max(0, 1-y*z), 2) }

func tweedie(p float64) func(z, y float64) float64 {
	return func(z, y float64) float64 { return y*math.Exp((1-p)*z)/(p-1) + math.Exp((2-p)*z)/(2-p) }
}

func customLogistic() loss.Loss {
	return loss.Custom(loss.Funcs{Targets: loss.TwoClasses, Lipschitz: 0.25, Eval: func(value, slope, z, y []float64, outputs int) {
		for i := range z {
			value[i/outputs] += logistic(z[i], y[i])
			slope[i] = -y[i] / (1 + math.Exp(y[i]*z[i]))
		}
	}})
}

func atoms() map[string]atom {
	return map[string]atom{
		"squared":              {loss.Squared(), func(z, y float64) float64 { return (z - y) * (z - y) / 2 }},
		"logistic":             {loss.Logistic(), logistic},
		"softmax":              {loss.Softmax(), nil},
		"huber":                {loss.Huber(0.5), huber},
		"squared-hinge":        {loss.SquaredHinge(), squaredHinge},
		"poisson":              {loss.Poisson(), func(z, y float64) float64 { return math.Exp(z) - y*z }},
		"binomial":             {loss.Binomial(), func(z, y float64) float64 { return math.Log1p(math.Exp(z)) - y*z }},
		"gamma":                {loss.Gamma(), func(z, y float64) float64 { return y*math.Exp(-z) + z }},
		"tweedie":              {loss.Tweedie(1.3), tweedie(1.3)},
		"tweedie near poisson": {loss.Tweedie(1.001), tweedie(1.001)},
		"tweedie near gamma":   {loss.Tweedie(1.999), tweedie(1.999)},
		"smooth-hinge": {loss.SmoothHinge(0.5), func(z, y float64) float64 {
			if t := 1 - y*z; t > 0.5 {
				return t - 0.25
			}
			return squaredHinge(z, y)
		}},
		"quantile": {loss.Quantile(0.8, 0.5), func(z, y float64) float64 {
			switch r := y - z; {
			case r > 0.4:
				return 0.8*r - 0.16
			case r < -0.1:
				return -0.2*r - 0.01
			}
			return (y - z) * (y - z)
		}},
		"hinge":            {loss.Hinge(), func(z, y float64) float64 { return max(0, 1-y*z) }},
		"absolute":         {loss.Absolute(), func(z, y float64) float64 { return math.Abs(z - y) }},
		"pinball":          {loss.Named("quantile(0.8)"), func(z, y float64) float64 { return max(0.8*(y-z), 0.2*(z-y)) }},
		"formula logistic": {loss.Formula("log(1+exp(-y*z))"), logistic},
		"formula hinge":    {loss.TwoClassFormula("pow(max(0, 1-y*z), 2)"), squaredHinge},
		"formula huber":    {loss.Formula("where(abs(z-y) <= d, (z-y)*(z-y)/2, d*(abs(z-y)-d/2))", loss.Params{"d": 0.5}), huber},
		"custom":           {customLogistic(), logistic},
	}
}

func (a atom) row(z, y []float64) (total float64) {
	if a.term == nil {
		return floats.LogSumExp(z) - floats.Dot(y, z)
	}
	for i := range z {
		total += a.term(z[i], y[i])
	}
	return total
}

// batch draws margins, and targets of the kind that l takes.
func batch(l loss.Loss, rows, outputs int) (z, y []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range rows * outputs {
		target := float64(random.IntN(4))
		switch l.Traits().Targets {
		case loss.TwoClasses:
			target = math.Copysign(1, target-1.5)
		case loss.Classes:
			target = float64(spec.Flag(i%outputs == i/outputs%outputs))
		}
		if l.Check([]float64{target}, 1) != nil && l.Traits().Targets == loss.Numbers {
			target = 1 / (2 + target)
		}
		z, y = append(z, 3*random.NormFloat64()), append(y, target)
	}
	return z, y
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-11*(1+math.Abs(a)) }

func TestEveryLoss(t *testing.T) {
	for name, a := range atoms() {
		for _, outputs := range []int{1, 3} {
			if a.term == nil && outputs == 1 {
				continue
			}
			t.Run(fmt.Sprint(name, "/", outputs), func(t *testing.T) { a.check(t, outputs) })
		}
	}
}

func (a atom) check(t *testing.T, outputs int) {
	const rows = 301
	z, y := batch(a.loss, rows, outputs)
	sdktest.Loss(t, a.loss, y, outputs)
	decoded, err := loss.Decode(a.loss.Spec())
	if err != nil || decoded.Check(y, outputs) != nil || decoded.Traits() != a.loss.Traits() {
		t.Fatalf("decoded to %+v: %v", decoded, err)
	}
	value, slope := make([]float64, rows), make([]float64, len(z))
	valueAlone, slopeAlone := slices.Clone(z[:rows]), slices.Clone(z)
	a.loss.Eval(value, slope, z, y, outputs)
	decoded.Eval(valueAlone, nil, z, y, outputs)
	decoded.Eval(nil, slopeAlone, z, y, outputs)
	if !floats.EqualApprox(value, valueAlone, 1e-14) || !floats.EqualApprox(slope, slopeAlone, 1e-14) {
		t.Fatal("the value or the slope differs when asked for alone")
	}
	conjugate := make([]float64, rows)
	dual, known := a.loss.(loss.Dual)
	if known {
		dual.Conjugate(conjugate, slope, y, outputs)
	}
	for i := range rows {
		z, y, u := z[i*outputs:][:outputs], y[i*outputs:][:outputs], slope[i*outputs:][:outputs]
		if want := a.row(z, y); !near(value[i], want) {
			t.Fatalf("value %v at %v, %v; want %v", value[i], z, y, want)
		}
		if known && !near(value[i]+conjugate[i], floats.Dot(u, z)) {
			t.Fatalf("Fenchel-Young is not an equality at %v, %v: the conjugate is %v", z, y, conjugate[i])
		}
	}
}

func TestConjugateDomains(t *testing.T) {
	for name, edge := range map[string]struct{ u, outward, y []float64 }{
		"logistic":      {[]float64{-1}, []float64{-1}, []float64{1}},
		"softmax":       {[]float64{0, 0}, []float64{1, -1}, []float64{1, 0}},
		"huber":         {[]float64{0.5}, []float64{1}, []float64{3}},
		"squared-hinge": {[]float64{0}, []float64{-1}, []float64{-1}},
		"smooth-hinge":  {[]float64{1}, []float64{1}, []float64{-1}},
		"quantile":      {[]float64{-0.8}, []float64{-1}, []float64{2}},
		"pinball":       {[]float64{-0.8}, []float64{-1}, []float64{2}},
		"hinge":         {[]float64{0}, []float64{1}, []float64{1}},
		"binomial":      {[]float64{0.75}, []float64{1}, []float64{0.25}},
		"gamma":         {[]float64{1}, []float64{1}, []float64{7}},
		"tweedie":       {[]float64{0}, []float64{-1}, []float64{0}},
		"poisson":       {[]float64{-1e9}, []float64{-1e9}, []float64{1e9}},
	} {
		for _, past := range []float64{0, 1e-15, 1e-6} {
			value := []float64{0}
			atoms()[name].loss.(loss.Dual).Conjugate(value, floats.AddScaledTo(slices.Clone(edge.u), edge.u, past, edge.outward), edge.y, len(edge.y))
			if math.IsNaN(value[0]) || math.IsInf(value[0], 1) != (past == 1e-6) {
				t.Errorf("%s: %v past its domain, the conjugate is %v", name, past, value[0])
			}
		}
	}
}

func TestNamed(t *testing.T) {
	for text, want := range map[string]loss.Loss{
		"squared": loss.Squared(), " Softmax ": loss.Softmax(), "huber": loss.Huber(1), "huber( 0.5 )": loss.Huber(0.5),
		"squared_hinge": loss.SquaredHinge(), "quantile(.9, 1e-2)": loss.Quantile(0.9, 0.01),
		"poisson()": loss.Poisson(), "log(cosh(z-y))": loss.Formula("log(cosh(z-y))"),
	} {
		if got := loss.Named(text).Spec(); !got.Equal(want.Spec()) {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

func TestQuantileWithoutWidthIsExact(t *testing.T) {
	fromOlderSDK := spec.Numbers("quantile", 0.9, 0.1)
	fromOlderSDK.Text = []string{"presumed"}
	for _, atom := range []spec.Atom{loss.Named("quantile(0.9)").Spec(), fromOlderSDK} {
		l, err := loss.Decode(atom)
		if err != nil {
			t.Fatal(err)
		}
		value := []float64{0}
		if l.Eval(value, nil, []float64{0}, []float64{0.01}, 1); !l.Traits().Kinked || !near(value[0], 0.009) {
			t.Errorf("%+v has the value %v", atom, value)
		}
	}
}

func TestFormulaTraits(t *testing.T) {
	for text, want := range map[string]loss.Traits{
		"(z-y)*(z-y)/2":                {Lipschitz: 1, Quadratic: true, Residual: true},
		"log(cosh(z-y))":               {Lipschitz: 1, Residual: true},
		"log(1+exp(-y*z))":             {Targets: loss.TwoClasses, Lipschitz: 0.25},
		"log(1+exp(z)) - y*z":          {Lipschitz: 0.25, Link: loss.UnknownLink},
		"y*y*pow(z-y, 2)":              {},
		"exp(z) - y*z; link=log":       {Link: loss.LogLink},
		"exp(z) - y*z;Link = identity": {},
		"softplus(-y*z); link=logit":   {Targets: loss.TwoClasses, Lipschitz: 0.25, Link: loss.LogitLink},
		"pow(max(0,1-y*z), 2)":         {Targets: loss.TwoClasses, Lipschitz: 2},
		"exp(z) - y*z":                 {Link: loss.UnknownLink},
	} {
		if got := loss.Formula(text).Traits(); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, l := range map[string]loss.Loss{
		`unknown loss "logisitc"; did you mean "logistic"?`: loss.Named("logisitc"),
		`did you mean "huber"?`:                             loss.Named("hubber(2)"),
		`unknown loss "mse"; choose one of squared,`:        loss.Named("mse"),
		"too many arguments; huber takes 1":                 loss.Named("huber(1, 2)"),
		`the argument "z" is not a number`:                  loss.Named("huber(z)"),
		"must end with a bracket":                           loss.Named("huber(1"),
		"^ is not a power":                                  loss.Named("(z-y)^2"),
		"it is not convex":                                  loss.Named("log(1+(z-y)*(z-y))"),
		"loss.Huber: delta must be above 0, not 0":          loss.Huber(0),
		"tau must be between 0 and 1, not 1":                loss.Quantile(1, 1),
		"-1 and +1, but row 2 has -2":                       loss.Logistic(),
		"0 or more, but row 2 has -2":                       loss.Poisson(),
		"proportions from 0 to 1, but row 2 has -2":         loss.Binomial(),
		"above 0, but row 2 has -2; for amounts":            loss.Gamma(),
		"between 1 and 2, not 2; for 1 use poisson":         loss.Named("tweedie(2)"),
		`link=logit, not "link=probit"`:                     loss.Named("exp(z) - y*z; link=probit"),
		"the log link predicts numbers":                     loss.Named("exp(-y*z); link=log"),
		"at least two classes":                              loss.Softmax(),
	} {
		decoded, err := loss.Decode(l.Spec())
		if err == nil {
			err = decoded.Check([]float64{1, -2}, 1)
		}
		if !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := loss.Decode(spec.Atom{Name: "tukey"}); err == nil || !strings.Contains(err.Error(), `no loss named "tukey"`) {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestCustomCouplingFollowsTheOutputs(t *testing.T) {
	l := customLogistic()
	for outputs, want := range map[int]loss.Coupling{1: loss.Entrywise, 2: loss.Opaque} {
		if err := l.Check(nil, outputs); err != nil || l.Traits().Coupling != want {
			t.Errorf("%d outputs: coupling %v, error %v", outputs, l.Traits().Coupling, err)
		}
	}
}

func TestCallsAreSerialised(t *testing.T) {
	calls := 0
	l := loss.Custom(loss.Funcs{Eval: func(_, _, _, _ []float64, _ int) { calls++ }})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 5000 {
				l.Eval(nil, []float64{0}, []float64{0}, []float64{0}, 1)
			}
		})
	}
	if group.Wait(); calls != 20000 {
		t.Errorf("%d calls were counted", calls)
	}
}

func TestSmoothFunctions(t *testing.T) {
	x := []float64{1, 2}
	for want, s := range map[float64]loss.Smooth{
		7.5: loss.Quadratic(3),
		10:  loss.QuadraticForm(linop.Dense(2, 2, []float64{2, 1, 1, 3}), []float64{-1, 1}),
		0.5: loss.QuadraticForm(linop.Dense(2, 2, []float64{1, -1, -1, 1}), nil),
		5: loss.CustomSmooth(loss.SmoothFuncs{Eval: func(gradient, x []float64, _ int) float64 {
			floats.AddScaled(gradient, 2, x)
			return floats.Dot(x, x)
		}}),
	} {
		decoded, err := loss.DecodeSmooth(s.Spec())
		if err != nil {
			t.Fatal(err)
		}
		sdktest.Smooth(t, decoded, 2, 1)
		if got := decoded.Eval(make([]float64, 2), x, 1); got != want {
			t.Errorf("%s: got %v, want %v", s.Spec().Name, got, want)
		}
	}
	for want, entries := range map[string][]float64{"not symmetric": {1, 1, 0, 1}, "negative eigenvalue": {1, 1.01, 1.01, 1}} {
		if err := loss.QuadraticForm(linop.Dense(2, 2, entries), nil).Check(2, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkBatchOf100(b *testing.B) {
	all := atoms()
	all["formula log-cosh"] = atom{loss: loss.Formula("log(cosh(z-y))")}
	delete(all, "softmax")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		l := all[name].loss
		z, y := batch(l, 100, 1)
		slope := make([]float64, 100)
		for mode, value := range [][]float64{nil, make([]float64, 100)} {
			b.Run(name+[]string{"/slope", "/both"}[mode], func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					l.Eval(value, slope, z, y, 1)
				}
			})
		}
	}
}

func TestEveryRegisteredLossIsTested(t *testing.T) {
	for _, name := range loss.Registered() {
		if name == "cox" { // no sum over the rows: see internal/cox
			continue
		}
		if a, ok := atoms()[name]; !ok || a.loss.Spec().Name != name || loss.Named(name).Spec().Name != name {
			t.Errorf("%s needs a definition among the atoms, and that name in its Spec", name)
		}
	}
}
