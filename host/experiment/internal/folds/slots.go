package folds

import (
	"cmp"
	"runtime"
	"runtime/metrics"
	"sync"

	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Slots limits how many folds are solved at once. Without cv.at_once, the folds beyond the first
// may take half of the table's size between them, which keeps a cross-validation within 1.5 times the
// memory of a run. What a fold takes depends on how many columns its path needs, so the limit starts from
// the worst case, and then follows what the folds are seen to hold. No result depends on it.
type Slots struct {
	most, table int // folds, and bytes
	least       int // bytes of a fold's vectors, some of which a measurement may miss
	measures    bool
	before      int // the live heap, with no fold open

	mu             sync.Mutex
	freed          sync.Cond
	limit, running int
	seen           int // the most bytes that a fold has held
}

const (
	// A solve keeps about so many vectors of the length of the targets, and of the weights.
	rowVectors, weightVectors = 8, 32
	// trifle is the bytes that are not worth an idle core.
	trifle = 64 << 20
)

// Slots serves each of so many processes on this machine.
func (p *Plan) Slots(processes int) *Slots {
	asked := p.session.Config.CV.AtOnce
	s := &Slots{most: max(cmp.Or(asked, p.session.Config.Solver.Threads, runtime.GOMAXPROCS(0)), 1)}
	s.freed.L, s.limit = &s.mu, s.most
	if p.task.Data.X == nil {
		return s
	}
	data := p.session.Train.Table
	_, columns := p.task.Data.X.Dims()
	s.table, s.least = data.Bytes(), 8*(rowVectors*max(len(p.task.Data.Y), len(p.task.Data.Class)*p.task.Data.Outputs)+weightVectors*columns*p.task.Data.Outputs)
	worst := s.least
	if _, dense := data.X.(kernel.DenseMatrix); !dense {
		worst += s.table // a solver may lay the rows out by column too
	}
	if data.HasGaps() { // folds that run together fill them in copies
		if worst += s.table; asked == 0 && s.fitting(worst) == 1 {
			s.most = 1
		}
	}
	free := memory.Limit() / processes
	if !data.Mapped {
		free -= s.table
	}
	s.most = max(min(s.most, free/(worst+s.table)), 1) // some solves copy the matrix
	p.oneAtATime = s.most == 1
	if s.limit = s.most; asked == 0 && s.most*(worst+s.table) > trifle {
		runtime.GC()
		s.limit, s.measures, s.before = s.fitting(worst), true, liveHeap()
	}
	return s
}

// fitting is how many folds of a size may be solved together.
func (s *Slots) fitting(fold int) int { return min(s.most, max(1+s.table/2/fold, trifle/fold)) }

// liveHeap is as of the last collection.
func liveHeap() int {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// Take waits until another fold may start.
func (s *Slots) Take() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.running >= s.limit {
		s.freed.Wait()
	}
	s.running++
}

// Measure is called after each fit, while its fold is open.
func (s *Slots) Measure() {
	if !s.measures {
		return
	}
	s.mu.Lock()
	s.seen = max(s.seen, (liveHeap()-s.before)/s.running)
	s.mu.Unlock()
	if s.least > trifle {
		runtime.GC() // so that the next fit reuses this one's vectors
	}
}

// Release closes a fold, and lets others start.
func (s *Slots) Release(fold *Fold) {
	if s.measures {
		runtime.GC()
		s.Measure()
	}
	if fold.Close(); s.measures {
		runtime.GC() // so that the next fold reuses this one's memory
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running--; s.measures {
		s.limit = s.fitting(max(s.seen, s.least))
	}
	s.freed.Broadcast()
}
