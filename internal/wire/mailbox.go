package wire

import (
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	// spinTime covers a solver's step, and is about twice what sleeping and waking cost.
	spinTime = 30 * time.Microsecond
	// maxPause is the most waits that go straight to sleep after spinning has failed.
	maxPause = 255
	// firstCapacity is in words. Pages cost nothing until they are touched.
	firstCapacity = 1 << 17
)

// The states of a slot.
const (
	slotEmpty uint32 = iota
	slotFull
	slotAsleep
)

// slot is one end's doorbell, on cache lines of its own.
type slot struct {
	state, words uint32
	_            [120]byte
}

// The file holds the host's slot, the child's slot, and then the one message in flight.
const mailboxHeader = int(2 * unsafe.Sizeof(slot{}) / 8)

// mailbox is a Line over shared memory. A receiver spins while that pays, and otherwise sleeps.
type mailbox struct {
	file       *os.File
	mappings   [][]uint64 // the outgrown ones stay, since the slots lie in the first
	body       []uint64
	own, other *slot
	stopped    atomic.Bool
	// After a failed spin, pause waits do not spin; skip counts those that are left.
	pause, skip int
}

func openMailbox(file *os.File, host bool) (*mailbox, error) {
	m := &mailbox{file: file}
	if _, err := m.Reserve(firstCapacity); err != nil {
		return nil, err
	}
	slots := (*[2]slot)(unsafe.Pointer(&m.mappings[0][0]))
	m.own, m.other = &slots[0], &slots[1]
	if !host {
		m.own, m.other = m.other, m.own
	}
	return m, nil
}

func (m *mailbox) Reserve(words int) ([]uint64, error) {
	if words > len(m.body) {
		if err := checkSize(words); err != nil {
			return nil, err
		}
		mapping, err := mapWords(m.file, 0, mailboxHeader+max(words, 2*len(m.body)), true)
		if err != nil {
			return nil, err
		}
		m.mappings, m.body = append(m.mappings, mapping), mapping[mailboxHeader:]
	}
	return m.body[:words], nil
}

func (m *mailbox) Send(message []uint64) error {
	body, err := m.Reserve(len(message))
	if err != nil {
		return err
	}
	if unsafe.SliceData(body) != unsafe.SliceData(message) {
		copy(body, message)
	}
	m.other.words = uint32(len(message))
	m.other.ring()
	return nil
}

func (s *slot) ring() {
	if atomic.SwapUint32(&s.state, slotFull) == slotAsleep {
		wake(&s.state)
	}
}

func (m *mailbox) Receive() ([]uint64, error) {
	if !m.stopped.Load() && !m.spin() {
		atomic.CompareAndSwapUint32(&m.own.state, slotEmpty, slotAsleep)
		for atomic.LoadUint32(&m.own.state) == slotAsleep {
			sleepWhile(&m.own.state, slotAsleep)
		}
	}
	atomic.StoreUint32(&m.own.state, slotEmpty)
	if m.stopped.Load() {
		return nil, io.EOF
	}
	return m.Reserve(int(m.own.words))
}

// spin reports whether a message came within spinTime. It fails when the ends share a core or
// the other end is slow, so after each failure it stands back for twice as long.
func (m *mailbox) spin() bool {
	if m.skip > 0 || runtime.NumCPU() == 1 {
		m.skip--
		return false
	}
	for start := time.Now(); time.Since(start) < spinTime; {
		for range 1024 {
			if atomic.LoadUint32(&m.own.state) == slotFull {
				m.pause = 0
				return true
			}
		}
	}
	m.pause = min(2*m.pause+1, maxPause)
	m.skip = m.pause
	return false
}

// stop makes Receive fail, now and from now on. Any goroutine may call it.
func (m *mailbox) stop() {
	m.stopped.Store(true)
	m.own.ring()
}

// release frees the memory, which nothing may be using.
func (m *mailbox) release() {
	for _, mapping := range m.mappings {
		unmapWords(mapping)
	}
}
