package solver

import (
	"slices"
	"sync"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// meeting joins goroutines as peers.
type meeting struct {
	size     int
	to, from []chan []float64
}

type peer struct {
	*meeting
	rank int
}

func (p peer) Rank() int { return p.rank }
func (p peer) Size() int { return p.size }
func (p peer) Sum(v []float64) {
	if p.rank > 0 {
		p.from[p.rank] <- v
		copy(v, <-p.to[p.rank])
		return
	}
	for _, from := range p.from[1:] {
		kernel.Axpy(1, <-from, v)
	}
	for _, to := range p.to[1:] {
		to <- slices.Clone(v)
	}
}

func solveAmong(t *testing.T, size int, e example, options Options) []Result {
	m := &meeting{size: size}
	for range size {
		m.to, m.from = append(m.to, make(chan []float64)), append(m.from, make(chan []float64))
	}
	results, k := make([]Result, size), e.data.Outputs
	var group sync.WaitGroup
	for rank := range size {
		from, to := e.x.Rows*rank/size, e.x.Rows*(rank+1)/size
		share := e
		values := e.x.Data[from*e.x.Cols : to*e.x.Cols]
		share.data.X, share.data.Y, share.data.Peers = &kernel.Dense{Rows: to - from, Cols: e.x.Cols, Data: values}, e.data.Y[from*k:to*k], peer{m, rank}
		if _, sparse := e.data.X.(*kernel.CSR); sparse {
			share.data.X = linop.Dense(to-from, e.x.Cols, values).Entries()
		}
		if e.data.Weights != nil {
			share.data.Weights = e.data.Weights[from:to]
		}
		group.Go(func() { results[rank] = solve(t, share, options) })
	}
	group.Wait()
	return results
}

func TestPeersAgreeWithOneProcess(t *testing.T) {
	all := []example{tallExample(1, "logistic"), tallExample(2, "squared"), tallExample(3, "softmax"), wideExample("logistic")}
	for seed := range uint64(20) {
		all = append(all, randomExample(seed))
	}
	for i, e := range all {
		options := Options{Name: auto, Tol: 1e-6}
		if i < 3 {
			agree(t, e.name+" by acc-sadmm", solveAmong(t, 2, e, Options{Name: "acc-sadmm", Tol: 1e-4})[1], solve(t, e, options), 1e-4)
		}
		results := solveAmong(t, 2+i%3, e, options)
		agree(t, e.name, results[0], solve(t, e, options), 1e-6)
		if !sameBits(results[0].Point, results[1].Point) {
			t.Errorf("%s: the peers' points differ", e.name)
		}
	}
}

func TestDataOnDiskGivesTheSameAnswer(t *testing.T) {
	e := tallExample(2, "logistic")
	want := solve(t, e, Options{Tol: 1e-8})
	e.data.OnDisk = true
	for name, tol := range map[string]float64{auto: 1e-8, "acc-sadmm": 1e-4} {
		agree(t, name, solve(t, e, Options{Name: name, Tol: tol}), want, tol)
	}
}
