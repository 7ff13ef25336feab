package solver

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// glm is an elastic net, with its loss as a textbook writes it.
type glm struct {
	example
	mu, l2 float64
	// ofMargins returns the mean loss, and adds its derivatives to slopes.
	ofMargins func(slopes, z []float64) float64
}

func (d dice) glm(name string, n, features int) glm {
	g := glm{example: example{name: name, loss: loss.Named(name), x: d.matrix(n, features)}}
	g.data = Data{X: g.x, Outputs: 1, Intercept: name != "cox", Weights: slices.Repeat([]float64{1}, n), Offsets: make([]float64, n)}
	d.label(&g.example, 1, 0.7, d.power(-0.5, 0.7))
	weighted, offset, unit, grain := d.chance(0.5), d.chance(0.5), d.power(-6, 6), d.power(-1, 2)
	y := g.data.Y
	for i, z := range y {
		if weighted && i > 0 {
			g.data.Weights[i] = float64(d.IntN(5))
		}
		if offset {
			g.data.Offsets[i] = d.NormFloat64()
		}
		switch y[i] = unit * math.Exp(z); {
		case name == "cox":
			y[i] = cox.Target(math.Floor(grain*math.Exp(-z)), i == 0 || d.chance(0.6))
		case name == "binomial":
			y[i] = math.Round(4/(1+math.Exp(-z))) / 4
		case name != "gamma" && i > 0 && d.chance(0.4):
			y[i] = 0
		}
	}
	if g.ofMargins = g.partialLikelihood; name != "cox" {
		g.ofMargins = g.meanOfRows
	}
	if d.chance(0.4) {
		g.data.X = linop.Dense(n, features, g.x.Data).Entries()
	}
	size := 1.0
	if name == "tweedie(1.3)" {
		size = math.Pow(unit, 0.7)
	}
	if g.mu = size * d.power(-2.5, -1); d.chance(0.4) {
		g.l2 = size * d.power(-3, -1)
	}
	g.penalties = []prox.Penalty{prox.ElasticNet(g.mu, g.l2)}
	return g
}

func (g glm) meanOfRows(slopes, z []float64) (mean float64) {
	for i, y := range g.data.Y {
		value, slope := y*math.Exp(-z[i])+z[i], 1-y*math.Exp(-z[i])
		switch g.name {
		case "binomial":
			value, slope = math.Log1p(math.Exp(z[i]))-y*z[i], 1/(1+math.Exp(-z[i]))-y
		case "tweedie(1.3)":
			value, slope = y*math.Exp(-0.3*z[i])/0.3+math.Exp(0.7*z[i])/0.7, math.Exp(0.7*z[i])-y*math.Exp(-0.3*z[i])
		}
		share := g.data.Weights[i] / floats.Sum(g.data.Weights)
		mean, slopes[i] = mean+share*value, share*slope
	}
	return mean
}

func (g glm) partialLikelihood(slopes, z []float64) (mean float64) {
	y, w := g.data.Y, g.data.Weights
	total, present := floats.Sum(w), float64(floats.Count(func(w float64) bool { return w > 0 }, w))
	relative, risk := make([]float64, len(z)), make([]float64, len(z))
	kernel.Exp(relative, z)
	for i := range y {
		tied := func(j int) bool { return cox.IsEvent(y[j]) && y[j] == y[i] && w[j] > 0 }
		if !tied(i) {
			continue
		}
		var count, ahead, share float64
		for j := range y {
			if tied(j) {
				if count, share = count+1, share+w[j]/total; j < i {
					ahead++
				}
			}
		}
		for j := range y {
			if risk[j] = w[j] * relative[j]; tied(j) {
				risk[j] *= 1 - ahead/count
			} else if math.Abs(y[j]) < y[i] {
				risk[j] = 0
			}
		}
		mean += share/count*math.Log(floats.Sum(risk)*present/total) - w[i]/total*z[i]
		floats.AddScaled(slopes, share/count/floats.Sum(risk), risk)
		slopes[i] -= w[i] / total
	}
	return mean
}

// value takes the weights and then the intercept, and writes the gradient of all but the l1 norm.
func (g glm) value(gradient, x []float64) float64 {
	p, z, slopes := g.x.Cols, slices.Clone(g.data.Offsets), make([]float64, g.x.Rows)
	for i := range z {
		z[i] += floats.Dot(g.x.Data[i*p:][:p], x[:p]) + x[p]
	}
	value := g.ofMargins(slopes, z) + g.mu*floats.Norm(x[:p], 1) + g.l2/2*floats.Dot(x[:p], x[:p])
	floats.ScaleTo(gradient[:p], g.l2, x[:p])
	for i, slope := range slopes {
		floats.AddScaled(gradient[:p], slope, g.x.Data[i*p:][:p])
	}
	gradient[p] = floats.Sum(slopes)
	return value
}

