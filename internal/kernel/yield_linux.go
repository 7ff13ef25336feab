package kernel

import (
	"time"

	"golang.org/x/sys/unix"
)

// spinLimit outlasts most serial stretches of a solve. Waking a sleeping thread can take as long as its share of a pass.
const spinLimit = time.Millisecond

// yield offers the core to another process, so that a long spin costs a busy machine little.
func yield() { _, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
