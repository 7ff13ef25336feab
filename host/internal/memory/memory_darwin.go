package memory

import "golang.org/x/sys/unix"

// machineMemory leaves swap out, since macOS gives it no fixed size.
func machineMemory() int {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unknown
	}
	return int(bytes)
}
