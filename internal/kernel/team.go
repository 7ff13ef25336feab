package kernel

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// Team is a fixed set of workers for short parallel steps. A nil Team is one thread.
type Team struct {
	busy    sync.Mutex
	job     func(worker int)
	helpers []helper
	done    signal
	closed  bool
}

type helper struct {
	start signal
	// failure is what the job panicked with, to be raised again in the caller.
	failure any
}

// NewTeam starts threads-1 goroutines, which live until Close.
func NewTeam(threads int) *Team {
	t := &Team{helpers: make([]helper, max(threads, 1)-1)}
	spin := threads <= runtime.GOMAXPROCS(0)
	t.done.init(spin)
	for i := range t.helpers {
		t.helpers[i].start.init(spin)
		go t.serve(i + 1)
	}
	return t
}

// Size returns the number of workers, the caller included.
func (t *Team) Size() int {
	if t == nil {
		return 1
	}
	return len(t.helpers) + 1
}

// Run calls job once for each worker, the caller being worker 0, and waits for all. If the team is
// busy or closed, the caller does each worker's share in turn, so workers must not wait for each other.
func (t *Team) Run(job func(worker int)) {
	if t.Size() > 1 && t.busy.TryLock() {
		defer t.busy.Unlock()
		if !t.closed {
			t.share(job)
			return
		}
	}
	for worker := range t.Size() {
		job(worker)
	}
}

func (t *Team) share(job func(worker int)) {
	t.job = job
	for i := range t.helpers {
		t.helpers[i].start.post()
	}
	defer t.join()
	job(0)
}

func (t *Team) join() {
	t.done.await(len(t.helpers))
	t.job = nil
	var failure any
	for i := range t.helpers {
		if h := &t.helpers[i]; h.failure != nil {
			failure, h.failure = h.failure, nil
		}
	}
	if failure != nil {
		panic(failure)
	}
}

// Close stops the workers. It may be called again.
func (t *Team) Close() {
	if t == nil {
		return
	}
	t.busy.Lock()
	defer t.busy.Unlock()
	t.closed = true
	for i := range t.helpers {
		t.helpers[i].start.post()
	}
}

func (t *Team) serve(worker int) {
	debug.SetPanicOnFault(true) // a mapped file may shrink, which the caller can explain
	h := &t.helpers[worker-1]
	for h.start.await(1); t.job != nil; h.start.await(1) {
		t.attempt(worker)
	}
}

func (t *Team) attempt(worker int) {
	defer func() {
		if failure := recover(); failure != nil {
			t.helpers[worker-1].failure = failure
		}
		t.done.post()
	}()
	t.job(worker)
}

const (
	plainSpin  = 50 * time.Microsecond // before a waiter starts to yield
	maxBackoff = 63
)

// signal is a counter with one waiter, which spins briefly and then sleeps. After a spin that
// fails, as spins do when cores are oversubscribed, it sleeps at once for 1, 3, 7 ... waits.
type signal struct {
	posted        atomic.Uint64
	asleep        atomic.Bool
	wake          chan struct{}
	_             [64]byte // keeps the waiter's own fields off the shared cache line
	wanted        uint64
	spins         bool
	skip, backoff int
	_             [64]byte
}

func (s *signal) init(spins bool) { s.wake, s.spins = make(chan struct{}, 1), spins }

func (s *signal) post() {
	s.posted.Add(1)
	if s.asleep.Load() {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

func (s *signal) ready() bool { return s.posted.Load() >= s.wanted }

// await returns after count more posts.
func (s *signal) await(count int) {
	s.wanted += uint64(count)
	if s.skip > 0 {
		s.skip--
	} else if s.spins {
		if s.spin() {
			s.backoff /= 2
			return
		}
		s.skip = s.backoff
		s.backoff = min(2*s.backoff+1, maxBackoff)
	}
	s.asleep.Store(true)
	for !s.ready() {
		<-s.wake
	}
	s.asleep.Store(false)
}

func (s *signal) spin() bool {
	for began, spun := time.Now(), time.Duration(0); spun < spinLimit; spun = time.Since(began) {
		if spun > plainSpin {
			yield()
		}
		for range 256 {
			if s.ready() {
				return true
			}
		}
	}
	return false
}
