package objective

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/wire"
)

// stopGrace is how long a child has to finish its main function once the host is done.
const stopGrace = time.Second

// child is a process, with the go-plugin client that connects to it.
type child struct {
	process
	client    *plugin.Client
	socketDir string
}

func newChild(cmd *exec.Cmd, options Options) *child {
	c := &child{process: process{
		cmd: cmd, link: wire.NewLink(!options.NoSharedMemory), ended: make(chan struct{}),
		output: output{shown: options.Output, handshake: make(chan string, 1)},
	}}
	if options.Output == nil {
		c.output.shown = io.Discard
	}
	c.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc: func(_ hclog.Logger, prepared *exec.Cmd, unused string) (runner.Runner, error) {
			// go-plugin's folder would stay if the host were killed before the child exists.
			_ = os.Remove(unused)
			c.socketDir = filepath.Join(filepath.Dir(unused), "admmhost-"+rand.Text()[:12])
			cmd.Env = slices.Concat(childEnvironment(), prepared.Env, []string{plugin.EnvUnixSocketDir + "=" + c.socketDir})
			return &c.process, nil
		},
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		// Windows uses a TCP port, which no folder's permissions guard.
		AutoMTLS:     runtime.GOOS == "windows",
		StartTimeout: 24 * time.Hour, // connect's context has the real one
		Logger:       hclog.NewNullLogger(),
		SyncStdout:   &lineWriter{take: c.output.stdoutLine},
		SyncStderr:   &lineWriter{take: c.output.stderrLine},
	})
	return c
}

// socketParent gives the temporary folder, or if that cannot hold a socket, the first usual one that can.
func socketParent() string {
	if runtime.GOOS != "windows" {
		for _, dir := range []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} {
			if takesSocket(dir) {
				return dir
			}
		}
	}
	return os.TempDir()
}

// takesSocket refuses a folder that is missing or read-only, is relative to a working folder that the
// child may leave, or does not fit in a socket's address or in a field of go-plugin's handshake.
func takesSocket(dir string) bool {
	const longest = 60 // of 104 bytes on macOS; the folder and the socket add 39
	if !filepath.IsAbs(dir) || len(dir) > longest || strings.ContainsAny(dir, "|\n") {
		return false
	}
	probe, err := os.MkdirTemp(dir, "admmhost-")
	return err == nil && os.Remove(probe) == nil
}

// connect starts the child and greets it. The child is killed if ctx ends first.
func (c *child) connect(ctx context.Context, source wire.Source) (Description, wire.Line, error) {
	// An open connection needs no name, so from here on a killed host leaves nothing on disk.
	defer func() { _ = os.RemoveAll(c.socketDir) }()
	c.cancelled = ctx.Done()
	defer context.AfterFunc(ctx, c.kill)()
	protocol, err := c.client.Client()
	if err != nil {
		return Description{}, nil, err
	}
	return c.link.Connect(context.WithoutCancel(ctx), protocol.(*plugin.GRPCClient).Conn, source)
}

// explainStart replaces go-plugin's errors, which guess at the cause.
func (c *child) explainStart(name string, err error) error {
	if c.cmd.Process == nil {
		if errors.Is(err, syscall.ENOEXEC) || c.socketDir != "" && errors.Is(err, fs.ErrPermission) {
			return fault.Input("%s is not a program that this machine can run; for a Go file, use --script", name)
		}
		return fmt.Errorf("cannot start %s: %w", name, err)
	}
	if strings.Contains(err.Error(), "incompatible API version") {
		return fault.Input("%s was built for another version of admmhost; build it again with this one", name)
	}
	ending, ended := c.awaitEnding()
	_, crashed := c.output.crashReport()
	printed := c.output.earlyText()
	switch {
	case !ended:
		return fmt.Errorf("cannot connect to %s: %s", name, firstLine(err.Error()))
	case crashed:
		return fmt.Errorf("%s %s", name, ending)
	case c.cmd.ProcessState.ExitCode() == exitInput && isChildCommand(c.cmd) && printed != "":
		return fault.Input("%s", printed)
	case c.cmd.ProcessState.Success():
		return fault.Input("%s ended without serving an objective; its main must call sdk.Serve%s", name, quote(printed))
	}
	return fmt.Errorf("%s %s before it served an objective%s", name, ending, quote(printed))
}

// quote gives the last line that was printed, for the end of a message.
func quote(printed string) string {
	if printed == "" {
		return ""
	}
	return fmt.Sprintf("; it printed %q", firstLine(printed[strings.LastIndexByte(printed, '\n')+1:]))
}

// busyPlace says where the child is stuck, as at does, if the child can still tell.
func (c *child) busyPlace() string {
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	stacks := c.link.Stacks(ctx)
	if position, interpreted := strings.CutPrefix(stacks, wire.PositionPrefix); interpreted {
		return " at " + position
	}
	return at(busyGoroutine(stacks))
}

// stop returns when the child is gone. Alone, go-plugin waits for ever on one that is stopped.
func (c *child) stop() {
	defer time.AfterFunc(stopGrace, c.kill).Stop()
	c.client.Kill()
	_ = os.RemoveAll(c.socketDir) // a child that was killed as it started may have made it late
}
