package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _ uint32
	_         [2]uint64
	// commitLimit, ullTotalPageFile, is the memory and the page files together, or a job's limit.
	commitLimit uint64
	_           [4]uint64
}

func machineMemory() int {
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	read := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := read.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return unknown
	}
	return int(status.commitLimit)
}
