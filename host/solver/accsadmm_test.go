package solver

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func TestAStepDoesNotAllocate(t *testing.T) {
	e := tallExample(1, "logistic")
	e.penalties = append(e.penalties, prox.L1(1e-4).Of(linop.Chain(60)))
	a := startMethod(t, e.problem(), e.data, Options{Name: "acc-sadmm", Threads: 1}, func(*stepper) {}).(*accSADMM)
	a.epoch()
	if count := testing.AllocsPerRun(100, func() { a.step(0.25, 0.49) }); count != 0 {
		t.Errorf("%v allocations", count)
	}
}

// The paper's theorem: both errors are O(1/epochs) in expectation, at the last epoch's output.
func TestErrorsFallAsOneOverEpochs(t *testing.T) {
	const seeds, early, late = 20, 25, 400
	all := readTraces(t)
	var objective, violation [late + 1]float64
	for seed := range uint64(seeds) {
		p, data := all.General.build()
		options := Options{Name: "acc-sadmm", Seed: seed, Threads: 1, Beta: all.Beta, Lipschitz: all.General.L2, Batch: all.Batch}
		a := startMethod(t, p, data, options, func(*stepper) {}).(*accSADMM)
		for epoch := 1; epoch <= late; epoch++ {
			x := a.epoch().point
			value := a.sum.Value(x.x2) + a.measure(iterate{x.x1, x.x2, a.multiplier}).penalties
			kernel.Combine(a.pull, 1, x.images[0].a1, 1, x.images[0].a2)
			objective[epoch] += math.Abs(value-all.General.Optimum) / seeds
			violation[epoch] += norm(a.pull) / seeds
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
	d := dice{rand.New(rand.NewPCG(1, 11))}
	x := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}
	for i := range x.Data {
		x.Data[i] = float32(d.NormFloat64() / 64)
	}
	e := example{
		loss: loss.Softmax(), penalties: []prox.Penalty{prox.L1(1e-4), prox.Nuclear(1e-5)},
		x: &kernel.Dense{Cols: features}, data: Data{X: x, Y: make([]float64, rows*classes), Outputs: classes},
	}
	for i := range rows {
		e.data.Y[i*classes+i%classes] = 1
	}
	options := Options{Name: "acc-sadmm", Batch: 2000, Beta: 1e-2, Lipschitz: 0.02, Threads: runtime.GOMAXPROCS(0)}
	a := startMethod(b, e.problem(), e.data, options, func(*stepper) {}).(*accSADMM)
	a.epoch()
	for b.Loop() {
		a.step(0.25, 0.49)
	}
	b.ReportMetric(float64(lowrank.Rank(a.blocks[1].x1.of(a.x.x1), classes)), "rank")
}
