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
