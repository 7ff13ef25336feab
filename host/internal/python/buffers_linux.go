package python

import "golang.org/x/sys/unix"

// allocate maps huge pages, as NumPy does for its arrays: faulting in small ones would take five times as
// long as the copy.
func allocate(size int) ([]byte, error) {
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err == nil {
		_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) // only a hint
	}
	return bytes, err
}

func free(bytes []byte) { _ = unix.Munmap(bytes) }
