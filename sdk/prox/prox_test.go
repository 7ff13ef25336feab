package prox_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
	"github.com/admmhost/admmhost/sdk/sdktest"
)

const rows, cols = 7, 3

func gaussian(random *rand.Rand, scale float64) []float64 {
	x := make([]float64, rows*cols)
	for i := range x {
		x[i] = scale * random.NormFloat64()
	}
	return x
}

// atom pairs a penalty with its definition: a value, and for a constraint how far x breaks it.
type atom struct {
	penalty       prox.Penalty
	value, breach func(x *mat.Dense) float64
}

func sumOver(term func(i, j int, v float64) float64) func(x *mat.Dense) float64 {
	return func(x *mat.Dense) float64 {
		var terms mat.Dense
		terms.Apply(term, x)
		return mat.Sum(&terms)
	}
}

func flat(x *mat.Dense) []float64 { return x.RawMatrix().Data }

func groupSum(groups [][]int, weights ...float64) func(x *mat.Dense) float64 {
	return func(x *mat.Dense) (total float64) {
		for k, group := range groups {
			var entries []float64
			for _, i := range group {
				entries = append(entries, x.RawRowView(i)...)
			}
			total += weights[k] * floats.Norm(entries, 2)
		}
		return total
	}
}

func penalties() map[string]atom {
	byRow := []float64{1, 0, 2, 0.5, 1, 3, 0.1}
	byEntry := floats.Span(make([]float64, rows*cols), 2, 0)
	byEntry[len(byEntry)-1] = 0 // with a fused multiply-add, Span ends at -1e-16
	groups := [][]int{{6, 0}, {}, {2, 3, 4}, {1}}
	l1 := sumOver(func(_, _ int, v float64) float64 { return 0.3 * math.Abs(v) })
	return map[string]atom{
		"L1":                {penalty: prox.L1(0.3), value: l1},
		"L1 at 0":           {penalty: prox.L1(0), value: func(*mat.Dense) float64 { return 0 }},
		"SquaredL2":         {penalty: prox.SquaredL2(3), value: sumOver(func(_, _ int, v float64) float64 { return 1.5 * v * v })},
		"ElasticNet":        {penalty: prox.ElasticNet(0.3, 2), value: sumOver(func(_, _ int, v float64) float64 { return 0.3*math.Abs(v) + v*v })},
		"WeightedL1":        {penalty: prox.WeightedL1(2, byRow), value: sumOver(func(i, _ int, v float64) float64 { return 2 * byRow[i] * math.Abs(v) })},
		"EntryWeightedL1":   {penalty: prox.EntryWeightedL1(1, byEntry), value: sumOver(func(i, j int, v float64) float64 { return byEntry[i*cols+j] * math.Abs(v) })},
		"BoundedElasticNet": {penalty: prox.BoundedElasticNet(0.3, 2, byRow, nil, nil), value: sumOver(func(i, _ int, v float64) float64 { return byRow[i] * (0.3*math.Abs(v) + v*v) })},
		"L2":                {penalty: prox.L2(2), value: func(x *mat.Dense) float64 { return 2 * mat.Norm(x, 2) }},
		"LInf":              {penalty: prox.LInf(2), value: func(x *mat.Dense) float64 { return 2 * floats.Norm(flat(x), math.Inf(1)) }},
		"L21":               {penalty: prox.L21(2), value: groupSum([][]int{{0}, {1}, {2}, {3}, {4}, {5}, {6}}, 2, 2, 2, 2, 2, 2, 2)},
		"GroupLasso":        {penalty: prox.GroupLasso(2, rows, [][]int{{0, 5, 6}, {1, 2, 3, 4}}), value: groupSum([][]int{{0, 5, 6}, {1, 2, 3, 4}}, 2, 2)},
		"WeightedGroups":    {penalty: prox.WeightedGroupLasso(2, rows, groups, []float64{1, 1, 2, 0}), value: groupSum(groups, 2, 2, 4, 0)},
		"Nuclear": {penalty: prox.Nuclear(2), value: func(x *mat.Dense) float64 {
			var svd mat.SVD
			svd.Factorize(x, mat.SVDNone)
			return 2 * floats.Sum(svd.Values(nil))
		}},
		"SortedL1": {penalty: prox.SortedL1(0.5, byEntry), value: func(x *mat.Dense) (total float64) {
			for k, v := range slices.SortedFunc(slices.Values(flat(x)), func(a, b float64) int { return cmp.Compare(b*b, a*a) }) {
				total += 0.5 * byEntry[k] * math.Abs(v)
			}
			return total
		}},
		"TV1D": {penalty: prox.TV1D(0.6), value: func(x *mat.Dense) float64 {
			return sumOver(func(i, j int, v float64) float64 { return 0.6 * math.Abs(v-x.At(max(i-1, 0), j)) })(x)
		}},
		"Linear": {penalty: prox.Linear(-2, byEntry), value: sumOver(func(i, j int, v float64) float64 { return -2 * byEntry[i*cols+j] * v })},
		"Custom": {value: l1, penalty: prox.Custom(prox.Funcs{
			Value: func(x []float64, _ int) float64 { return 0.3 * floats.Norm(x, 1) },
			Prox: func(dst, v []float64, _ int, step float64) {
				for i := range v {
					dst[i] += math.Copysign(max(math.Abs(v[i])-0.3*step, 0), v[i])
					v[i] = math.NaN()
				}
			},
		})},
	}
}

