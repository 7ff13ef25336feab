package kernel

import (
	"slices"
	"unsafe"
)

// Operation says what an Update does.
type Operation int

// The operations, after the routines of the same names.
const (
	OpClear Operation = iota
	OpCopy
	OpAxpy
	OpScale
	OpCombine
	OpCombine3
	OpMul
	OpMulAdd
	OpSoftThreshold
)

// Update is an elementwise operation that writes Dst from the vectors X, Y and Z, which are as long or nil,
// and their factors A, B and C.
type Update struct {
	Op           Operation
	Dst, X, Y, Z []float64
	A, B, C      float64
}

func (u *Update) part(from, to int) Update {
	cut := func(v []float64) []float64 {
		if v == nil {
			return nil
		}
		return v[from:to]
	}
	return Update{u.Op, u.Dst[from:to], cut(u.X), cut(u.Y), cut(u.Z), u.A, u.B, u.C}
}

// run updates the entries from one index to another.
func (u *Update) run(from, to int) {
	switch dst := u.Dst[from:to]; u.Op {
	case OpClear:
		clear(dst)
	case OpCopy:
		copy(dst, u.X[from:to])
	case OpAxpy:
		axpy(u.A, u.X[from:to], dst)
	case OpScale:
		scale(dst, u.A, u.X[from:to])
	case OpCombine:
		combine(dst, u.A, u.X[from:to], u.B, u.Y[from:to])
	case OpCombine3:
		combine3(dst, u.A, u.X[from:to], u.B, u.Y[from:to], u.C, u.Z[from:to])
	case OpMul:
		mul(dst, u.X[from:to], u.Y[from:to])
	case OpMulAdd:
		mulAdd(dst, u.X[from:to], u.Y[from:to])
	case OpSoftThreshold:
		softThreshold(dst, u.X[from:to], u.A)
	}
}

// disturbs reports whether u writes a number that other has at another index.
func (u *Update) disturbs(other *Update) bool {
	start := func(v []float64) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(v))) }
	written := start(u.Dst)
	for _, v := range [...][]float64{other.Dst, other.X, other.Y, other.Z} {
		if at := start(v); at != written && at < written+8*uintptr(len(u.Dst)) && written < at+8*uintptr(len(v)) {
			return true
		}
	}
	return false
}

// Queue runs updates of long vectors on a team. Between Hold and Release it also fuses them: they wait
// until their numbers are needed, and then all run on one stretch of the indices after another, so that a
// vector which several use comes from memory once. The bits are those of running each in turn.
// A nil Queue has nothing waiting. A Queue is not safe for concurrent use.
type Queue struct {
	team    *Team
	period  int
	held    bool
	waiting []Update
	share   func(worker int)
}

const (
	// stretch keeps some twenty vectors' parts in the second cache.
	stretch = 4096
	// mostWaiting bounds the search for conflicts.
	mostWaiting = 64
)

// NewQueue takes the length of the parts that longer vectors are made of, so that an update of a whole
// can be fused with those of its parts.
func NewQueue(team *Team, period int) *Queue {
	q := &Queue{team: team, period: period, waiting: make([]Update, 0, mostWaiting)}
	q.share = q.runShare
	return q
}

// Hold lets updates wait. Flush must then come before any other use of their vectors.
func (q *Queue) Hold() {
	if q != nil {
		q.held = true
	}
}

// Release runs what waits, and ends Hold.
func (q *Queue) Release() {
	if q.Flush(); q != nil {
		q.held = false
	}
}

// Add runs the update, now or later.
func (q *Queue) Add(u Update) {
	if u.disturbs(&u) { // as a copy within one vector does
		q.Flush()
		u.run(0, len(u.Dst))
		return
	}
	for from := 0; from < len(u.Dst); from += q.period {
		part := u.part(from, min(from+q.period, len(u.Dst)))
		if len(q.waiting) == mostWaiting || slices.ContainsFunc(q.waiting, func(w Update) bool { return w.disturbs(&part) || part.disturbs(&w) }) {
			q.Flush()
		}
		q.waiting = append(q.waiting, part)
	}
	if !q.held {
		q.Flush()
	}
}

// Flush runs the updates that wait.
func (q *Queue) Flush() {
	if q != nil && len(q.waiting) > 0 {
		q.runAll()
	}
}

func (q *Queue) runAll() {
	q.team.Run(q.share)
	q.waiting = q.waiting[:0]
}

func (q *Queue) runShare(worker int) {
	stretches, workers := (q.period+stretch-1)/stretch, q.team.Size()
	for k := stretches * worker / workers; k < stretches*(worker+1)/workers; k++ {
		for i := range q.waiting {
			if u := &q.waiting[i]; k*stretch < len(u.Dst) {
				u.run(k*stretch, min((k+1)*stretch, len(u.Dst)))
			}
		}
	}
}
