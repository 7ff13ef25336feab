package wire

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tieDescendants puts this process in a job object whose only handle it holds, so that however it
// ends, Windows kills all that it started. A process that may not have a job goes on without.
func tieDescendants() {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinner runtime.Pinner // the call takes the address as a plain integer
	pinner.Pin(limits)
	defer pinner.Unpin()
	address, size := uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits))
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, address, size); err == nil {
		_ = windows.AssignProcessToJobObject(job, windows.CurrentProcess())
	}
}

// killOwnGroup leaves the work to the job object.
func killOwnGroup(string) {}
