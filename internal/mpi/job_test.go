package mpi

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/admmhost/admmhost/internal/fault"
)

const ranks = 3

// wires joins goroutines as MPI joins processes.
type wires struct {
	rank    int
	between *[ranks][ranks]chan []byte
}

func (w wires) send(to int, data []byte)      { w.between[w.rank][to] <- slices.Clone(data) }
func (w wires) receive(from int, data []byte) { copy(data, <-w.between[from][w.rank]) }
func (w wires) sum(v []float64)               { w.reduce(v, func(a, b float64) float64 { return a + b }) }
func (w wires) max(v []float64)               { w.reduce(v, math.Max) }
func (w wires) finalize()                     {}

func (w wires) broadcast(from int, data []byte) {
	for to := 0; to < ranks && from == w.rank; to++ {
		w.send(to, data)
	}
	w.receive(from, data)
}

func (w wires) reduce(v []float64, combine func(a, b float64) float64) {
	for to := range ranks {
		w.send(to, encode(v))
	}
	copy(v, decode[[]float64](<-w.between[0][w.rank]))
	for from := 1; from < ranks; from++ {
		for i, x := range decode[[]float64](<-w.between[from][w.rank]) {
			v[i] = combine(v[i], x)
		}
	}
}

// expect runs a part on each rank, and compares what they return.
func expect(t *testing.T, want [ranks]string, part func(*Job) string) {
	t.Helper()
	var between [ranks][ranks]chan []byte
	for i := range ranks * ranks {
		between[i/ranks][i%ranks] = make(chan []byte, 1)
	}
	var got [ranks]string
	var group sync.WaitGroup
	for rank := range ranks {
		group.Go(func() {
			job := &Job{world: wires{rank, &between}, rank: rank, size: ranks}
			got[rank] = part(job)
			job.Close()
		})
	}
	if group.Wait(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func onAll(text string) [ranks]string { return [ranks]string{text, text, text} }

func TestValuesReachEveryRank(t *testing.T) {
	expect(t, onAll("[3 3] [0 10 20] 5 true"), func(j *Job) string {
		v := []float64{1, float64(j.Rank())}
		j.Sum(v)
		return fmt.Sprint(v, Exchange(j, 10*j.Rank()), j.Least(7-j.Rank()), j.Any(j.Rank() == 2))
	})
}

func TestRanksTakeTheLeastThreadsOfAny(t *testing.T) {
	threads := func(hosts [ranks]string, cores, most [ranks]int) func(*Job) string {
		return func(j *Job) string {
			return fmt.Sprint(j.divideCores(place{Host: hosts[j.rank]}, cores[j.rank], most[j.rank]))
		}
	}
	expect(t, onAll("6"), threads([ranks]string{"a", "b", "c"}, [ranks]int{16, 6, 8}, [ranks]int{16, 6, 8}))
	expect(t, onAll("3"), threads([ranks]string{"a", "b", "c"}, [ranks]int{16, 6, 8}, [ranks]int{16, 6, 3}))
	expect(t, onAll("4"), threads([ranks]string{"a", "b", "b"}, [ranks]int{16, 8, 8}, [ranks]int{16, 8, 8}))
}

func TestAFailureReachesRanksThatAreSumming(t *testing.T) {
	expect(t, [ranks]string{"rank 1: bad true [NaN]", "bad true [NaN]", "rank 1: bad true [NaN]"}, func(j *Job) string {
		if j.Rank() == 1 {
			j.Watch(func() error { return fault.Input("bad") })
			j.Any(true)
		}
		v := []float64{1}
		j.Sum(v)
		return fmt.Sprint(j.Agree(nil), fault.IsInput(j.Err()), v)
	})
}

func TestRanksOutOfStepDoNotHang(t *testing.T) {
	expect(t, onAll(errOutOfStep.Error()), func(j *Job) string {
		j.Sum(make([]float64, 1+j.Rank()/2))
		return fmt.Sprint(j.Err())
	})
}

func TestOnePartEndsTheOthers(t *testing.T) {
	ended := func(stop func(context.CancelFunc) error) func(*Job) string {
		return func(j *Job) string {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := j.Apart(ctx, func(ctx context.Context) error {
				if j.Rank() == 2 {
					return stop(cancel)
				}
				<-ctx.Done()
				return ctx.Err()
			}, nil)
			return fmt.Sprint(err, Exchange(j, j.Rank()))
		}
	}
	expect(t, [ranks]string{"rank 2: bad []", "rank 2: bad []", "bad []"}, ended(func(context.CancelFunc) error { return errors.New("bad") }))
	expect(t, [ranks]string{"interrupted [0 1 2]", "interrupted [0 1 2]", "context canceled [0 1 2]"}, ended(func(cancel context.CancelFunc) error {
		cancel()
		return context.Canceled
	}))
}
