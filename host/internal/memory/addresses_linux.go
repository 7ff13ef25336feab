package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// addressLimit gives the bytes that ulimit -v allows, if it is set.
func addressLimit() (bytes int, limited bool) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur >= math.MaxInt {
		return math.MaxInt, false
	}
	return int(limit.Cur), true
}

// addressesLeft gives what ulimit -v leaves beyond the program itself, for which Go reserves over 1 GB.
func addressesLeft() int {
	const heapStep = 64 << 20 // Go reserves its heap in such steps, and has the first already
	limit, limited := addressLimit()
	if !limited {
		return limit
	}
	var pages int
	sizes, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(sizes), &pages)
	return max(limit-pages*os.Getpagesize(), heapStep)
}

// SpareAddresses starts the program again if ulimit -v is set, so that its threads and those of its children
// take few addresses. The C library would reserve 64 MiB and a stack of 8 MiB for each, and reads its settings
// only at the start. Call it before any work.
func SpareAddresses() {
	const arenas, stackSize = "MALLOC_ARENA_MAX", 2 << 20 // the stack that glibc gives where ulimit -s is unlimited
	if _, limited := addressLimit(); !limited || os.Getenv(arenas) == "1" {
		return
	}
	self, err := os.Executable()
	if err != nil || os.Setenv(arenas, "1") != nil {
		return
	}
	var stack syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_STACK, &stack) == nil && stack.Cur > stackSize {
		stack.Cur = stackSize
		_ = syscall.Setrlimit(syscall.RLIMIT_STACK, &stack)
	}
	_ = syscall.Exec(self, os.Args, os.Environ()) // if it fails, this process may still fit
}
