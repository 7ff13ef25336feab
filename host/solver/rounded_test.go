package solver

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// manyClasses is just large enough for rounded products, rough thresholding and fused updates. Its entries are
// multiplied by a factor for their row and column.
func manyClasses(factor func(i, j int) float64) (p *problem.Problem, single, double Data) {
	const rows, features, classes = 3600, 330, 100
	random := rand.New(rand.NewPCG(5, 6))
	x32 := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}
	x := &kernel.Dense{Rows: rows, Cols: features, Data: make([]float64, rows*features)}
	y := make([]float64, rows*classes)
	for i := range rows {
		y[i*classes+i%classes] = 1
		for j := range features {
			x32.Data[i*features+j] = float32(max(random.NormFloat64()+math.Sin(float64(j*(i%classes))), 0) / 10 * factor(i, j))
		}
	}
	kernel.Widen(x.Data, x32.Data)
	p = &problem.Problem{Loss: loss.Softmax()}
	for _, h := range []prox.Penalty{prox.L1(1e-5), prox.Nuclear(1e-3)} {
		p.Blocks = append(p.Blocks, problem.Block{H1: h.Function, A1: linop.Scaled(-1, linop.Identity(features)), A2: linop.Identity(features)})
	}
	return p, Data{X: x32, Y: y, Outputs: classes, Intercept: true}, Data{X: x, Y: y, Outputs: classes, Intercept: true}
}

// plainProx hides a prox's other ways, so that it is exact.
type plainProx struct{ prox.Function }

// The columns differ in scale for the first method, and the second has outlying rows and entries, and reads as from a disk.
func TestRoundedStepsFollowExactOnes(t *testing.T) {
	for kind, factor := range map[string]func(i, j int) float64{
		"acc-sadmm": func(_, j int) float64 { return math.Pow(10, -float64(j%5)) },
		"svrg-admm": func(i, j int) float64 { return []float64{20, 1}[min(i%900*((i+j)%997), 1)] },
		"stoc-admm": func(_, _ int) float64 { return 1 },
	} {
		p, single, double := manyClasses(factor)
		single.OnDisk, double.OnDisk = kind == "svrg-admm", kind == "svrg-admm"
		options := Options{Name: kind, MaxPasses: 3.5, Threads: 2, Batch: 1000, EpochLength: 4, Lipschitz: 0.05, Beta: 1e-3}
		var saved *Checkpoint
		run := func(data Data, from *Checkpoint) (weights, trace []float64) {
			options.Observe = func(at Progress) {
				if trace = append(trace, at.Objective); at.Epoch == 1 {
					saved = at.Checkpoint()
				}
			}
			s := New(data, options)
			defer s.Close()
			var start *Point
			if from != nil {
				start = &from.Point
			}
			result, err := s.solve(t.Context(), p, start, from)
			if err != nil || result.Restarted {
				t.Fatal(kind, err, result.Restarted)
			}
			return result.Point.Weights, trace
		}
		got, trace := run(single, nil)
		if resumed, _ := run(single, saved); !slices.Equal(got, resumed) {
			t.Errorf("%s: the resumed run differs", kind)
		}
		p.Blocks[1].H1 = plainProx{p.Blocks[1].H1}
		exact, want := run(double, nil)
		kernel.Axpy(-1, exact, got)
		if apart := kernel.Norm(got) / kernel.Norm(exact); !(1e-12 < apart && apart < 1e-2) {
			t.Errorf("%s: the weights are %g from the exact ones", kind, apart)
		}
		for k := 1; k < len(want); k++ {
			if share := math.Abs(trace[k]-want[k]) / (want[0] - want[k]); !(math.Abs(share) < 1e-2) {
				t.Errorf("%s: the objective is off by %g of its fall by epoch %d", kind, share, k)
			}
		}
	}
}