func constraints() map[string]atom {
	lower, upper := floats.Span(make([]float64, rows*cols), -2, 1), floats.Span(make([]float64, rows*cols), -1, 1)
	outside := func(bounds func(k int) (lower, upper float64)) func(x *mat.Dense) float64 {
		return sumOver(func(i, j int, v float64) float64 {
			least, most := bounds(i*cols + j)
			return max(least-v, v-most, 0)
		})
	}
	negative := outside(func(int) (_, _ float64) { return 0, math.Inf(1) })
	return map[string]atom{
		"Box":         {penalty: prox.Box(0.2, 1), breach: outside(func(int) (_, _ float64) { return 0.2, 1 })},
		"NonNegative": {penalty: prox.NonNegative(), breach: negative},
		"Between":     {penalty: prox.Between(lower, upper), breach: outside(func(k int) (_, _ float64) { return lower[k], upper[k] })},
		"AtMost":      {penalty: prox.Between(nil, upper), breach: outside(func(k int) (_, _ float64) { return math.Inf(-1), upper[k] })},
		"RowBounds":   {penalty: prox.BoundedElasticNet(0, 0, nil, lower[:rows], []float64{0.5}), breach: outside(func(k int) (_, _ float64) { return lower[k/cols], 0.5 })},
		"Equal":       {penalty: prox.Equal(lower), breach: outside(func(k int) (_, _ float64) { return lower[k], lower[k] })},
		"EqualWhere": {penalty: prox.EqualWhere(slices.Repeat([]bool{true, false, false}, rows), lower), breach: sumOver(func(i, j int, v float64) float64 {
			return math.Abs(v-lower[i*cols+j]) * float64(spec.Flag(j == 0))
		})},
		"L1Ball":      {penalty: prox.L1Ball(2), breach: func(x *mat.Dense) float64 { return floats.Norm(flat(x), 1) - 2 }},
		"L1Ball at 0": {penalty: prox.L1Ball(0), breach: func(x *mat.Dense) float64 { return floats.Norm(flat(x), 1) }},
		"L2Ball":      {penalty: prox.L2Ball(2), breach: func(x *mat.Dense) float64 { return mat.Norm(x, 2) - 2 }},
		"Simplex": {penalty: prox.Simplex(2), breach: func(x *mat.Dense) float64 {
			total := negative(x)
			for j := range cols {
				total += math.Abs(mat.Sum(x.ColView(j)) - 2)
			}
			return total
		}},
	}
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-10*(1+math.Abs(a)+math.Abs(b)) }

func TestEveryAtom(t *testing.T) {
	all := penalties()
	maps.Copy(all, constraints())
	for name, a := range all {
		t.Run(name, func(t *testing.T) {
			sdktest.Prox(t, a.penalty, rows, cols)
			decoded, err := prox.Decode(a.penalty.Spec())
			if err != nil || decoded.Traits() != a.penalty.Traits() || decoded.Traits().Constraint != (a.breach != nil) {
				t.Fatalf("decoded with traits %+v: %v", decoded, err)
			}
			random := rand.New(rand.NewPCG(1, 1))
			for trial := range 200 {
				v, step := gaussian(random, math.Exp(random.NormFloat64())), math.Exp(2*random.NormFloat64())
				for i := 0; trial%3 == 0 && i < len(v); i++ {
					v[i] = math.Round(v[i]) // ties and zeros
				}
				p, inPlace := make([]float64, len(v)), slices.Clone(v)
				a.penalty.Prox(p, v, cols, step)
				if decoded.Prox(inPlace, inPlace, cols, step); !slices.Equal(p, inPlace) {
					t.Fatalf("decoded and in place, the prox is %v, not %v", inPlace, p)
				}
				a.checkDefinition(t, v, p)
				checkSeparable(t, a.penalty.Function, v, p, step)
				checkConjugate(t, a.penalty.Function, v, p, cols, step)
			}
		})
	}
}

