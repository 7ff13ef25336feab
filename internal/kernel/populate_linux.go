package kernel

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Populate has the system provide the pages of a long vector that will be written, and changes no entry. That costs
// less than a fault for each page, and far less than the two faults of a page that is read first.
func Populate(team *Team, v []float64) {
	const part = 1 << 20 // bytes
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), 8*len(v))
	if len(bytes) < part {
		return
	}
	bytes = bytes[-uintptr(unsafe.Pointer(&v[0]))%uintptr(os.Getpagesize()):]
	team.Each(len(bytes)/part, func(k int) {
		_ = unix.Madvise(bytes[k*part:][:part], unix.MADV_POPULATE_WRITE) // only a hint
	})
}
