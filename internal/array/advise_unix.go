//go:build unix

package array

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ReadAhead asks the system to start reading a part of a mapped array, and does not wait.
func ReadAhead[T Stored](part []T) {
	bytes := Bytes(part)
	start := int(-uintptr(unsafe.Pointer(unsafe.SliceData(bytes))) % uintptr(os.Getpagesize()))
	const most = 1 << 19 // Linux cuts a longer request short
	for ; start < len(bytes); start += most {
		_ = unix.Madvise(bytes[start:min(start+most, len(bytes))], unix.MADV_WILLNEED) // only a hint
	}
}
