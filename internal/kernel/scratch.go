package kernel

import (
	"sync"
	"unsafe"
)

// buffer is working memory that grows on demand and starts on a cache line.
type buffer[T float32 | float64 | int32] struct{ cells []T }

// take returns n cells with arbitrary contents, valid until the next take.
func (b *buffer[T]) take(n int) []T {
	if len(b.cells) < n {
		// Untouched cells cost nothing, and each move to a larger buffer would cost its page faults.
		const line, least = 64, 1 << 16
		size := unsafe.Sizeof(b.cells[0])
		cells := make([]T, max(n+n/4, least)+line)
		b.cells = cells[-uintptr(unsafe.Pointer(&cells[0]))%line/size:]
	}
	return b.cells[:n]
}

// scratch is the working memory of one call: a few megabytes at most.
type scratch struct {
	a, b, tile       buffer[float64]
	a32, b32, tile32 buffer[float32]
	offsets          buffer[int32]
	next             *scratch
}

// spare is a free list. A sync.Pool would be emptied by collections, and make steps allocate.
var spare struct {
	sync.Mutex
	first *scratch
}

func borrow() *scratch {
	spare.Lock()
	defer spare.Unlock()
	s := spare.first
	if s == nil {
		return new(scratch)
	}
	spare.first = s.next
	return s
}

func (s *scratch) release() {
	spare.Lock()
	defer spare.Unlock()
	s.next, spare.first = spare.first, s
}
