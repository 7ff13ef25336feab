package objective

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func hostGroup() int { return 0 }

// killGroup ends the child alone: Windows cannot kill a group.
func killGroup(leader *os.Process) { _ = leader.Kill() }
