// Package cli is the command admmhost, for a program of your own to be that command too.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/mpi"
	"github.com/admmhost/admmhost/internal/script"
	"github.com/admmhost/admmhost/sdk/method"
	"github.com/spf13/cobra"
)

// The exit codes other than 0.
const (
	exitFailure     = 1
	exitInput       = 2
	exitUnsolved    = 3
	exitInterrupted = 130
	exitClosedPipe  = 141
)

var errInterrupted = errors.New("interrupted")

// Main runs the command on the arguments of this process, with these methods beside the bundled ones,
// and exits. It is the first call in main, since the program is started again for each objective.
func Main(methods ...method.Method) {
	host.ServeChild(script.Serve)
	memory.SpareAddresses()
	for _, m := range methods {
		if err := host.RegisterMethod(m); err != nil {
			complain(err)
			os.Exit(exitInput)
		}
	}
	// Garbage may grow to a twentieth of the heap, which is mostly the data. Never touched, the ballast
	// takes no memory, and adds 19 MiB to that, which spares a short solve from collections. It does
	// take addresses, which ulimit -v counts.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(5)
	}
	ballast := make([]byte, min(384<<20, memory.Limit()/8))
	defer runtime.KeepAlive(ballast)
	if len(os.Args) == 2 && os.Args[1] == pythonCommand {
		os.Exit(servePython())
	}
	code := executeAsRank(interruptible(), os.Args[1:])
	mpi.Exit(code)
}

// ended is an error that a command has already shown, with its exit code.
type ended int

func (e ended) Error() string { return fmt.Sprintf("exit %d", int(e)) }

// endOf gives the way in which a solve's status ends its command.
func endOf(status solver.Status) error {
	switch status {
	case solver.Converged, solver.Completed:
		return nil
	case solver.Interrupted:
		return ended(exitInterrupted)
	}
	return ended(exitUnsolved)
}

func execute(ctx context.Context, job *mpi.Job, args []string) int {
	root, started := rootCommand()
	root.SetArgs(args)
	command, err := executeGuarded(ctx, root)
	command = cmp.Or(command, root)
	if code, ok := errors.AsType[ended](err); ok {
		_ = job.Agree(nil)
		return int(code)
	}
	if err = job.Agree(err); err == nil {
		return 0
	}
	if isClosedPipe(err) { // as in predict | head
		return exitClosedPipe
	}
	code, status := exitFailure, host.Failed
	switch {
	case !*started:
		code = exitInput
		err = fmt.Errorf("%s%s (see %s --help)", strings.Join(strings.Fields(err.Error()), " "), meantCommand(root, args), command.CommandPath())
	case errors.Is(err, errInterrupted), ctx.Err() != nil && errors.Is(err, context.Canceled):
		code, status, err = exitInterrupted, solver.Interrupted, errInterrupted
	case host.IsInputError(err):
		code = exitInput
	}
	complain(err)
	if wantsJSON(command) {
		_ = report.JSON(os.Stdout, report.Failure{Status: status, Error: err.Error()})
	}
	return code
}

// executeGuarded gives no command if a mapped file cut it short.
func executeGuarded(ctx context.Context, root *cobra.Command) (_ *cobra.Command, err error) {
	defer array.Guard()(&err)
	return root.ExecuteContextC(ctx)
}

func complain(err error) { fmt.Fprintln(os.Stderr, "admmhost:", err) }
