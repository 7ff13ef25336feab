package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// correlatedExample has dense rows whose neighbouring columns are alike, in either precision.
func correlatedExample(d dice, lossName string, rows, features, outputs int) example {
	e := example{loss: loss.Named(lossName), x: &kernel.Dense{Rows: rows, Cols: features, Data: make([]float64, rows*features)}}
	rho, singles := []float64{0, 0.6, 0.95}[d.IntN(3)], make([]float32, rows*features)
	for i, last := 0, 0.0; i < len(singles); i++ {
		last = rho*last + math.Sqrt(1-rho*rho)*d.NormFloat64()
		singles[i] = float32(last + 0.3)
		e.x.Data[i] = float64(singles[i])
	}
	e.data = Data{X: e.x, Outputs: outputs, Intercept: d.chance(0.8)}
	if d.chance(0.25) {
		e.data.X = &kernel.Dense32{Rows: rows, Cols: features, Data: singles}
	}
	for i, weighted := 0, d.chance(0.3); i < rows && weighted; i++ {
		e.data.Weights = append(e.data.Weights, float64((i+1)%4))
	}
	d.label(&e, 1, 0.3, 2)
	e.name = fmt.Sprintf("%d × %d × %d, correlation %g, %s", rows, features, outputs, rho, lossName)
	return e
}

// textbook runs restarted FISTA, which shares only the atoms with the solver, and returns the objective
// that it reaches. The penalties' proxes, one after another, must be that of their sum.
func textbook(e example, from Point, steps int) float64 {
	n, k, weights := e.x.Rows, e.data.Outputs, len(from.Weights)
	shares, rows := slices.Repeat([]float64{1 / float64(n)}, n), kernel.RowNumbers(n)
	if e.data.Weights != nil {
		kernel.Scale(shares, 1/kernel.Sum(e.data.Weights), e.data.Weights)
	}
	z, slopes, values := make([]float64, n*k), make([]float64, n*k), make([]float64, n)
	smooth := func(x []float64) (value float64, gradient []float64) {
		e.x.Margins(z, x, k, rows)
		for i := range z {
			z[i] += x[weights+i%k]
		}
		e.loss.Eval(values, slopes, z, e.data.Y, k)
		gradient = make([]float64, len(x))
		for i := range slopes {
			if slopes[i] *= shares[i/k]; e.data.Intercept {
				gradient[weights+i%k] += slopes[i]
			}
		}
		e.x.Accumulate(gradient, slopes, k, rows)
		return kernel.Dot(values, shares), gradient
	}
	x := slices.Concat(from.Weights, from.Intercept)
	ahead, move, step, age := slices.Clone(x), make([]float64, len(x)), 1.0, 0.0
	for range steps {
		value, gradient := smooth(ahead)
		next := make([]float64, len(x))
		kernel.Combine(next, 1, ahead, -step, gradient)
		for _, penalty := range e.penalties {
			penalty.Prox(next[:weights], next[:weights], k, step)
		}
		kernel.Combine(move, 1, next, -1, ahead)
		if reached, _ := smooth(next); reached > value+kernel.Dot(gradient, move)+kernel.Dot(move, move)/(2*step)+1e-14 {
			step /= 2
			continue
		}
		if age++; kernel.Dot(move, next) < kernel.Dot(move, x) {
			age = 0
		}
		kernel.Combine(ahead, 1+age/(age+3), next, -age/(age+3), x)
		x, step = next, 1.02*step
	}
	return e.objective(Point{Weights: x[:weights], Intercept: x[weights:]})
}

// checkByTextbook checks that a result has the proven gap that it claims: FISTA, going on from it, gains no more.
func checkByTextbook(t *testing.T, e example, got Result, tol float64) {
	t.Helper()
	mine, least := e.objective(got.Point), textbook(e, got.Point, 150)
	if got.Status != Converged || !got.Bounded || got.Gap > tol || math.Abs(mine-got.Objective) > 1e-10*math.Abs(mine) || mine-least > (got.Gap+1e-12)*math.Abs(mine) {
		t.Errorf("%s, by %s: %s at %.12g (reported %.12g) with gap %.2g (proven: %v), and FISTA reaches %.12g",
			e.name, got.Detail, got.Status, mine, got.Objective, got.Gap, got.Bounded, least)
	}
}

