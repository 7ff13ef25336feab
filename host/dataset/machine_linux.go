package dataset

import (
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// machineMemory returns the bytes that this process can have at most.
func machineMemory() int {
	limit := math.MaxInt
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		limit = int(info.Totalram+info.Totalswap) * int(info.Unit)
	}
	if text, err := os.ReadFile("/sys/fs/cgroup/memory.max"); err == nil {
		if container, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			limit = min(limit, container)
		}
	}
	return limit
}

// preferHugePages asks for 2 MiB pages, as NumPy does for its large arrays. First touching small
// pages costs as much as parsing, and a solver's random row reads miss the TLB less.
func preferHugePages(memory []byte) {
	if len(memory) >= 2<<20 {
		_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // only advice
	}
}
