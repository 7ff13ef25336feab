//go:build unix

package wire

import (
	"strconv"
	"syscall"
)

// killOwnGroup ends this process and those it started, provided that they are a group apart.
func killOwnGroup(hostGroup string) {
	if group, err := strconv.Atoi(hostGroup); err == nil && group != syscall.Getpgrp() {
		_ = syscall.Kill(0, syscall.SIGKILL)
	}
}
