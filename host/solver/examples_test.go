package solver

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// shapedExample has sparse rows whose columns are ever rarer, as words are.
func shapedExample(seed uint64, lossName string, n, features int, perRow float64) example {
	d := dice{rand.New(rand.NewPCG(seed, 8))}
	e := example{name: lossName, loss: loss.Named(lossName), x: &kernel.Dense{Rows: n, Cols: features, Data: make([]float64, n*features)}}
	for i := range e.x.Data {
		if d.chance(perRow / math.Log(float64(features)) / float64(1+i%features)) {
			e.x.Data[i] = d.Float64()
		}
	}
	e.data = Data{X: linop.Dense(n, features, e.x.Data).Entries(), Outputs: 1, Intercept: seed%2 == 1}
	if lossName == "softmax" {
		e.data.Outputs = 3
	}
	d.label(&e, 1, 0.3, 10)
	e.penalties = []prox.Penalty{prox.L1(0.3 / float64(n))}
	return e
}

// tallExample has enough rows for threads and for a sampled Hessian.
func tallExample(seed uint64, lossName string) example {
	e := shapedExample(seed, lossName, 6000, 60, 100)
	if seed > 1 {
		e.data.X = e.x
	}
	return e
}

// wideExample has a working set too large and sparse for a dense Hessian.
func wideExample(lossName string) example {
	e := shapedExample(1, lossName, 500, 1600, 20)
	e.penalties = []prox.Penalty{prox.L1(1e-4)}
	return e
}

// signalExample is a noisy picture of two squares, to be denoised on its grid.
func signalExample() example {
	const side = 20
	d := dice{rand.New(rand.NewPCG(1, 9))}
	e := example{name: "signal", loss: loss.Squared(), data: Data{Outputs: 1}, penalties: []prox.Penalty{prox.L1(0.2 / side / side).Of(linop.Grid(side, side))}}
	e.x = &kernel.Dense{Rows: side * side, Cols: side * side, Data: make([]float64, side*side*side*side)}
	for i := range side * side {
		e.x.Data[i*(side*side+1)] = 1
		e.data.Y = append(e.data.Y, float64(min(i/side, i%side)/7)+0.2*d.NormFloat64())
	}
	return e
}

// withTasks deals the rows of a one-output example among tasks, and returns the same problem
// written with a column for each feature and task.
func withTasks(e example, tasks int) (dealt, spread example) {
	dealt, spread = e, e
	dealt.data.Outputs, dealt.data.Intercept, spread.data.Intercept = tasks, false, false
	spread.x = &kernel.Dense{Rows: e.x.Rows, Cols: e.x.Cols * tasks, Data: make([]float64, len(e.x.Data)*tasks)}
	spread.data.X = spread.x
	for i, row := range slices.Collect(slices.Chunk(e.x.Data, e.x.Cols)) {
		dealt.data.Task = append(dealt.data.Task, int32(i%tasks))
		for j, value := range row {
			spread.x.Data[i*spread.x.Cols+j*tasks+i%tasks] = value
		}
	}
	return dealt, spread
}

// sparseLowRankExample has a nuclear norm on weights most of whose rows stay 0.
func sparseLowRankExample() example {
	e := shapedExample(2, "softmax", 200, 700, 20)
	e.penalties = []prox.Penalty{prox.L1(4e-3), prox.Nuclear(1e-2)}
	return e
}
