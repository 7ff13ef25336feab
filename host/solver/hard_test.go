package solver

import (
	"context"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// fromFile reads a table whose last column is the target. With no other column it is a signal.
func fromFile(t *testing.T, path string, l loss.Loss, penalties ...prox.Penalty) example {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	e := example{name: path, loss: l, penalties: penalties, x: &kernel.Dense{Rows: len(lines) - 1, Cols: len(lines[0]) - 1}}
	e.data = Data{X: e.x, Outputs: 1, Intercept: true}
	for _, line := range lines[1:] {
		for j, text := range line {
			value, err := strconv.ParseFloat(text, 64)
			switch {
			case err != nil:
				t.Fatal(err)
			case j < e.x.Cols:
				e.x.Data = append(e.x.Data, value)
			case l.Traits().Targets == loss.TwoClasses:
				e.data.Y = append(e.data.Y, math.Copysign(1, value-0.5))
			default:
				e.data.Y = append(e.data.Y, value)
			}
		}
	}
	if labels := e.data.Y; l.Traits().Targets == loss.Classes {
		e.data.Outputs = int(slices.Max(labels)) + 1
		e.data.Y = make([]float64, len(labels)*e.data.Outputs)
		for i, label := range labels {
			e.data.Y[i*e.data.Outputs+int(label)] = 1
		}
	}
	if e.x.Cols == 0 {
		e.x.Cols, e.data.X = e.x.Rows, nil
	}
	return e
}

const diabetes = "../../examples/data/diabetes.csv"

func sumIs(total float64, features int) prox.Penalty {
	return prox.Equal([]float64{total}).Of(linop.Dense(1, features, slices.Repeat([]float64{1}, features)))
}

// The optima come from exact rationals, or from CVXPY on well-conditioned forms of the problems.
func TestHardProblemsAreSolvedWithAProof(t *testing.T) {
	read := func(name string, l loss.Loss, penalties ...prox.Penalty) example {
		return fromFile(t, "testdata/"+name+".csv", l, penalties...)
	}
	noIntercept := read("constant-beside-offset", loss.Logistic())
	noIntercept.data.Intercept = false
	for _, c := range []struct {
		example
		optimum, within float64
	}{
		{read("years", loss.Squared()), 0.0018378721691142189, 1e-6},
		{read("years4", loss.Squared()), 0.003982350240420555, 1e-6},
		{read("start-end", loss.Squared()), 0.04756115385696671, 1e-6},
		{read("start-end", loss.Squared(), prox.L1(0.01)), 0.0571839435520065, 1e-6},
		{read("start-end", loss.Squared(), prox.SquaredL2(0.01)), 0.04988342688719231, 1e-6},
		{read("start-end", loss.Huber(0.3)), 0.03967183852414877, 1e-6},
		{read("33-classes", loss.Softmax(), prox.L1(1e-4)), 0.04336, 1e-4},
		{read("33-classes-twins", loss.Softmax(), prox.SquaredL2(1e-4)), 2.85, 1e-4},
		{read("poisson-wide", loss.Poisson(), prox.L1(1)), -140505.086143, 1e-6},
		{noIntercept, 0.4489691268, 1e-6},
		{read("tiny-penalty", loss.Squared(), prox.L1(1e-12)), 4.966955576e-12, 1e-6},
		{read("trend", loss.Squared(), prox.L1(1610.6327548129827).Of(linop.Diff(500, 4))), 0.0026741821496641277, 1e-6},
		{fromFile(t, diabetes, loss.Quantile(0.5, 0.1), prox.L21(0.001), sumIs(100, 10)), 21.83565421850231, 3e-6},
	} {
		got := solve(t, c.example, Options{Tol: 1e-6})
		if got.Status != Converged || !got.Bounded || !(math.Abs(got.Objective-c.optimum) <= c.within*math.Abs(c.optimum)) {
			t.Errorf("%s: %s at %.12g (proven: %v), not %.12g", c.name, got.Status, got.Objective, got.Bounded, c.optimum)
		}
	}
}

func TestTheFallbackKeepsExactZeros(t *testing.T) {
	if got := solve(t, fromFile(t, "testdata/poisson-wide.csv", loss.Poisson(), prox.L1(1)), Options{Tol: 1e-6}); got.Nonzeros != 12 {
		t.Errorf("%d nonzeros, not 12", got.Nonzeros)
	}
}

func TestAHugePenaltyIsNotInfeasible(t *testing.T) {
	got := solve(t, fromFile(t, diabetes, loss.Squared(), prox.L1(1e15), sumIs(1, 10)), Options{Tol: 1e-6})
	if total := kernel.Sum(got.Point.Weights); got.Status != Converged || math.Abs(total-1) > 1e-9 || math.Abs(got.Objective/1e15-1) > 1e-6 {
		t.Errorf("%s at %g, with weights that sum to %g", got.Status, got.Objective, total)
	}
}

func TestATargetsOffsetOnlyMovesTheIntercept(t *testing.T) {
	const offset = 1.7e9
	for _, l := range []loss.Loss{loss.Squared(), loss.Huber(1), loss.Formula("log(cosh(z-y))")} {
		far, near := fromFile(t, "testdata/offset-target.csv", l, prox.L1(0.05)), fromFile(t, "testdata/offset-target.csv", l, prox.L1(0.05))
		for i := range near.data.Y {
			near.data.Y[i] -= offset // which is exact
		}
		for _, name := range []string{auto, "svrg-admm"} {
			got, want := solve(t, far, Options{Name: name, Tol: 1e-6}), solve(t, near, Options{Tol: 1e-9})
			if agree(t, l.Spec().Name+" by "+name, got, want, 1e-6); math.Abs(got.Point.Intercept[0]-offset-want.Point.Intercept[0]) > 1e-2 {
				t.Errorf("%s by %s: intercept %v", l.Spec().Name, name, got.Point.Intercept)
			}
		}
	}
}

func TestAColumnThatIsConstantUpToRoundingGetsNoWeight(t *testing.T) {
	if got := solve(t, fromFile(t, "testdata/near-constant.csv", loss.Squared()), Options{Tol: 1e-6}); got.Status != Converged || got.Point.Weights[2] != 0 {
		t.Errorf("%s with weights %v", got.Status, got.Point.Weights)
	}
}

func TestColumnsBeyondFloat64AreNamed(t *testing.T) {
	const n, degree = 40, 6
	e := example{loss: loss.Squared(), x: &kernel.Dense{Rows: n, Cols: degree + 1}}
	for i := range n {
		e.x.Data = append(e.x.Data, math.Sin(float64(i*i)))
		for power := range degree {
			e.x.Data = append(e.x.Data, math.Pow(float64(1981+i), float64(power+1)))
		}
		e.data.Y = append(e.data.Y, math.Cos(float64(i)/4))
	}
	e.data = Data{X: e.x, Y: e.data.Y, Outputs: 1, Intercept: true}
	if got := solve(t, e, Options{Tol: 1e-6}); got.Status != IllConditioned || len(got.Culprits) < 4 || slices.Contains(got.Culprits, 0) {
		t.Errorf("%s, naming the columns %v", got.Status, got.Culprits)
	}
}

func TestDependentColumnsAreNoFault(t *testing.T) {
	e := fromFile(t, diabetes, loss.Squared())
	want := ridgeOptimum(e, 0)
	wider := &kernel.Dense{Rows: e.x.Rows, Cols: e.x.Cols + 2}
	for row := range slices.Chunk(e.x.Data, e.x.Cols) { // a total in decimals, and a change of units
		total, _ := strconv.ParseFloat(strconv.FormatFloat(row[2]+row[3]+row[8], 'g', 15, 64), 64)
		wider.Data = append(append(wider.Data, row...), total, 1.8*row[4]+32)
	}
	e.x, e.data.X = wider, wider
	agree(t, "dependent columns", solve(t, e, Options{Tol: 1e-6}), Result{Status: Converged, Progress: Progress{Objective: want}}, 1e-6)
}

// separableInPart has overlapping classes, and a last column that is 1 in three rows of one class.
// Mixed, no single column shows that.
func separableInPart(l loss.Loss, mixed bool) example {
	e := shapedExample(3, "logistic", 200, 4, 100)
	d := dice{rand.New(rand.NewPCG(1, 13))}
	for i, row := range slices.Collect(slices.Chunk(e.x.Data, 4)) {
		if row[3], e.data.Y[i] = 0, math.Copysign(1, row[0]-0.5+d.NormFloat64()); i < 3 {
			row[3], e.data.Y[i] = 1, 1
		}
		if mixed {
			row[3] += 2 * row[1]
		}
	}
	e.loss, e.penalties, e.data.X = l, nil, e.x
	return e
}

func TestNoMinimiserNamesTheWeightsThatRunAway(t *testing.T) {
	counts := separableInPart(loss.Poisson(), false)
	for i := range counts.data.Y {
		counts.data.Y[i] = float64(min(i/3, 1+i%3))
	}
	partlyHeld := separableInPart(loss.Logistic(), false)
	partlyHeld.penalties = []prox.Penalty{prox.WeightedL1(0.01, []float64{1, 1, 1, 0}), prox.NonNegative()}
	for name, c := range map[string]struct {
		example
		want []int
	}{
		"a tie at 0":  {fromFile(t, "testdata/partly-separable.csv", loss.Logistic()), []int{0}},
		"one column":  {separableInPart(loss.Logistic(), false), []int{3}},
		"two columns": {separableInPart(loss.Logistic(), true), []int{1, 3}},
		"formula":     {separableInPart(loss.Formula("log(1+exp(-y*z))"), true), []int{1, 3}},
		"zero counts": {counts, []int{3}},
		"partly held": {partlyHeld, []int{3}},
	} {
		for _, method := range []string{auto, sadmm.Adaptive} {
			if got := solve(t, c.example, Options{Name: method, Tol: 1e-6}); got.Status != Unbounded || !slices.Equal(got.Culprits, c.want) {
				t.Errorf("%s by %s: %s, naming %v", name, method, got.Status, got.Culprits)
			}
		}
	}
}

// A table of levels, one of which has only three rows, all of one class. Its factors are complete, so
// their columns are dependent. Newton's own step must give the proof: the barrier method takes far longer.
func TestARareLevelOfOneClassIsFoundAndNamedAlone(t *testing.T) {
	const rows, factors, levels = 3000, 5, 6
	d := dice{rand.New(rand.NewPCG(1, 15))}
	e := example{loss: loss.Logistic(), x: &kernel.Dense{Rows: rows, Cols: factors * levels, Data: make([]float64, rows*factors*levels)}}
	for i, row := range slices.Collect(slices.Chunk(e.x.Data, e.x.Cols)) {
		for f := range factors {
			row[f*levels+d.IntN(levels-1)] = 1
		}
		e.data.Y = append(e.data.Y, math.Copysign(1, row[0]-row[levels]+d.NormFloat64()))
		if i < 3 {
			clear(row[:levels])
			row[levels-1], e.data.Y[i] = 1, -1
		}
	}
	e.data.Outputs, e.data.Intercept = 1, true
	for _, e.data.X = range []kernel.Matrix{e.x, linop.Dense(rows, e.x.Cols, e.x.Data).Entries()} {
		got := solve(t, e, Options{Tol: 1e-6})
		if got.Status != Unbounded || !slices.Equal(got.Culprits, []int{levels - 1}) || strings.Contains(got.Detail, "barrier") {
			t.Errorf("%s by %s, naming %v", got.Status, got.Detail, got.Culprits)
		}
	}
}

// Newton's method would otherwise go on until the loss is 1e-12, where few rows have any curvature left.
func TestSeparableClassesEndOnceTheyAreSeparated(t *testing.T) {
	const rows, features, classes = 300, 8, 4
	d := dice{rand.New(rand.NewPCG(1, 17))}
	e := example{loss: loss.Softmax(), x: gaussianMatrix(d, rows, features)}
	e.data = Data{X: e.x, Y: make([]float64, rows*classes), Outputs: classes, Intercept: true}
	for i, row := range slices.Collect(slices.Chunk(e.x.Data, features)) {
		e.data.Y[i*classes+slices.Index(row, slices.Max(row[:classes]))] = 1
	}
	if got := solve(t, e, Options{Tol: 1e-6}); got.Status != Unbounded || got.Objective < 1e-6 || got.Objective > math.Ln2/rows*classes {
		t.Errorf("%s at %g after %g passes", got.Status, got.Objective, got.Passes)
	}
}

// With more columns than rows, both the loss and a penalty on a few sums can be 0. What is left is the
// rounding of those sums, which large weights on the columns of small scale would multiply.
func TestAnOptimumOfZeroIsReachedInMixedUnits(t *testing.T) {
	const rows, features, sums = 20, 100, 3
	for seed := range uint64(5) {
		d := dice{rand.New(rand.NewPCG(seed, 16))}
		e := example{loss: loss.Squared(), x: gaussianMatrix(d, rows, features), data: Data{Y: d.normals(rows), Outputs: 1}}
		for i := range e.x.Data {
			e.x.Data[i] *= math.Pow10(i%features%8 - 3)
		}
		e.data.X, e.penalties = e.x, []prox.Penalty{prox.L1(1).Of(linop.Dense(sums, features, d.normals(sums*features)))}
		got := solve(t, e, Options{Tol: 1e-6})
		atZero := e.objective(Point{Weights: make([]float64, features)})
		if left := e.objective(got.Point); got.Status != Converged || left > 1e-17*atZero {
			t.Errorf("seed %d: %s at %g of the objective at 0", seed, got.Status, left/atZero)
		}
	}
}

func TestAMinimiserIsNotCalledUnbounded(t *testing.T) {
	with := func(l loss.Loss, penalties ...prox.Penalty) example {
		e := separableInPart(l, false)
		e.penalties = penalties
		return e
	}
	for name, e := range map[string]example{
		"a hinge becomes flat": with(loss.SquaredHinge()),
		"a tiny penalty":       with(loss.Logistic(), prox.L1(1e-12)),
		"a bound in the way":   with(loss.Logistic(), prox.Box(math.Inf(-1), 50)),
		"a far optimum":        with(loss.Formula("z*z/2 - 1e9*z*(2+y)")),
	} {
		if got := solve(t, e, Options{Tol: 1e-6}); got.Status != Converged {
			t.Errorf("%s: %s", name, got.Status)
		}
	}
}

// The last weight's column is a millionth of the others, and it carries most of the target.
func TestASumWithAColumnInOtherUnits(t *testing.T) {
	const n, features = 2500, 1010
	d := dice{rand.New(rand.NewPCG(1, 14))}
	e := example{loss: loss.Squared(), x: &kernel.Dense{Rows: n, Cols: features, Data: d.normals(n * features)}}
	planted := make([]float64, features)
	planted[0], planted[features-1] = 1, 3e6
	for row := range slices.Chunk(e.x.Data, features) {
		row[features-1] *= 1e-6
		e.data.Y = append(e.data.Y, kernel.Dot(row, planted)+d.NormFloat64())
	}
	e.data.Outputs = 1
	s := New(Data{}, Options{Tol: 1e-4, Threads: 1})
	defer s.Close()
	got, err := s.Solve(context.Background(), &problem.Problem{Sum: sumOf(e)}, nil)
	if above := e.objective(Point{Weights: planted}); err != nil || got.Status != Converged || got.Objective > above {
		t.Errorf("%s at %g, where the planted weights give %g (%v)", got.Status, got.Objective, above, err)
	}
}

func TestATimeLimitLeavesTheBudgetOfPasses(t *testing.T) {
	e := fromFile(t, diabetes, loss.Squared(), prox.L1(1))
	s := New(e.data, Options{Tol: 1e-6, MaxTime: time.Hour})
	defer s.Close()
	d, err := newDriver(context.Background(), s.bind(e.problem()), s.options, s.team, origin{})
	if err != nil || d.mostPasses() != d.engine.DefaultPasses() {
		t.Errorf("a budget of %v passes (%v)", d.mostPasses(), err)
	}
}