// shapeOfPlan draws a problem of the kind that one way of solving Newton's models is for, and names that.
func shapeOfPlan(seed uint64) (e example, detail string) {
	d := dice{rand.New(rand.NewPCG(seed, 21))}
	lossName, outputs := []string{"squared", "squared", "logistic", "huber"}[d.IntN(4)], 1
	if lossName != "logistic" && d.chance(0.5) {
		outputs = 2 + d.IntN(6)
	}
	mu, short, long := d.power(-2.5, -1), 30+d.IntN(50), 240+d.IntN(200)
	switch seed % 4 {
	case 0, 1:
		if d.chance(0.2) {
			lossName, outputs = "softmax", 3
		}
		if d.chance(0.4) {
			short, long = long, short
		}
		e, detail = correlatedExample(d, lossName, short, long, outputs), "block coordinate descent"
		var all []int
		for j := d.IntN(3); j < long; j++ { // a few weights may be in no group
			all = append(all, j)
		}
		e.penalties = []prox.Penalty{prox.GroupLasso(mu, long, slices.Collect(slices.Chunk(all, 1+d.IntN(8))))}
		if outputs > 1 && d.chance(0.5) {
			e.penalties[0] = prox.L21(mu)
		}
		if seed%4 == 1 {
			e.penalties = slices.Insert(e.penalties, 0, prox.L1(mu*d.power(-3, 0.5)))
		}
		if d.chance(0.3) {
			e.penalties = append(e.penalties, prox.SquaredL2(mu*d.power(-3, 1)))
		}
	case 2:
		e, detail = correlatedExample(d, lossName, short, long, outputs), "a factor over the rows"
		e.penalties = []prox.Penalty{[]prox.Penalty{prox.Nuclear(3 * mu), prox.LInf(10 * mu)}[d.IntN(2)]}
		if d.chance(0.3) {
			e.penalties = append(e.penalties, prox.SquaredL2(mu))
		}
	default:
		if d.chance(0.3) {
			lossName, outputs = "softmax", 3
		}
		e, detail = correlatedExample(d, lossName, []int{short, 2 * long}[d.IntN(2)], long+200, outputs), "conjugate gradients"
		if e.penalties = []prox.Penalty{prox.SquaredL2(d.power(-4, 0))}; d.chance(0.3) {
			e.data.X = linop.Dense(e.x.Rows, e.x.Cols, e.x.Data).Entries()
		}
		if _, sparse := e.data.X.(*kernel.CSR); sparse || lossName == "squared" {
			detail = "" // a dense Hessian may cost less
		}
	}
	e.name = fmt.Sprintf("seed %d: %s, %d penalties", seed, e.name, len(e.penalties))
	return e, detail
}

func TestEveryKindOfModelAgreesWithFISTA(t *testing.T) {
	const tol = 1e-6
	for seed := range uint64(max(*examples/10, 1)) {
		e, detail := shapeOfPlan(*firstSeed + seed)
		got := solve(t, e, Options{Tol: tol, Threads: 1 + int(seed/4%2)})
		t.Logf("%s: %.0f passes, %.1f ms", e.name, got.Passes, 1e3*got.Seconds)
		if checkByTextbook(t, e, got, tol); !strings.Contains(got.Detail, detail) {
			t.Errorf("%s was solved by %s", e.name, got.Detail)
		}
	}
}

func TestRotationInvariantPenaltiesAreSolvedInTheRowsSpan(t *testing.T) {
	const tol = 1e-6
	for seed := range uint64(max(*examples/25, 1)) {
		d, outputs := dice{rand.New(rand.NewPCG(*firstSeed+seed, 23))}, []int{1, 1, 3, 4}[seed%4]
		e := correlatedExample(d, []string{"logistic", "squared", "softmax", "squared"}[seed%4], 30, 200, outputs)
		copy(e.x.Data, e.x.Data[e.x.Cols:][:e.x.Cols]) // a repeated row
		e.data.X = e.x
		s := New(e.data, Options{Tol: tol, Threads: 1 + int(seed/4%2)})
		defer s.Close()
		for _, mu := range []float64{0.3, 0.03} {
			if e.penalties = []prox.Penalty{prox.SquaredL2(mu)}; seed%4 == 3 {
				e.penalties[0] = prox.Nuclear(mu)
			}
			got, err := s.Solve(t.Context(), e.problem(), nil)
			if err != nil {
				t.Fatal(err)
			}
			if checkByTextbook(t, e, got, tol); !strings.Contains(got.Detail, "span of the rows") || got.Epoch > 1 {
				t.Errorf("%s took %d epochs by %s", e.name, got.Epoch, got.Detail)
			}
		}
	}
}