func TestEveryRegisteredAtomIsTested(t *testing.T) {
	untested := maps.Clone(prox.Catalogue)
	for _, a := range slices.AppendSeq(slices.Collect(maps.Values(penalties())), maps.Values(constraints())) {
		delete(untested, a.penalty.Spec().Name)
	}
	for _, a := range shaped() {
		delete(untested, a.penalty.Spec().Name)
	}
	for name := range untested {
		t.Errorf("%s needs a definition among the penalties or the constraints", name)
	}
}

func TestZeroRowsChangeNothing(t *testing.T) {
	all := penalties()
	maps.Copy(all, constraints())
	padded := func(x []float64) []float64 {
		return slices.Concat(make([]float64, cols), x[:2*cols], make([]float64, 2*cols), x[2*cols:])
	}
	v := gaussian(rand.New(rand.NewPCG(1, 1)), 1)
	for name, a := range all {
		if !a.penalty.Traits().ZeroRows {
			if slices.Contains([]string{"Nuclear", "L21", "L1Ball"}, name) {
				t.Errorf("%s lacks the trait", name)
			}
			continue
		}
		p, wide := slices.Clone(v), padded(v)
		if got, want := a.penalty.Value(wide, cols), a.penalty.Value(v, cols); !near(got, want) {
			t.Errorf("%s: zero rows change the value from %v to %v", name, want, got)
		}
		a.penalty.Prox(p, p, cols, 0.5)
		a.penalty.Prox(wide, wide, cols, 0.5)
		if !slices.EqualFunc(wide, padded(p), func(a, b float64) bool { return near(a, b) && (a == 0) == (b == 0) }) {
			t.Errorf("%s: zero rows change the prox from %v to %v", name, p, wide)
		}
	}
}

func (a atom) checkDefinition(t *testing.T, v, p []float64) {
	t.Helper()
	want := 0.0
	if a.value != nil {
		want = a.value(mat.NewDense(rows, cols, v))
	}
	if got := a.penalty.Value(v, cols); !near(got, want) {
		t.Fatalf("value %v, want %v", got, want)
	}
	if a.breach == nil {
		return
	}
	if breach := a.breach(mat.NewDense(rows, cols, p)); breach > 1e-12 {
		t.Fatalf("the prox breaks its constraint by %v", breach)
	}
}

func checkSeparable(t *testing.T, f prox.Function, v, p []float64, step float64) {
	t.Helper()
	s, ok := f.(prox.Separable)
	for i := 0; ok && i < len(v); i++ {
		if x := s.Entry(i, cols).Minimize(1/step, v[i]/step); !near(x, p[i]) {
			t.Fatalf("entry %d's term gives %v, and the prox %v", i, x, p[i])
		}
	}
}

// checkConjugate uses that Fenchel-Young is an equality just at the prox, and an inequality elsewhere.
func checkConjugate(t *testing.T, f prox.Function, v, p []float64, cols int, step float64) {
	t.Helper()
	d, ok := f.(prox.Dual)
	if !ok {
		if _, affine := f.(prox.Affine); f.Spec().Call == nil && !affine {
			t.Fatal("a catalogue atom has no conjugate")
		}
		return
	}
	u := floats.SubTo(make([]float64, len(v)), v, p)
	floats.Scale(1/step, u)
	shrink, gap := d.Shrink(u, cols), f.Value(p, cols)+d.Conjugate(u, cols)-floats.Dot(u, p)
	if math.Abs(shrink-1) > 1e-8 || math.Abs(gap) > 1e-10*(1+floats.Dot(v, v))*(1+1/step) {
		t.Fatalf("at the prox's subgradient, Shrink is %v and the gap %v", shrink, gap)
	}
	floats.ScaleTo(u, d.Shrink(v, cols), v)
	if gap := f.Value(p, cols) + d.Conjugate(u, cols) - floats.Dot(u, p); gap < -1e-9 {
		t.Fatalf("Fenchel-Young fails by %v", gap)
	}
}

func TestShrinkEndsOnTheDualBall(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, name := range []string{"L1", "L2", "LInf", "L21", "GroupLasso", "Nuclear", "SortedL1", "TV1D"} {
		f := penalties()[name].penalty.Function.(prox.Dual)
		u, p := gaussian(random, 10), make([]float64, rows*cols)
		for i := range (rows - 1) * cols {
			p[(rows-1)*cols+i%cols] -= u[i]
		}
		copy(u[(rows-1)*cols:], p[(rows-1)*cols:]) // columns sum to 0, as total variation needs
		// A norm's prox is 0 just inside its dual ball.
		for _, factor := range []float64{0.999, 1.001} {
			f.Prox(p, floats.ScaleTo(p, factor*f.Shrink(u, cols), u), cols, 1)
			if inside := floats.Norm(p, 1) < 1e-12; inside != (factor < 1) {
				t.Errorf("%s: at %v of the shrunk point, inside is %v", name, factor, inside)
			}
		}
	}
}

