package kernel

import (
	"strings"
	"unsafe"
)

// HugePage is the usual size of one, in bytes.
const HugePage = 2 << 20

// Huge returns n numbers of arbitrary value, for a caller that will write them all. Where the system allows, they lie
// on huge pages, which cost several times less than small ones to touch for the first time.
func Huge[T int8 | int32 | int | float32 | float64](n int) []T {
	size := n * int(unsafe.Sizeof(T(0)))
	if size < HugePage {
		return make([]T, n)
	}
	// make may clear the memory, and so touch it before the advice is given. A Builder does not.
	var b strings.Builder
	b.Grow(size + HugePage)
	b.WriteByte(0)
	all := unsafe.Slice(unsafe.StringData(b.String()), b.Cap())
	aligned := all[-uintptr(unsafe.Pointer(&all[0]))%HugePage:][:size]
	adviseHuge(aligned)
	return unsafe.Slice((*T)(unsafe.Pointer(&aligned[0])), n)
}
