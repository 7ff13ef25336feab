package linop_test

import (
	"bytes"
	"compress/gzip"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/sdktest"
)

func gaussian(random *rand.Rand, rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
	return m
}

func data(m *mat.Dense) []float64 { return m.RawMatrix().Data }

func dense(m *mat.Dense) linop.Operator {
	rows, cols := m.Dims()
	return linop.Dense(rows, cols, data(m))
}

func custom(m *mat.Dense) linop.Operator {
	rows, cols := m.Dims()
	return linop.Custom(linop.Funcs{
		Rows: rows, Cols: cols,
		Apply:   func(dst, x []float64) { mat.NewVecDense(rows, dst).MulVec(m, mat.NewVecDense(cols, x)) },
		Adjoint: func(dst, y []float64) { mat.NewVecDense(cols, dst).MulVec(m.T(), mat.NewVecDense(rows, y)) },
	})
}

func matrix(rows, cols int, entries ...float64) *mat.Dense { return mat.NewDense(rows, cols, entries) }

// pair is an operator and the matrix that it should be.
type pair struct {
	op   linop.Operator
	want *mat.Dense
}

func operators() map[string]pair {
	random := rand.New(rand.NewPCG(1, 1))
	a, b, c := gaussian(random, 9, 4), gaussian(random, 3, 4), gaussian(random, 4, 30)
	var stacked, withIdentity, product, scaled mat.Dense
	stacked.Stack(a, b)
	withIdentity.Stack(matrix(2, 2, 1, 2, 3, 4), matrix(2, 2, 3, 0, 0, 3))
	product.Mul(a, c)
	scaled.Scale(-2, a)
	var lines []linop.Operator
	for i := range 9 {
		lines = append(lines, linop.Dense(1, 4, a.RawRowView(i)))
	}
	chain := matrix(2, 3, 1, -1, 0, 0, 1, -1)
	return map[string]pair{
		"Identity":        {linop.Identity(2), matrix(2, 2, 1, 0, 0, 1)},
		"Multiple":        {linop.Scaled(-3, linop.Identity(2)), matrix(2, 2, -3, 0, 0, -3)},
		"Scaled":          {linop.Scaled(-2, dense(a)), &scaled},
		"Dense":           {dense(c), c},
		"Zero":            {linop.Sparse(1, 2, nil, nil, nil), matrix(1, 2, 0, 0)},
		"Sparse":          {linop.Sparse(3, 2, []int{2, 0, 2, 2}, []int{1, 1, 0, 1}, []float64{1, 2, 3, 4}), matrix(3, 2, 0, 2, 0, 0, 3, 5)},
		"Graph":           {linop.Graph(4, []linop.Edge{{2, 0, 2}, {1, 1, 1}, {1, 2, 1}}), matrix(3, 4, -2, 0, 2, 0, 0, 0, 0, 0, 0, 1, -1, 0)},
		"Chain":           {linop.Chain(3), chain},
		"Flat grid":       {linop.Grid(1, 3), chain},
		"Grid":            {linop.Grid(2, 3), matrix(7, 6, 1, -1, 0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 0, 1, -1, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1)},
		"Diff 1":          {linop.Diff(3, 1), matrix(2, 3, -1, 1, 0, 0, -1, 1)},
		"Diff 3":          {linop.Diff(5, 3), matrix(2, 5, -1, 3, -3, 1, 0, 0, -1, 3, -3, 1)},
		"DiffAt even":     {linop.DiffAt([]float64{3, 4, 5, 6, 7}, 3), matrix(2, 5, -1, 3, -3, 1, 0, 0, -1, 3, -3, 1)},
		"DiffAt 1":        {linop.DiffAt([]float64{5, 0, 1}, 1), matrix(2, 3, 0, -1, 1, 1, 0, -1)},
		"DiffAt 2":        {linop.DiffAt([]float64{0, 2, 2.5, 6.5}, 2), matrix(2, 4, 0.5, -2.5, 2, 0, 0, 2, -2.25, 0.25)},
		"DiffAt 3":        {linop.DiffAt([]float64{0, 2, 2.5, 6.5}, 3), matrix(1, 4, -0.5*0.8, 2/2.25+2.5*0.8, -1-2*0.8, 0.25/2.25)},
		"Gradient":        {linop.Gradient(2, 2), matrix(8, 4, -1, 1, 0, 0, 0, 0, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, -1, 0, 1, 0, 0, -1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0)},
		"Thin gradient":   {linop.Gradient(2, 1), matrix(4, 2, 0, 0, 0, 0, -1, 1, 0, 0)},
		"Select":          {linop.Select(3, []int{2, 0, 2}), matrix(3, 3, 0, 0, 1, 1, 0, 0, 0, 0, 1)},
		"Diagonal":        {linop.Diagonal([]float64{0, -4}), matrix(2, 2, 0, 0, 0, -4)},
		"Stack":           {linop.Stack(dense(a), dense(b)), &stacked},
		"Stack with I":    {linop.Stack(dense(matrix(2, 2, 1, 2, 3, 4)), linop.Scaled(3, linop.Identity(2))), &withIdentity},
		"Tall stack":      {linop.Stack(lines...), a},
		"Product":         {linop.Product(dense(a), dense(c)), &product},
		"Product with I":  {linop.Product(dense(a), linop.Scaled(-2, linop.Identity(4))), &scaled},
		"Custom":          {custom(a), a},
		"Custom in stack": {linop.Stack(dense(a), custom(b)), &stacked},
		"Custom factor":   {linop.Product(custom(a), dense(c)), &product},
	}
}

