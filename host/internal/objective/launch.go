package objective

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/admmhost/admmhost/host/internal/program"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spelling"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/plugins"
)

// Options say which objective to launch, and how.
type Options struct {
	// Plugin is a bundled objective's name or a binary's path, and Script is a Go file. Set one.
	Plugin, Script string
	// Executable serves bundled objectives and scripts: a binary whose main calls ServeChild.
	Executable string
	// Output takes what the objective prints, up to a limit. It may be nil.
	Output io.Writer
	// Timeout is the most that the start or one call may take. Zero gives 20 s, and more to a
	// call that is large or follows slow ones.
	Timeout time.Duration
	// NoSharedMemory sends everything by gRPC, as on systems other than Linux.
	NoSharedMemory bool
}

// Launch starts an objective in a child process and returns at once, so that the data can be read
// meanwhile. The other methods wait for the start and report its failure. The child outlives ctx,
// so that an interrupted solve can finish; only Close ends it.
func Launch(ctx context.Context, options Options) *Objective {
	o := newObjective(ctx)
	go func() {
		defer close(o.ready)
		o.startErr = o.start(options)
	}()
	return o
}

func (o *Objective) start(options Options) error {
	cmd, err := options.command()
	if err != nil {
		return err
	}
	name := cmp.Or(options.Plugin, options.Script)
	// A timeout meant for quick calls may be too short for any process to start in.
	timeout := max(cmp.Or(options.Timeout, defaultTimeout), time.Second)
	ctx, cancel := context.WithTimeout(o.ctx, timeout)
	defer cancel()
	o.child = newChild(cmd, options)
	description, line, err := o.child.connect(ctx, &o.inputs)
	switch {
	case err != nil && o.ctx.Err() != nil:
		return context.Cause(o.ctx)
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("%s did not serve an objective within %v%s; if it is only slow, raise objective.timeout",
			name, timeout, quote(o.child.output.earlyText()))
	case err != nil:
		return o.child.explainStart(name, err)
	}
	description.Name = cmp.Or(description.Name, filepath.Base(name))
	o.description, o.client = description, wire.NewClient(line, o.bind)
	go o.watch(options.Timeout)
	return errors.Join(checkDeclarations(description), o.rehearse())
}

func (o *Objective) rehearse() error {
	work := &task{name: "the first exchange", ctx: o.ctx}
	o.deadline.begin(work, 0)
	err := o.client.Rehearse()
	o.deadline.end()
	if err != nil {
		return o.fail(o.explain(work, err))
	}
	return nil
}

func (o Options) command() (*exec.Cmd, error) {
	_, bundled := plugins.Find(o.Plugin)
	switch {
	case o.Plugin == "" && o.Script == "":
		return nil, fault.Input("no objective is named; give --plugin (%s) or --script FILE", bundledOrPath())
	case o.Plugin != "" && o.Script != "":
		return nil, fault.Input("both a plugin and a script are named; give only one")
	case o.Script == "" && !bundled:
		return binaryCommand(program.Find(o.Plugin, runtime.GOOS))
	case o.Executable == "":
		return nil, errors.New("a bundled objective or a script needs the path of an admmhost binary to serve it")
	case bundled:
		return exec.Command(o.Executable, childFlag, childPlugin, o.Plugin), nil
	}
	return exec.Command(o.Executable, childFlag, childScript, o.Script), nil
}

func bundledOrPath() string { return alternatives(append(plugins.Names(), "a binary's path")) }

// binaryCommand never searches PATH, where a misspelt name could start any program.
func binaryCommand(path string) (*exec.Cmd, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && filepath.Base(path) == path:
		return nil, fault.Input("there is no plugin %q%s A plugin is %s",
			path, spelling.Ending(path, plugins.Names()), bundledOrPath())
	case err != nil:
		return nil, fault.Input("plugin %s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return nil, fault.Input("plugin %s is a folder; run go build in it, and give the path of the binary", path)
	case strings.HasSuffix(path, ".go"):
		return nil, fault.Input("plugin %s is Go source; run it with --script, or compile it with admmhost build", path)
	}
	absolute, err := filepath.Abs(path)
	return exec.Command(absolute), err
}
