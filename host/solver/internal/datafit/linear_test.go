package datafit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

const testFeatures = 5

func near(t *testing.T, what string, got, want []float64, tol float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tol*(1+math.Abs(want[i]))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

// naive is a linear model written out: its rows are centred, and end in a 1.
type naive struct {
	loss      loss.Loss
	width     int
	rows      [][]float64
	y, weight []float64
}

func newModel(l loss.Loss, width, n, features int, sparse bool) (*Linear, *naive, []float64) {
	random := rand.New(rand.NewPCG(1, uint64(width)))
	m := &naive{loss: l, width: width, y: make([]float64, n*width)}
	dense, csr, mean := &kernel.Dense{Rows: n, Cols: features}, kernel.NewCSR(features, 0), make([]float64, features+1)
	for i := range n {
		row := make([]float64, features)
		for j := range row {
			if random.IntN(3) > 0 {
				row[j] = random.NormFloat64() + 0.5
				csr.Put(j, row[j])
			}
			mean[j] += float64(i%3) * row[j] / float64(n)
		}
		csr.EndRow()
		dense.Data, m.rows, m.weight = append(dense.Data, row...), append(m.rows, append(row, 1)), append(m.weight, float64(i%3))
		if m.y[i*width+random.IntN(width)] = 1; width == 1 && random.IntN(2) == 0 {
			m.y[i] = 0
			if l.Traits().Targets == loss.TwoClasses {
				m.y[i] = -1
			}
		}
	}
	for _, row := range m.rows {
		kernel.Axpy(-1, mean, row)
	}
	data := matrix.Data{X: dense, Y: m.y, Outputs: width, Weights: m.weight, Intercept: true}
	if sparse {
		data.X = csr
	}
	x := make([]float64, (features+1)*width)
	for i := range x {
		x[i] = 0.3 * random.NormFloat64()
	}
	return NewLinear(NewDataset(matrix.New(data, nil)), l), m, x
}

func (m *naive) mean(x []float64, terms []int32) (value float64, gradient []float64) {
	gradient = make([]float64, len(x))
	for _, i := range terms {
		z, slope, own, share := make([]float64, m.width), make([]float64, m.width), []float64{0}, m.weight[i]/float64(len(terms))
		for k, w := range x {
			z[k%m.width] += m.rows[i][k/m.width] * w
		}
		m.loss.Eval(own, slope, z, m.y[int(i)*m.width:][:m.width], m.width)
		value += share * own[0]
		for k := range x {
			gradient[k] += share * slope[k%m.width] * m.rows[i][k/m.width]
		}
	}
	return value, gradient
}

// column is one of the Hessian, by central differences.
func (m *naive) column(x []float64, entry int32) []float64 {
	const step = 1e-6
	moved, all := slices.Clone(x), kernel.RowNumbers(len(m.rows))
	moved[entry] += step
	_, up := m.mean(moved, all)
	moved[entry] -= 2 * step
	_, down := m.mean(moved, all)
	kernel.Combine(up, 0.5/step, up, -0.5/step, down)
	return up
}

func (m *naive) checkHessian(t *testing.T, what string, h hessian.Matrix, x []float64, set []int32, tol float64) {
	t.Helper()
	for at, entry := range set {
		unit, got, want, column := make([]float64, len(set)), make([]float64, len(set)), make([]float64, len(set)), m.column(x, entry)
		for k, other := range set {
			want[k] = column[other]
		}
		unit[at] = 1
		h.Mul(got, unit)
		near(t, fmt.Sprint(what, " column ", entry), got, want, tol)
		near(t, what+" diagonal", h.Diagonal()[at:], want[at:at+1], tol)
	}
}

func setOf(width int, features ...int) (set []int32) {
	for c := range width {
		for _, j := range features {
			set = append(set, int32(j*width+c))
		}
	}
	return set
}

func eachModel(t *testing.T, test func(t *testing.T, f *Linear, m *naive, x []float64)) {
	for _, c := range []struct {
		name  string
		width int
	}{{"squared", 1}, {"squared", 2}, {"logistic", 1}, {"poisson", 1}, {"huber(0.5)", 2}, {"softmax", 3}} {
		for _, sparse := range []bool{false, true} {
			t.Run(fmt.Sprint(c, " sparse=", sparse), func(t *testing.T) {
				f, m, x := newModel(loss.Named(c.name), c.width, 90, testFeatures, sparse)
				test(t, f, m, x)
			})
		}
	}
}

func TestGradients(t *testing.T) {
	eachModel(t, func(t *testing.T, f *Linear, m *naive, x []float64) {
		value, want := m.mean(x, f.All)
		for name, pass := range map[string]func(gradient, x []float64) float64{"Snapshot": f.Snapshot, "Expand": f.Expand} {
			got := make([]float64, len(x))
			near(t, name+" and Value", []float64{pass(got, x), f.Value(x)}, []float64{value, value}, 1e-12)
			near(t, name, got, want, 1e-12)
		}

		terms, other, got := []int32{7, 3, 50, 7, 89}, slices.Clone(x), make([]float64, len(x))
		clear(other[:f.Width])
		_, before := m.mean(x, terms)
		_, want = m.mean(other, terms)
		f.Batch(got, other, terms)
		near(t, "Batch", got, want, 1e-12)
		f.Correction(got, other, terms)
		kernel.Axpy(-1, before, want)
		near(t, "Correction", got, want, 1e-12)

		set := setOf(f.Width, 1, 2, 3, 4, 5)
		value, want = m.mean(other, f.All)
		near(t, "OnSet", []float64{f.Point.OnSet(other, set)}, []float64{value}, 1e-12)
		f.Point.GradientOn(got, set)
		near(t, "GradientOn", got[f.Width:], want[f.Width:], 1e-12)
		f.Point.Gradient(got)
		near(t, "Gradient", got, want, 1e-12)
		conjugate, _ := f.Point.Conjugate(1, nil)
		near(t, "Fenchel's equality", []float64{conjugate + value}, []float64{kernel.Dot(want, other)}, 1e-10)
	})
}

func TestExactHessians(t *testing.T) {
	eachModel(t, func(t *testing.T, f *Linear, m *naive, x []float64) {
		f.Expand(make([]float64, len(x)), x)
		var dense, columns Estimate
		for _, features := range [][]int{{1, 3}, {5}, {0, 1, 2, 3, 4, 5}, {0, 4, 5}} {
			set := setOf(f.Width, features...)
			dense = f.Dense(Request{Set: set, Old: dense.H})
			m.checkHessian(t, "Dense", dense.H, x, set, 1e-6)
			columns = f.Hessians.ByColumns(Request{Set: set, Old: columns.H})
			m.checkHessian(t, "ByColumns", columns.H, x, set, 1e-6)
			if !dense.Exact || !columns.Exact {
				t.Errorf("Exact is %v and %v", dense.Exact, columns.Exact)
			}
		}
		unit, product := make([]float64, len(x)), make([]float64, len(x))
		unit[2] = 1
		f.Curvature.Multiply(product, unit)
		near(t, "Multiply", product, m.column(x, 2), 1e-6)
	})
}

func TestSampledHessianIsClose(t *testing.T) {
	f, m, x := newModel(loss.Logistic(), 1, 8000, 200, false)
	f.Expand(make([]float64, len(x)), x)
	set := kernel.RowNumbers(len(x))
	estimate := f.Dense(Request{Set: set, SampleSize: 0.3, Seed: 1})
	if estimate.Exact {
		t.Fatal("no sample was taken")
	}
	unit, got := make([]float64, len(x)), make([]float64, len(x))
	for _, entry := range []int32{0, 77, 200} {
		clear(unit)
		unit[entry] = 1
		estimate.H.Mul(got, unit)
		want := m.column(x, entry)
		near(t, "sampled column", got, want, 0.2*want[entry])
	}
}

func TestByGramMatchesAPass(t *testing.T) {
	f, m, x := newModel(loss.Squared(), 2, 90, testFeatures, false)
	got := make([]float64, len(x))
	f.Expand(got, make([]float64, len(x)))
	value, ok := f.Point.ByGram(got, x, 1e-7)
	if !ok {
		t.Fatal("ByGram declined")
	}
	wanted, want := m.mean(x, f.All)
	near(t, "ByGram", append(got, value), append(want, wanted), 1e-10)
}

// asSum shows a naive model as a general sum.
type asSum struct {
	loss.Sum
	m *naive
}

func (s asSum) Shape() (terms, rows, cols int) { return len(s.m.rows), testFeatures + 1, s.m.width }
func (s asSum) Lipschitz() float64             { return 0 }

func (s asSum) Eval(gradient, w []float64, terms []int32) float64 {
	value, mean := s.m.mean(w, terms)
	kernel.Scale(gradient, float64(len(terms)), mean)
	return value * float64(len(terms))
}

func TestGeneralMatchesLinear(t *testing.T) {
	f, m, x := newModel(loss.Logistic(), 1, 90, testFeatures, false)
	g, got, want := NewGeneral(asSum{m: m}), make([]float64, len(x)), make([]float64, len(x))
	near(t, "value", []float64{g.Snapshot(got, x)}, []float64{f.Snapshot(want, x)}, 1e-12)
	near(t, "gradient", got, want, 1e-12)
	g.Correction(got, make([]float64, len(x)), []int32{1, 5, 8})
	f.Correction(want, make([]float64, len(x)), []int32{1, 5, 8})
	near(t, "Correction", got, want, 1e-12)
	set := setOf(1, 0, 2, 5)
	m.checkHessian(t, "Dense", g.Dense(Request{Set: set}).H, x, set, 1e-5)
}
