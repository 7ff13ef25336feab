package solver

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// These tests are of softmax with many classes. testdata/classes.py makes the same rows, and finds the optima.

const clusterRows, clusterFeatures, clusterClasses = 600, 62, 20

func clusters(intercept bool) Data {
	x := &kernel.Dense{Rows: clusterRows, Cols: clusterFeatures}
	data := Data{X: x, Outputs: clusterClasses, Intercept: intercept}
	for i := range clusterRows {
		class := (i*i%53 + i%7) % clusterClasses
		data.Class = append(data.Class, int32(class))
		for j := range clusterFeatures {
			x.Data = append(x.Data, max(math.Sin(float64((i+1)*(j+2))*0.37+float64(i*i)*0.01)+0.6*math.Sin(float64((class+1)*(j+1))*0.9), 0))
		}
	}
	return data
}

// weightedClusters is sparse, with row weights of which some are 0, and scaled columns.
func weightedClusters() Data {
	data, sparse := clusters(true), kernel.NewCSR(clusterFeatures, 0)
	for i := range clusterRows {
		_, row := data.X.Row(i, nil)
		for j, value := range row {
			sparse.Put(j, value)
		}
		sparse.EndRow()
		data.Weights = append(data.Weights, float64(i%3))
	}
	for j := range clusterFeatures {
		data.Scale = append(data.Scale, 1+float64(j%3)/2)
	}
	data.X = sparse
	return data
}

func onClusters(penalties ...prox.Penalty) *problem.Problem {
	p, identity := &problem.Problem{Loss: loss.Softmax()}, linop.Identity(clusterFeatures)
	for _, h := range penalties {
		p.Blocks = append(p.Blocks, problem.Block{H1: h.Function, A1: linop.Scaled(-1, identity), A2: identity})
	}
	return p
}

func solveClasses(t *testing.T, data Data, p *problem.Problem, options Options) Result {
	t.Helper()
	s := New(data, options)
	defer s.Close()
	result, err := s.Solve(t.Context(), p, nil)
	if err != nil || result.Method != "quasi-newton" {
		t.Error(result.Method, err)
	}
	return result
}

func TestManyClassesAreProven(t *testing.T) {
	both := onClusters(prox.Nuclear(0.04), prox.L1(0.003))
	for name, c := range map[string]struct {
		p       *problem.Problem
		data    Data
		optimum float64
	}{
		"both":      {both, clusters(false), 2.560066670873521},
		"intercept": {both, clusters(true), 2.52735332534327},
		"weighted":  {both, weightedClusters(), 2.044951162833981},
		"l1":        {onClusters(prox.L1(0.006), prox.Nuclear(0)), clusters(false), 2.111778153120573},
		"nuclear":   {onClusters(prox.L1(0), prox.Nuclear(0.06)), clusters(false), 2.385322660215458},
		"groups":    {onClusters(prox.L1(0), prox.ElasticNet(0.002, 0.001), prox.L21(0.03)), clusters(true), 2.7843137332852743},
		"zero":      {onClusters(prox.L1(0.1), prox.Nuclear(0.1)), clusters(false), math.Log(clusterClasses)},
	} {
		for _, tol := range []float64{0.1, 1e-4, 1e-8} {
			result := solveClasses(t, c.data, c.p, Options{Tol: tol, Threads: 1})
			checkProof(t, fmt.Sprint(name, " to ", tol), result.Status, result.Progress, c.optimum, tol)
		}
		for _, passes := range []float64{1, 2, 5} { // a bound holds however far off the point is
			at := solveClasses(t, c.data, c.p, Options{Tol: 1e-8, MaxPasses: passes, Threads: 1}).Progress
			if at.Bounded && at.Objective*(1-at.Gap) > c.optimum {
				t.Errorf("%s: after %g passes, %g has a gap of %g", name, passes, at.Objective, at.Gap)
			}
		}
	}
}

func TestManyClassesKeepZerosAndRank(t *testing.T) {
	for _, passes := range []float64{8, 0} {
		w := solveClasses(t, clusters(true), onClusters(prox.L1(0.0005), prox.Nuclear(0.11)), Options{Tol: 1e-6, MaxPasses: passes}).Point.Weights
		if rank := lowrank.Rank(w, clusterClasses); rank >= clusterClasses-1 || !slices.Contains(w, 0) {
			t.Errorf("with a budget of %g: rank %d, and zeros %v", passes, rank, slices.Contains(w, 0))
		}
	}
}

// Few weights are left, and their pattern barely allows the rank, so that ADMM is slow unless it is balanced.
func TestManyClassesUnderTwoStrongPenalties(t *testing.T) {
	result := solveClasses(t, clusters(true), onClusters(prox.L1(0.003), prox.Nuclear(0.06)), Options{Tol: 1e-6, MaxPasses: 50})
	if result.Status != Converged {
		t.Error(result.Status, result.Gap)
	}
}

func TestManyClassesAmongPeers(t *testing.T) {
	const size = 2
	m, results := &meeting{size: size}, make([]Result, size)
	for range size {
		m.to, m.from = append(m.to, make(chan []float64)), append(m.from, make(chan []float64))
	}
	var group sync.WaitGroup
	for rank := range size {
		data, from, to := clusters(true), rank*250, 250+rank*350
		data.X = &kernel.Dense{Rows: to - from, Cols: clusterFeatures, Data: data.X.(*kernel.Dense).Data[from*clusterFeatures : to*clusterFeatures]}
		data.Class, data.Peers = data.Class[from:to], peer{m, rank}
		group.Go(func() {
			results[rank] = solveClasses(t, data, onClusters(prox.L1(0.003), prox.Nuclear(0.04)), Options{Tol: 1e-6})
		})
	}
	group.Wait()
	if checkProof(t, "peers", results[0].Status, results[0].Progress, 2.52735332534327, 1e-6); !sameBits(results[0].Point, results[1].Point) {
		t.Error("the peers' points differ")
	}
}

// The first data take passes in lower precisions, and the second are the same numbers in double precision.
func TestManyClassesInLowerPrecisions(t *testing.T) {
	p, single, double := manyClasses(func(_, _ int) float64 { return 1 })
	p.Blocks[1].H1 = prox.Nuclear(5e-3).Function
	for i := range len(single.Y) / single.Outputs {
		single.Class = append(single.Class, int32(i%single.Outputs))
	}
	single.Y, single.Intercept, double.Y, double.Intercept, double.Class = nil, false, nil, false, single.Class
	saved := map[int]*Checkpoint{}
	options := Options{Tol: 1e-4, Threads: 2, Observe: func(at Progress) {
		if at.Epoch == 3 || at.Epoch == 8 { // before the first snapshot, and near one
			saved[at.Epoch] = at.Checkpoint()
		}
	}}
	exact := solveClasses(t, double, p, Options{Tol: 1e-4})
	whole := solveClasses(t, single, p, options)
	if excess := whole.Objective/exact.Objective - 1; whole.Status != Converged || exact.Status != Converged || excess > whole.Gap || excess < -exact.Gap {
		t.Errorf("%s with a gap of %g, and %g above the optimum", whole.Status, whole.Gap, excess)
	}
	s := New(single, options)
	defer s.Close()
	for _, epoch := range []int{3, 8} {
		if resumed, err := s.Resume(t.Context(), p, saved[epoch]); err != nil || !sameBits(resumed.Point, whole.Point) {
			t.Error("the run resumed at epoch", epoch, "differs", err)
		}
	}
}