func TestOverlappingGroups(t *testing.T) {
	groups := [][]int{{0, 1, 2}, {2, 3}, {0, 5}}
	p, w := prox.GroupLasso(2, rows, groups), gaussian(rand.New(rand.NewPCG(3, 3)), 1)
	sdktest.Prox(t, p, rows, cols)
	copies := make([]float64, 7*cols)
	p.Operator.Apply(copies, w, cols)
	if got, want := p.Value(copies, cols), groupSum(groups, 2, 2, 2)(mat.NewDense(rows, cols, w)); !near(got, want) {
		t.Errorf("value %v, want %v", got, want)
	}
}

func TestOfComposes(t *testing.T) {
	op, got := prox.L1(1).Of(linop.Diff(3, 1)).Of(linop.Select(4, []int{3, 0, 1})).Operator, make([]float64, 2)
	if op.Apply(got, []float64{1, 2, 4, 8}, 1); !slices.Equal(got, []float64{-7, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestOfRefusesNil(t *testing.T) {
	for _, p := range []prox.Penalty{prox.L1(1).Of(nil), prox.L1(1).Of(nil).Of(linop.Chain(2)), prox.L1(1).Of(linop.Chain(2)).Of(nil)} {
		if err := p.Operator.Check(); !fault.IsInput(err) || !strings.Contains(err.Error(), "Penalty.Of") {
			t.Errorf("got %v", err)
		}
	}
}

func TestBrokenConstraintKeepsTheRestOfItsValue(t *testing.T) {
	positiveL1 := prox.Custom(prox.Funcs{
		Constraint: true,
		Value: func(x []float64, _ int) float64 {
			if slices.Min(x) < 0 {
				return math.Inf(1)
			}
			return floats.Sum(x)
		},
		Prox: func(dst, v []float64, _ int, step float64) {
			for i := range v {
				dst[i] = max(v[i]-step, 0)
			}
		},
	})
	if got := positiveL1.Value([]float64{3, -1e-12, 4}, 1); got != 7 {
		t.Errorf("got %v, want 7", got)
	}
}

func TestNaNReachesTheResult(t *testing.T) {
	for name, a := range penalties() {
		v := gaussian(rand.New(rand.NewPCG(4, 4)), 1)
		v[7] = math.NaN()
		if a.penalty.Prox(v, v, cols, 0.1); !floats.HasNaN(v) {
			t.Errorf("%s hides a NaN", name)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for want, p := range map[string]prox.Penalty{
		"prox.L1: mu must be 0 or more, not -1":             prox.L1(-1),
		"prox.Nuclear: mu must be finite, not NaN":          prox.Nuclear(math.NaN()),
		"weights (one a row) has 2 entries where 7":         prox.WeightedL1(1, []float64{1, 2}),
		"weights[1] must be 0 or more, not -2":              prox.WeightedL1(1, []float64{1, -2}),
		"lower bound 2 and the upper bound 1":               prox.Box(2, 1),
		"the upper bound 0, at entry 1":                     prox.Between([]float64{0, 1}, []float64{0, 0}),
		"upper has 1 entries where 2":                       prox.Between([]float64{0, 1}, []float64{0}),
		"prox.Equal: b has 0 entries where 21":              prox.Equal(nil),
		"a group's member must be from 0 to 6, not 7":       prox.GroupLasso(1, rows, [][]int{{7}}),
		"n is 3, but what it penalises has 7 rows":          prox.GroupLasso(1, 3, [][]int{{1}}),
		"weights must not rise, but weights[1] = 2 follows": prox.SortedL1(1, []float64{1, 2}),
		"prox.Simplex: total must be above 0":               prox.Simplex(0),
		`prox "mine": Prox is missing`:                      prox.Custom(prox.Funcs{Name: "mine"}),
	} {
		if err := p.Check(rows, cols); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	if _, err := prox.Decode(prox.L1(1).Of(linop.Chain(3)).Spec()); !fault.IsInput(err) {
		t.Errorf("an operator is dropped, with error %v", err)
	}
	for name, want := range map[string]string{"l7": `no prox named "l7"`, "l1": "missing arguments", "custom": "missing arguments"} {
		if _, err := prox.Decode(spec.Atom{Name: name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func BenchmarkProx(b *testing.B) {
	all := penalties()
	maps.Copy(all, constraints())
	v, p := gaussian(rand.New(rand.NewPCG(1, 1)), 1), make([]float64, rows*cols)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for f := all[name].penalty.Function; b.Loop(); {
				f.Prox(p, v, cols, 0.5)
			}
		})
	}
}
