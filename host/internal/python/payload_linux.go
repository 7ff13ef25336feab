package python

import "golang.org/x/sys/unix"

// newPayload maps a large payload in huge pages, as NumPy does its arrays: faulting in small ones would
// take five times as long as the copy. Releasing it gives the memory back at once.
func newPayload(size int) (*payload, error) {
	const large = 4 << 20
	if size < large {
		return onHeap(size), nil
	}
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, err
	}
	_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) // only a hint
	return &payload{bytes: bytes, release: func() { _ = unix.Munmap(bytes) }}, nil
}