func TestEveryOperator(t *testing.T) {
	for name, p := range operators() {
		t.Run(name, func(t *testing.T) {
			sdktest.Operator(t, p.op)
			decoded, err := linop.Decode(t.Context(), p.op.Spec(), nil)
			if err != nil {
				t.Fatal(err)
			}
			for _, op := range []linop.Operator{p.op, decoded} {
				for _, width := range []int{1, 3} {
					checkProduct(t, op.Apply, p.want, width)
					checkProduct(t, op.Adjoint, p.want.T(), width)
				}
				checkNorm(t, op, p.want)
				if entries := op.Entries(); entries != nil {
					checkProduct(t, entries.Multiply, p.want, 2)
				} else if !op.Spec().HasCall() {
					t.Error("an explicit operator has no entries")
				}
			}
		})
	}
}

func checkProduct(t *testing.T, apply func(dst, x []float64, width int), m mat.Matrix, width int) {
	t.Helper()
	rows, cols := m.Dims()
	random := rand.New(rand.NewPCG(2, 2))
	x, got := gaussian(random, cols, width), gaussian(random, rows, width)
	var want mat.Dense
	want.Mul(m, x)
	if apply(data(got), data(x), width); !mat.EqualApprox(got, &want, 1e-12) {
		t.Fatalf("got %v, want %v", data(got), data(&want))
	}
}

func checkNorm(t *testing.T, op linop.Operator, m *mat.Dense) {
	t.Helper()
	var svd mat.SVD
	svd.Factorize(m, mat.SVDNone)
	if want := svd.Values(nil)[0]; !(op.Norm() >= want*(1-1e-15) && op.Norm() <= 1.0101*want) {
		t.Fatalf("%s: norm %v, want just above %v", op.Spec().Name, op.Norm(), want)
	}
}

func randomGraph(random *rand.Rand, nodes, count int) linop.Operator {
	edges := make([]linop.Edge, count)
	for k := range edges {
		edges[k] = linop.Edge{From: random.IntN(nodes), To: random.IntN(1 + random.IntN(nodes)), Weight: 1}
	}
	return linop.Graph(nodes, edges)
}

func TestNormsAreTightBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 60 {
		n := 5 + random.IntN(50)
		hidden := slices.Repeat([]float64{1}, n) // one value just above a crowd
		hidden[random.IntN(n)] = 1.03
		scale := math.Exp(20 * random.NormFloat64())
		for _, op := range []linop.Operator{
			randomGraph(random, n, 1+random.IntN(2*n)), linop.Diff(3*n, random.IntN(4)), linop.Grid(n/5, 4),
			dense(gaussian(random, 1+random.IntN(n), n)), linop.Product(linop.Diagonal(hidden), linop.Diff(n, 0)),
			linop.Stack(linop.Chain(n), linop.Diff(n, 2)),
		} {
			rows, cols := op.Dims()
			m, identity := mat.NewDense(rows, cols, nil), make([]float64, cols*cols)
			for i := range cols {
				identity[i*cols+i] = scale
			}
			op.Apply(data(m), identity, cols)
			checkNorm(t, linop.Scaled(scale, op), m)
			checkNorm(t, custom(m), m)
		}
	}
}