// reference is the least value that gonum's BFGS finds near a point, with each weight as a product u·v.
// The l1 norm is then the smooth (u² + v²)/2.
func (g glm) reference(from []float64) float64 {
	p := g.x.Cols
	x, gradient, least := make([]float64, p+1), make([]float64, p+1), math.Inf(1)
	at := func(v []float64) float64 {
		floats.MulTo(x[:p], v[:p], v[p:2*p])
		x[p] = v[2*p]
		value := g.value(gradient, x)
		if value < least {
			least = value
		}
		return value + g.mu*(floats.Dot(v[:2*p], v[:2*p])/2-floats.Norm(x[:p], 1))
	}
	start := append(make([]float64, 2*p), from[p])
	for j, weight := range from[:p] {
		start[j] = math.Sqrt(math.Abs(weight)) + 0.01
		start[p+j] = weight / start[j]
	}
	_, _ = optimize.Minimize(optimize.Problem{Func: at, Grad: func(dst, v []float64) {
		at(v)
		for j := range p {
			dst[j], dst[p+j] = gradient[j]*v[p+j]+g.mu*v[j], gradient[j]*v[j]+g.mu*v[p+j]
		}
		dst[2*p] = gradient[p]
	}}, start, &optimize.Settings{MajorIterations: 150}, &optimize.BFGS{})
	return least
}

func TestBoundsOfLinkedLossesHoldAgainstAnOutsideSolver(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(max(*examples/5, 1)); seed++ {
		d := dice{rand.New(rand.NewPCG(seed, 12))}
		g := d.glm([]string{"cox", "gamma", "cox", "tweedie(1.3)", "binomial"}[seed%5], 10+d.IntN(40), 2+d.IntN(12))
		least := math.Inf(1)
		for _, tol := range []float64{1e-9, 1e-4, 1e-2} {
			got := solve(t, g.example, Options{Tol: tol})
			x := append(slices.Clone(got.Point.Weights), got.Point.Intercept[0])
			value := g.value(make([]float64, len(x)), x)
			if tol == 1e-9 {
				least = min(value, g.reference(x))
			}
			rounding := 1e-12 * (1 + math.Abs(value))
			if got.Status != Converged || !got.Bounded || math.Abs(got.Objective-value) > rounding || value-least > got.Gap*math.Abs(value)+rounding {
				t.Errorf("seed %d, %s at %g: %s, claiming %.14g within %.2g (bound: %v) for %.14g; the least is %.14g",
					seed, g.name, tol, got.Status, got.Objective, got.Gap, got.Bounded, value, least)
			}
		}
	}
}

// survivalExample gives an example the times at which its margins, with noise, run out.
func survivalExample(e example, seed uint64) example {
	d := dice{rand.New(rand.NewPCG(seed, 13))}
	e.loss, e.data.Outputs, e.data.Intercept = loss.Squared(), 1, false
	centred := e
	centred.x = &kernel.Dense{Rows: e.x.Rows, Cols: e.x.Cols, Data: slices.Clone(e.x.Data)}
	for i, entry := range e.x.Data {
		centred.x.Data[i] = math.Tanh(entry - e.x.Data[i%e.x.Cols])
	}
	d.label(&centred, 1, 1, 4)
	e.loss, e.data.Y = loss.Cox(), centred.data.Y
	for i, z := range e.data.Y {
		e.data.Y[i] = cox.Target(math.Round(30*math.Exp(-z/2)), i == 0 || d.chance(0.7))
	}
	return e
}

