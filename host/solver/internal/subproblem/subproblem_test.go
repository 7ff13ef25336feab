package subproblem

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

func near(t *testing.T, what string, got, want []float64, tol float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tol*(1+math.Abs(want[i]))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

// randomModel has correlated columns. It also returns its Hessian's entries.
func randomModel(size int) (Model, []float64) {
	random, h := rand.New(rand.NewPCG(1, uint64(size))), make([]float64, size*size)
	m := Model{Origin: make([]float64, size), Gradient: make([]float64, size), Factors: &Factors{Room: 1e6}}
	for range 3 * size {
		row, common := make([]float64, size), random.NormFloat64()
		for j := range row {
			row[j] = common + random.NormFloat64()
		}
		for k := range h {
			h[k] += row[k/size] * row[k%size] / float64(3*size)
		}
	}
	for i := range size {
		m.Origin[i], m.Gradient[i] = 0.2*random.NormFloat64(), random.NormFloat64()
	}
	m.H = hessian.NewDense([]hessian.Block{{Size: size, H: slices.Clone(h)}}, 0, nil)
	m.Scale = m.H.Diagonal()
	return m, h
}

func tight() Accuracy {
	return Accuracy{Least: 1e-22, Most: 1e-22, Work: 1e8, Limit: 1e9, Spent: new(float64), Size: 1, Gap: 1e-13, Stopped: func() bool { return false }}
}

// checkFactor compares a factor's solve with a fresh one on the entries that it holds.
func checkFactor(t *testing.T, what string, f *freeFactor, h []float64, size int) {
	t.Helper()
	var rows []int
	r, got, want := make([]float64, len(f.entries)), make([]float64, len(f.entries)), make([]float64, len(f.entries))
	for k, i := range f.entries {
		if i != vacant {
			rows, r[k] = append(rows, k), math.Sin(float64(k+1))
		}
	}
	a, b := mat.NewDense(len(rows), len(rows), nil), mat.NewVecDense(len(rows), nil)
	for i, k := range rows {
		b.SetVec(i, r[k])
		for j, l := range rows {
			a.Set(i, j, h[int(f.entries[k])*size+int(f.entries[l])])
		}
	}
	if err := b.SolveVec(a, b); err != nil {
		t.Fatal(err)
	}
	for i, k := range rows {
		want[k] = b.AtVec(i)
	}
	f.solve(got, r)
	near(t, what, got, want, 1e-7)
}

func TestUpdatedFactorMatchesAFreshOne(t *testing.T) {
	const size, free = 60, 48
	m, h := randomModel(size)
	m.Separable = slices.Repeat([]prox.Scalar{{L1: 1, L2: 0.5, Lower: math.Inf(-1), Upper: math.Inf(1)}}, size)
	for i := range size {
		h[i*(size+1)] += 0.5
	}
	clear(m.Origin[free:])
	d := newDescent(make([]float64, size), m)
	d.activeSet.factorIfDue(1e12, true, free, nil)
	f := &m.Factors.factors[0]
	checkFactor(t, "new factor", f, h, size)
	// Each entry leaves if it is free, and joins if not.
	for _, entry := range []int{50, 3, 47, 59, 50, 3, 55, 0, 59} {
		to := 0.0
		if d.x[entry] == 0 {
			to = 1
		}
		d.set(entry, to)
		if !d.activeSet.refit(f, 0) {
			t.Fatalf("no update for entry %d", entry)
		}
		if slices.Contains(f.entries, int32(entry)) != (to != 0) {
			t.Fatalf("entry %d is %v, and the factor holds %v", entry, to, f.entries)
		}
		checkFactor(t, fmt.Sprint("after entry ", entry), f, h, size)
	}

	a, loaded := &state.Archive{Arrays: map[string][]float64{}}, &Factors{}
	m.Factors.Persist(a, size)
	a.Loading = true
	if loaded.Persist(a, size); a.Missing != "" {
		t.Fatalf("%s is missing", a.Missing)
	}
	checkFactor(t, "loaded", &loaded.factors[0], h, size)
}

// proximalGradient is the reference minimiser of a model plus a penalty.
func proximalGradient(m Model, h []float64, penalty prox.Function) []float64 {
	size, x := len(m.Origin), slices.Clone(m.Origin)
	step, v := 1/kernel.Norm(h), make([]float64, size)
	for range 10000 {
		for i := range v {
			row := h[i*size:][:size]
			v[i] = x[i] - step*(m.Gradient[i]+kernel.Dot(row, x)-kernel.Dot(row, m.Origin))
		}
		penalty.Prox(x, v, 1, step)
	}
	return x
}

func TestDescendAndSplitAgree(t *testing.T) {
	const size = 20
	identity := kernel.NewCSR(size, size)
	for i := range size {
		identity.AppendRow([]int32{int32(i)}, []float64{1})
	}
	for name, penalty := range map[string]prox.Penalty{"lasso": prox.L1(0.6), "elastic net": prox.ElasticNet(0.6, 0.3), "box": prox.Box(-0.2, 0.5)} {
		t.Run(name, func(t *testing.T) {
			m, h := randomModel(size)
			want, x, terms := proximalGradient(m, h, penalty.Function), make([]float64, size), ScalarsOf(penalty.Function, size, 1)
			descended := m
			for i := range size {
				descended.Separable = append(descended.Separable, terms.At(i))
			}
			curvature := Descend(x, descended, tight())
			near(t, "Descend", x, want, 1e-7)
			for k, entry := range h {
				curvature -= entry * (x[k/size] - m.Origin[k/size]) * (x[k%size] - m.Origin[k%size])
			}
			near(t, "error in the step's curvature", []float64{curvature}, []float64{0}, 1e-8)

			for method, separable := range map[string][]prox.Scalar{"interior point": nil, "ADMM by factor": nil, "ADMM by descent": slices.Repeat([]prox.Scalar{prox.Free()}, size)} {
				term := &Term{Rows: size, Function: penalty.Function, Cols: 1}
				if method == "interior point" {
					term = &Term{Rows: size, Scalars: terms}
				}
				s, got := NewSplit([]*Term{term}), make([]float64, size)
				s.SetOperator(identity)
				m.Separable, m.Factors = separable, &Factors{Room: 1e6}
				if !s.Solve(got, m, tight()) {
					t.Fatalf("%s failed", method)
				}
				near(t, method, got, x, 1e-5)
				for i, dual := range s.Dual {
					row := h[i*size:][:size]
					near(t, method+" multiplier", []float64{-dual}, []float64{m.Gradient[i] + kernel.Dot(row, x) - kernel.Dot(row, m.Origin)}, 1e-5)
				}
			}
		})
	}
}
