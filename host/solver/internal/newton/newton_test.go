package newton

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func penalty(h prox.Penalty, op linop.Operator) problem.Block {
	rows, _ := op.Dims()
	return problem.Block{H1: h.Function, A1: linop.Scaled(-1, linop.Identity(rows)), A2: op}
}

func leastSquares(x kernel.Matrix, y []float64, blocks ...problem.Block) *engine.Run {
	data := datafit.NewDataset(matrix.New(matrix.Data{X: x, Y: y, Outputs: 1}, nil))
	in := instance.New(&problem.Problem{Loss: loss.Squared(), Blocks: blocks}, data)
	return &engine.Run{Instance: in, Tol: 1e-8, MaxPasses: 1000, Seed: 1, Stopped: func() bool { return false }}
}

func normals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

func TestWorkingSetGoesOutputByOutput(t *testing.T) {
	var w workingSet
	for _, c := range []struct {
		width       int
		given, want []int32
	}{
		{1, []int32{7, 2, 11, 0}, []int32{0, 2, 7, 11}},
		{3, []int32{10, 5, 9, 1, 3, 2}, []int32{3, 9, 1, 10, 2, 5}},
		{2, nil, nil},
	} {
		if w.assign(c.given, 12, c.width); !slices.Equal(w.entries, c.want) {
			t.Errorf("width %d: entries %v, want %v", c.width, w.entries, c.want)
		}
		for entry := range int32(12) {
			if got, want := int((w.place[entry] - 1)), slices.Index(c.want, entry); got != want || w.holds([]int32{entry}) != (want >= 0) {
				t.Errorf("width %d: entry %d is at %d, want %d", c.width, entry, got, want)
			}
		}
	}
}

func TestChoosePlan(t *testing.T) {
	dense := func(rows, cols int) kernel.Matrix {
		return &kernel.Dense{Rows: rows, Cols: cols, Data: normals(rand.New(rand.NewPCG(3, 4)), rows*cols)}
	}
	for name, c := range map[string]struct {
		x     kernel.Matrix
		rows  int
		block problem.Block
		want  plan
	}{
		"tall lasso":   {dense(60, 10), 60, penalty(prox.L1(1), linop.Identity(10)), byCoordinates},
		"wide lasso":   {dense(10, 400), 10, penalty(prox.L1(1), linop.Identity(400)), byCoordinates},
		"tall fused":   {dense(60, 10), 60, penalty(prox.L1(1), linop.Chain(10)), byDenseFactor},
		"wide fused":   {dense(10, 400), 10, penalty(prox.L1(1), linop.Chain(400)), bySparseFactor},
		"fused signal": {nil, 50, penalty(prox.L1(1), linop.Chain(50)), bySparseFactor},
	} {
		r := leastSquares(c.x, make([]float64, c.rows), c.block)
		p := &planner{Run: r, Penalties: instance.SortPenalties(r.Instance)}
		if ok := p.choosePlan(); !ok || p.plan != c.want {
			t.Errorf("%s: plan %d (found: %v), want %d", name, p.plan, ok, c.want)
		}
	}
}

// plant makes data on which the loss has the gradient -subgradient at the weights, and returns the loss there.
func plant(random *rand.Rand, rows int, weights, subgradient []float64) (x *kernel.Dense, y []float64, value float64) {
	cols := len(weights)
	x, y = &kernel.Dense{Rows: rows, Cols: cols, Data: normals(random, rows*cols)}, normals(random, rows)
	square := kernel.Dot(y, y)
	for j, g := range subgradient {
		missing := g * float64(rows)
		for i, residual := range y {
			missing -= x.Data[i*cols+j] * residual
		}
		for i, residual := range y {
			x.Data[i*cols+j] += missing / square * residual
		}
	}
	for i := range y {
		y[i] += kernel.Dot(x.Data[i*cols:][:cols], weights)
	}
	return x, y, square / 2 / float64(rows)
}

func TestReachesAPlantedOptimum(t *testing.T) {
	const mu = 0.2
	for name, c := range map[string]struct {
		rows, cols int
		fused      bool
	}{"tall lasso": {80, 20, false}, "wide lasso": {60, 300, false}, "tall fused": {80, 20, true}, "wide fused": {60, 300, true}} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(5, 6))
			// The penalty acts on the weights, or on the jumps between them.
			weights, subgradient, op, optimum := make([]float64, c.cols), make([]float64, c.cols), linop.Identity(c.cols), 0.0
			for j := 1; j < c.cols; j++ {
				slope := mu * (random.Float64() - 0.5)
				if j%(c.cols/4) == 0 {
					weights[j] = math.Copysign(1+random.Float64(), slope)
					slope, optimum = math.Copysign(mu, slope), optimum+mu*math.Abs(weights[j])
				}
				if subgradient[j] = slope; c.fused {
					weights[j] += weights[j-1]
					subgradient[j-1] -= slope
				}
			}
			if c.fused {
				op = linop.Chain(c.cols)
			}
			x, y, value := plant(random, c.rows, weights, subgradient)
			optimum += value
			r := leastSquares(x, y, penalty(prox.L1(mu), op))
			n := New(r, r.NewIterate(), nil)
			if n == nil || n.splits() != c.fused {
				t.Fatal("no plan, or one of the wrong kind")
			}
			v := n.Verdict()
			for ; ; r.Epoch++ {
				if excess := v.Objective - optimum; !(excess >= -1e-12 && v.Gap >= excess-1e-12) || r.Epoch == 60 {
					t.Fatalf("epoch %d: gap %g, true gap %g", r.Epoch, v.Gap, excess)
				}
				if v.Gap <= r.Tol*optimum {
					break
				}
				n.Advance()
				v = n.Verdict()
			}
			for j, got := range r.Leave(v.Point).Weights {
				if math.Abs(got-weights[j]) > 1e-4 || !c.fused && (got == 0) != (weights[j] == 0) {
					t.Errorf("weight %d is %v, want %v", j, got, weights[j])
				}
			}
		})
	}
}