func TestCoxConvergesUnderEveryPenalty(t *testing.T) {
	converged, proven, count := 0, 0, max(*examples/2, 1)
	for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
		d := dice{rand.New(rand.NewPCG(seed, 14))}
		e := example{loss: loss.Cox(), x: d.matrix(30+int(d.power(1, 2.7)), 2+int(d.power(0.3, 1.8))), data: Data{Outputs: 1, Intercept: true}}
		scaling := d.spoil(&e)
		e.data.X, e.name = e.x, fmt.Sprintf("seed %d: %d×%d %s %s", seed, e.x.Rows, e.x.Cols, scaling, d.penalties(&e, 1))
		e = survivalExample(e, seed)
		got := solve(t, e, Options{Tol: 1e-6})
		if got.Status != Converged || !got.Bounded {
			t.Logf("%s: %s after %.0f passes, gap %.2g (bound: %v)", e.name, got.Status, got.Passes, got.Gap, got.Bounded)
		}
		if got.Status != Converged {
			continue
		}
		if converged++; got.Bounded {
			proven++
		}
		if tight := solve(t, e, Options{Tol: 1e-11, MaxPasses: 100}); tight.Violation <= 1e-10 && got.Objective-tight.Objective > (got.Gap+1e-9)*got.Objective {
			t.Errorf("%s: claimed %.12g within %.2g, and %.12g is possible", e.name, got.Objective, got.Gap, tight.Objective)
		}
	}
	if t.Logf("of %d, %d converged and %d were proven", count, converged, proven); proven*100 < count*95 {
		t.Error("fewer than 95% were proven")
	}
}

// Sparse columns take another Hessian than dense ones, and a ridge on wide data takes none.
func TestCoxIsTheSameOnEveryHessian(t *testing.T) {
	ridge := wideExample("squared")
	ridge.penalties = []prox.Penalty{prox.SquaredL2(0.01)}
	for k, e := range []example{shapedExample(1, "squared", 3000, 300, 5), wideExample("squared"), ridge} {
		if e = survivalExample(e, 1); k < 2 {
			e.penalties = []prox.Penalty{prox.L1(1e-3)}
		}
		sparse := solve(t, e, Options{Tol: 1e-8, Threads: 2})
		e.data.X = e.x
		dense := solve(t, e, Options{Tol: 1e-8, Threads: 2})
		if agree(t, fmt.Sprint("problem ", k), sparse, dense, 2e-8); !sparse.Bounded || !dense.Bounded || sparse.Steps > 40 {
			t.Errorf("problem %d: %d and %d steps, with bounds %v and %v", k, sparse.Steps, dense.Steps, sparse.Bounded, dense.Bounded)
		}
	}
}

func TestCoxNamesAWeightThatRunsAway(t *testing.T) {
	for seed := range uint64(20) {
		d := dice{rand.New(rand.NewPCG(seed, 15))}
		e := survivalExample(example{x: d.matrix(200, 5)}, seed)
		for i, target := range e.data.Y { // two levels' indicators, of which the first has no event
			row := e.x.Data[5*i:]
			if row[2], row[3] = 0, float64(seed%2); !cox.IsEvent(target) && i%3 == 0 {
				row[2], row[3] = 1, 0
			}
		}
		e.data.X = e.x
		if got := solve(t, e, Options{Tol: 1e-6}); got.Status != Unbounded || len(got.Culprits) == 0 || got.Culprits[0] < 2 || slices.Max(got.Culprits) > 3 {
			t.Errorf("seed %d: %s, with the culprits %v", seed, got.Status, got.Culprits)
		}
	}
}

func TestCoxTakesOnlyMethodsOfWholeGradients(t *testing.T) {
	e := dice{rand.New(rand.NewPCG(1, 16))}.glm("cox", 100, 5).example
	agree(t, "ladmm", solve(t, e, Options{Name: "ladmm", Tol: 1e-5, MaxPasses: 5000}), solve(t, e, Options{Tol: 1e-8}), 1e-5)
	s := New(e.data, Options{Name: "acc-sadmm", Tol: 1e-6})
	defer s.Close()
	if _, err := s.Solve(context.Background(), e.problem(), nil); err == nil || !strings.Contains(err.Error(), "not a sum over the rows") {
		t.Errorf("got %v", err)
	}
}

// A path on wide dense data screens its gradients, and inherits each solve's likelihood.
func TestACoxPathMatchesSingleSolves(t *testing.T) {
	e := example{x: dice{rand.New(rand.NewPCG(1, 18))}.matrix(60, 900)}
	floats.AddConst(50, e.x.Data)
	e.data.X = e.x
	e = survivalExample(e, 1)
	s := New(e.data, Options{Tol: 1e-8, Threads: 1})
	defer s.Close()
	var start *Point
	for mu := 0.3; mu > 0.02; mu *= 0.9 {
		e.penalties = []prox.Penalty{prox.L1(mu)}
		got, _ := s.Solve(context.Background(), e.problem(), start)
		agree(t, fmt.Sprint(mu), got, solve(t, e, Options{Tol: 1e-8}), 2e-8)
		start = &got.Point
	}
}
