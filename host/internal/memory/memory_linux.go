package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

// machineMemory returns the bytes that this process can have at most.
func machineMemory() int {
	limit := unknown
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		limit = int(info.Totalram+info.Totalswap) * int(info.Unit)
	}
	return min(limit, cgroupMemory(os.DirFS("/")), addressesLeft())
}

// cgroupMemory gives the least limit of the process's control group and those above it. A
// container or a scheduler sets one.
func cgroupMemory(root fs.FS) int {
	limit := math.MaxInt
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file, known := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		for ; known; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", controller, group, file))
			if bytes, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
				limit = min(limit, bytes)
			}
			known = len(group) > 1
		}
	}
	return limit
}
