package kernel

import (
	"time"

	"golang.org/x/sys/unix"
)

// threadClock stands still while other programs have the core.
func threadClock() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}
