package kernel

import (
	"runtime"
	"slices"
	"testing"
	"unsafe"
)

func TestHugeIsAlignedAndOutlivesACollection(t *testing.T) {
	const n = HugePage/8 + 3
	v := Huge[float64](n)
	if start := uintptr(unsafe.Pointer(&v[0])); len(v) != n || cap(v) != n || start%HugePage != 0 {
		t.Fatalf("got %d numbers with room for %d, at %#x", len(v), cap(v), start)
	}
	for i := range v {
		v[i] = 1
	}
	runtime.GC()
	clear(Huge[float64](n))
	if slices.Min(v) != 1 {
		t.Error("the memory was given out twice")
	}
}
