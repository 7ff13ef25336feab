//go:build unix

package wire

import (
	"strconv"
	"syscall"
)

// tieDescendants has nothing to do: they share the process group that the host made.
func tieDescendants() {}

// killOwnGroup ends this process and those it started, provided that they are a group apart.
func killOwnGroup(hostGroup string) {
	if group, err := strconv.Atoi(hostGroup); err == nil && group != syscall.Getpgrp() {
		_ = syscall.Kill(0, syscall.SIGKILL)
	}
}
