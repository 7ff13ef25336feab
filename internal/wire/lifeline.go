package wire

import (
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

// terminationGrace lets the host finish and save when a scheduler sends SIGTERM to a whole job.
const terminationGrace = 5 * time.Second

// The watch starts before main, which may never get as far as Serve.
func init() {
	hostGroup, ok := os.LookupEnv(LifelineVariable)
	if !ok {
		return
	}
	_ = os.Unsetenv(LifelineVariable)
	lifeline := os.Stdin
	if nothing, err := os.Open(os.DevNull); err == nil {
		os.Stdin = nothing
	}
	go func() {
		// Caught, so that a print to the dead host does not end the process before it has tidied up.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		_, _ = io.Copy(io.Discard, lifeline)
		_ = os.RemoveAll(os.Getenv(plugin.EnvUnixSocketDir))
		killOwnGroup(hostGroup)
		os.Exit(1)
	}()
	go func() {
		terminated := make(chan os.Signal, 1)
		signal.Notify(terminated, syscall.SIGTERM)
		<-terminated
		time.Sleep(terminationGrace)
		os.Exit(128 + int(syscall.SIGTERM))
	}()
}