func TestOperatorsWithoutRows(t *testing.T) {
	for _, op := range []linop.Operator{linop.Chain(1), linop.Graph(1, nil), linop.Diff(1, 2), linop.Dense(0, 1, nil)} {
		back := []float64{7}
		op.Apply(nil, back, 1)
		if op.Adjoint(back, nil, 1); op.Check() != nil || back[0] != 0 || op.Norm() != 0 || op.Entries().Rows != 0 {
			t.Errorf("%s: %v, adjoint %v, norm %v", op.Spec().Name, op.Check(), back, op.Norm())
		}
	}
}

func TestBadArguments(t *testing.T) {
	for want, op := range map[string]linop.Operator{
		"linop.Identity: n must be from 0":               linop.Identity(-1),
		"linop.Scaled: an operator is missing":           linop.Scaled(1, nil),
		"a must be finite, not +Inf":                     linop.Scaled(math.Inf(1), linop.Identity(1)),
		"a column index must be from 0 to 1, not 2":      linop.Sparse(2, 2, []int{0}, []int{2}, []float64{1}),
		"data has 1 entries where 4 are needed":          linop.Dense(2, 2, []float64{1}),
		"an edge's To must be from 0 to 1, not 2":        linop.Graph(2, []linop.Edge{{1, 2, 1}}),
		"every edge has Weight 0":                        linop.Graph(2, []linop.Edge{{From: 0, To: 1}}),
		"linop.Grid: cols must be from 1":                linop.Grid(1<<20, 1<<20),
		"operator 2 has 3 columns, and the first has 2":  linop.Stack(linop.Identity(2), linop.Chain(3)),
		"there are no operators":                         linop.Stack(),
		"has 2 columns, and the right one has 3 rows":    linop.Product(linop.Identity(2), linop.Identity(3)),
		"linop.Diff: order must be from 0 to 50, not -1": linop.Stack(linop.Identity(2), linop.Diff(2, -1)),
		"alpha must be above 0":                          linop.EstimatedGraph(3, 0),
		`operator "blur": Apply is missing`:              linop.Custom(linop.Funcs{Name: "blur", Rows: 1, Cols: 1}),
	} {
		if err := op.Check(); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkNorm(b *testing.B) {
	graph := randomGraph(rand.New(rand.NewPCG(1, 1)), 123, 291).Spec()
	for name, atom := range map[string]spec.Atom{"graph123": graph, "grid512": linop.Grid(512, 512).Spec(), "diff2": linop.Diff(10000, 2).Spec()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				op, _ := linop.Decode(b.Context(), atom, nil)
				op.Norm()
			}
		})
	}
}

func TestMatrixMarket(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.mtx")
	decoded, err := linop.Decode(t.Context(), linop.MatrixMarket(path).Spec(), nil)
	if err != nil || !fault.IsInput(decoded.Check()) || !strings.Contains(decoded.Check().Error(), path) {
		t.Errorf("a missing file gives %v, then %v", err, decoded)
	}
	const text = "%%MatrixMarket matrix coordinate real general\n2 3 2\n2 3 5\n1 2 -1\n"
	read := func(content []byte) linop.Operator {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return linop.MatrixMarket(path)
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write([]byte(text)); err != nil || packer.Close() != nil {
		t.Fatal("the text could not be packed: ", err)
	}
	wide := []byte{0xff, 0xfe}
	for _, c := range []byte(text) {
		wide = append(wide, c, 0)
	}
	for form, content := range map[string][]byte{"plain": []byte(text), "gzip": packed.Bytes(), "UTF-16": wide} {
		if a := read(content); a.Check() != nil {
			t.Errorf("%s: %v", form, a.Check())
		} else {
			checkProduct(t, a.Apply, matrix(2, 3, 0, -1, 0, 0, 0, 5), 2)
		}
	}
	for cause, content := range map[string][]byte{"damaged or cut short": packed.Bytes()[:30], "is not text": wide[2:]} {
		if err := read(content).Check(); !fault.IsInput(err) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}
