package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruptible ends on SIGINT, SIGTERM or SIGHUP. Another of the first two kills the process, unless
// it follows at once, as when timeout(1) signals both its child and their group.
func interruptible() context.Context {
	// Caught, SIGPIPE only fails the write, so a reader that leaves does not end the work.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancelCause(context.Background())
	signals, hangups := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(hangups, syscall.SIGHUP) // a dropped login sends several
	}
	go func() {
		select {
		case <-signals:
		case <-hangups:
		}
		cancel(errInterrupted)
		time.Sleep(time.Second)
		signal.Stop(signals)
	}()
	return ctx
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
