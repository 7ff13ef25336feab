package wire

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hashicorp/go-plugin"
)

// LifelineVariable tells a child that its standard input is a pipe that ends when the host does.
// Its value is the host's process group.
const LifelineVariable = "ADMMHOSTLIFELINE"

// terminationGrace lets the host finish and save when a scheduler sends SIGTERM or SIGHUP to a whole job.
const terminationGrace = 5 * time.Second

// The watch starts before main, which may never get as far as Serve.
func init() {
	hostGroup, ok := os.LookupEnv(LifelineVariable)
	if !ok {
		return
	}
	_ = os.Unsetenv(LifelineVariable)
	tieDescendants()
	lifeline := os.Stdin
	if nothing, err := os.Open(os.DevNull); err == nil {
		os.Stdin = nothing
	}
	// Caught, so that a print to the dead host does not end the process before it has tidied up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// The host names the socket's folder, but it is made here, where something is left to remove it.
	socketDir := os.Getenv(plugin.EnvUnixSocketDir)
	if err := os.Mkdir(socketDir, 0o700); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		// A try can fail because go-plugin is making its socket just then.
		for range 5 {
			if os.RemoveAll(socketDir) == nil {
				break
			}
		}
		killOwnGroup(hostGroup)
		os.Exit(1)
	}()
	go func() {
		terminated := make(chan os.Signal, 1)
		signal.Notify(terminated, syscall.SIGTERM)
		if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
			signal.Notify(terminated, syscall.SIGHUP)
		}
		<-terminated
		time.Sleep(terminationGrace)
		os.Exit(128 + int(syscall.SIGTERM))
	}()
}
