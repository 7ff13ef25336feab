package sadmm

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func penalty(h prox.Penalty, op linop.Operator) problem.Block {
	rows, _ := op.Dims()
	return problem.Block{H1: h.Function, A1: linop.Scaled(-1, linop.Identity(rows)), A2: op}
}

// TallExample is a sparse logistic regression with an l1 penalty and an intercept.
func TallExample() (*problem.Problem, matrix.Data) {
	const rows, features = 6000, 60
	d, x, y := rand.New(rand.NewPCG(1, 8)), make([]float64, rows*features), make([]float64, rows)
	for i := range x {
		if j := i % features; d.Float64()*float64(1+j) < 24 {
			x[i] = d.Float64()
			y[i/features] += x[i] * float64(j%3-1)
		}
	}
	for i, margin := range y {
		y[i] = math.Copysign(1, margin+0.3*d.NormFloat64())
	}
	p := &problem.Problem{Loss: loss.Logistic(), Blocks: []problem.Block{penalty(prox.L1(0.3/rows), linop.Identity(features))}}
	return p, matrix.Data{X: linop.Dense(rows, features, x).Entries(), Y: y, Outputs: 1, Intercept: true}
}

func TestAStepDoesNotAllocate(t *testing.T) {
	p, data := TallExample()
	p.Blocks = append(p.Blocks, penalty(prox.L1(1e-4), linop.Chain(60)))
	for _, m := range bundled {
		started := startMethod(t, m.Name, newRun(t, p, data, 1), Parameters{}, func(*stepper) {})
		started.epoch()
		var step func()
		switch a := started.(type) {
		case *accSADMM:
			step = func() { a.step(0.25, 0.49) }
		case *adaptiveSADMM:
			step = func() { a.step(0.25, 0.49) }
		case *hosted:
			step = a.step
		}
		if count := testing.AllocsPerRun(100, step); count != 0 && !m.FullBatch { // a pass does allocate
			t.Errorf("%s: %v allocations", m.Name, count)
		}
	}
}

// The paper's theorem: both errors are O(1/epochs) in expectation, at the last epoch's output.
func TestErrorsFallAsOneOverEpochs(t *testing.T) {
	const seeds, early, late = 20, 25, 400
	all := readTraces(t)
	var objective, violation [late + 1]float64
	for seed := range uint64(seeds) {
		p, data := all.General.build()
		r := newRun(t, p, data, 1)
		r.Seed = seed
		given := Parameters{Beta: all.Beta, Lipschitz: all.General.L2, Batch: all.Batch}
		a := startMethod(t, "acc-sadmm", r, given, func(*stepper) {}).(*accSADMM)
		for epoch := 1; epoch <= late; epoch++ {
			x := a.epoch().point
			value := a.Fit.Value(x.X2.Entries()) + a.Measure(instance.Iterate{X1: x.X1.Entries(), X2: x.X2.Entries(), Dual: a.lambda.Entries()}).Penalties
			objective[epoch] += math.Abs(value-all.General.Optimum) / seeds
			violation[epoch] += a.blockResidual(x, 0).Norm() / seeds
		}
	}
	for name, errors := range map[string][late + 1]float64{"objective": objective, "violation": violation} {
		ceiling := 0.0 // of epochs × error, early on
		for epoch := early; epoch <= late; epoch++ {
			if scaled := float64(epoch) * errors[epoch]; epoch <= 2*early {
				ceiling = max(ceiling, scaled)
			} else if scaled > ceiling {
				t.Fatalf("%s error %g at epoch %d is above %g/epochs", name, errors[epoch], epoch, ceiling)
			}
		}
		t.Logf("%s error: %.2g at epoch %d, %.2g at %d", name, errors[early], early, errors[late], late)
	}
}

// BenchmarkImageNetStep times one ACC-SADMM step of the paper's largest problem, on random rows.
func BenchmarkImageNetStep(b *testing.B) {
	const rows, features, classes = 4000, 4096, 1000
	d := rand.New(rand.NewPCG(1, 11))
	x := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}
	for i := range x.Data {
		x.Data[i] = float32(d.NormFloat64() / 64)
	}
	identity := linop.Identity(features)
	p := &problem.Problem{Loss: loss.Softmax(), Blocks: []problem.Block{penalty(prox.L1(1e-4), identity), penalty(prox.Nuclear(1e-5), identity)}}
	data := matrix.Data{X: x, Y: make([]float64, rows*classes), Outputs: classes}
	for i := range rows {
		data.Y[i*classes+i%classes] = 1
	}
	given := Parameters{Batch: 2000, Beta: 1e-2, Lipschitz: 0.02}
	a := startMethod(b, "acc-sadmm", newRun(b, p, data, runtime.GOMAXPROCS(0)), given, func(*stepper) {}).(*accSADMM)
	a.epoch()
	for b.Loop() {
		a.step(0.25, 0.49)
	}
	b.ReportMetric(float64(lowrank.Rank(a.Blocks[1].X1.Of(a.x.X1.Entries()), classes)), "rank")
}

// BenchmarkSmallEpoch shows what a step costs besides its arithmetic.
func BenchmarkSmallEpoch(b *testing.B) {
	p, data := TallExample()
	p.Blocks = append(p.Blocks, penalty(prox.L1(1e-4), linop.Chain(60)))
	for _, name := range []string{"acc-sadmm", "stoc-admm", "opt-admm", "svrg-admm", "sag-admm"} {
		b.Run(name, func(b *testing.B) {
			r := newRun(b, p, data, 1)
			a := startMethod(b, name, r, Parameters{Batch: 20, Lipschitz: 10}, func(*stepper) {})
			for b.Loop() {
				a.epoch()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(r.Steps), "ns/step")
		})
	}
}
