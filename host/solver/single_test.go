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

// manyClasses is just large enough for single products, rough thresholding and fused updates.
func manyClasses() (p *problem.Problem, single, double Data) {
	const rows, features, classes = 3600, 330, 100
	random := rand.New(rand.NewPCG(5, 6))
	x32 := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}
	x := &kernel.Dense{Rows: rows, Cols: features, Data: make([]float64, rows*features)}
	y := make([]float64, rows*classes)
	for i := range rows {
		y[i*classes+i%classes] = 1
		for j := range features {
			x32.Data[i*features+j] = float32(max(random.NormFloat64()+math.Sin(float64(j*(i%classes))), 0) / 10)
		}
	}
	kernel.Widen(x.Data, x32.Data)
	p = &problem.Problem{Loss: loss.Softmax()}
	for _, h := range []prox.Penalty{prox.L1(1e-5), prox.Nuclear(1e-3)} {
		p.Blocks = append(p.Blocks, problem.Block{H1: h.Function, A1: linop.Scaled(-1, linop.Identity(features)), A2: linop.Identity(features)})
	}
	return p, Data{X: x32, Y: y, Outputs: classes, Intercept: true}, Data{X: x, Y: y, Outputs: classes, Intercept: true}
}

func TestSinglePrecisionFollowsDouble(t *testing.T) {
	p, single, double := manyClasses()
	for _, name := range []string{"acc-sadmm", "svrg-admm"} {
		options := Options{Name: name, MaxPasses: 2.5, Threads: 2, Batch: 300, EpochLength: 4, Lipschitz: 0.05, Beta: 1e-3}
		var saved *Checkpoint
		run := func(data Data, from *Checkpoint) []float64 {
			s := New(data, options)
			defer s.Close()
			var start *Point
			if from != nil {
				start = &from.Point
			}
			result, err := s.solve(t.Context(), p, start, from)
			if err != nil || result.Restarted {
				t.Fatal(name, err, result.Restarted)
			}
			return result.Point.Weights
		}
		exact := run(double, nil)
		options.Observe = func(at Progress) {
			if at.Epoch == 1 {
				saved = at.Checkpoint()
			}
		}
		got := run(single, nil)
		if options.Observe = nil; !slices.Equal(got, run(single, saved)) {
			t.Errorf("%s: the resumed run differs", name)
		}
		kernel.Axpy(-1, exact, got)
		if apart := kernel.Norm(got) / kernel.Norm(exact); !(1e-12 < apart && apart < 1e-5) {
			t.Errorf("%s: single precision is %g from double", name, apart)
		}
	}
}
