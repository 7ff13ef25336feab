// Package build compiles an objective's Go file into a plugin binary, and writes starters.
package build

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/admmhost/admmhost/host/internal/program"
	"github.com/admmhost/admmhost/internal/fault"
)

// Compile gives the path of a plugin binary made from a Go file, against this program's own SDK.
// The binary lies in the user's cache, and is made again only when the file or the SDK changes;
// a line on notice then says so.
func Compile(ctx context.Context, script string, notice io.Writer) (binary string, err error) {
	source, err := readScript(script)
	if err != nil {
		return "", err
	}
	cache, err := openCache()
	if err != nil {
		return "", err
	}
	binary, found := cache.find(source)
	if found {
		return binary, nil
	}
	goTool, err := exec.LookPath("go")
	if err != nil {
		return "", fault.Input("compiling %s needs the Go toolchain (https://go.dev/dl), and there is no go on PATH; "+
			"admmhost run --script runs a file without it", script)
	}
	fmt.Fprintf(notice, "Compiling %s\n", script)
	cache.prune()
	return binary, cache.compile(ctx, goTool, script, source, binary)
}

// Write compiles a Go file into the binary at output, which is replaced whole or not at all.
func Write(ctx context.Context, script, output string, notice io.Writer) error {
	if err := checkOutput(script, output); err != nil {
		return err
	}
	binary, err := Compile(ctx, script, notice)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(output), ".admmhost-build-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, errors.Unwrap(err))
	}
	defer os.RemoveAll(work)
	staged := filepath.Join(work, "plugin")
	if err := os.WriteFile(staged, content, 0o777); err != nil {
		return err
	}
	return os.Rename(staged, output)
}

// DefaultOutput names a script's binary: after the file, or after the folder of a main.go.
func DefaultOutput(script string) string {
	name := strings.TrimSuffix(filepath.Base(script), ".go")
	if absolute, err := filepath.Abs(script); err == nil && name == "main" {
		name = filepath.Base(filepath.Dir(absolute))
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name += "-plugin"
	}
	return program.Name(name, runtime.GOOS)
}

// checkOutput lets a build replace a Go program and nothing else, as the go command does.
func checkOutput(script, output string) error {
	if _, err := os.Stat(output); err != nil {
		return nil
	}
	if _, err := buildinfo.ReadFile(output); err != nil {
		return fault.Input("%s exists and is not a Go program, so the build of %s will not replace it; name another output", output, script)
	}
	return nil
}

// readScript gives the file's text after a line directive, so that the compiler's errors and the
// program's panics point at the user's file and not at the copy that is compiled.
func readScript(script string) ([]byte, error) {
	if info, err := os.Stat(script); err == nil && info.IsDir() {
		return nil, fault.Input("%s is a folder; name one Go file, or run go build in a folder with its own go.mod", script)
	}
	text, err := os.ReadFile(script)
	if err != nil {
		return nil, fault.Input("%s: %w", script, errors.Unwrap(err))
	}
	path, err := filepath.Abs(script)
	if err != nil {
		return nil, err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	head, err := parser.ParseFile(token.NewFileSet(), script, text, parser.PackageClauseOnly)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	if head.Name.Name != "main" {
		return nil, fault.Input("%s is package %s; an objective is package main, with a main that calls sdk.Serve", script, head.Name.Name)
	}
	return fmt.Appendf(nil, "//line %s:1:1\n%s", strings.ReplaceAll(path, "\n", " "), text), nil
}

func (c cache) compile(ctx context.Context, goTool, script string, source []byte, binary string) error {
	work, err := os.MkdirTemp(c.dir, "work-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	module, err := c.module(work)
	if err != nil {
		return err
	}
	copied, staged := filepath.Join(work, "main.go"), filepath.Join(work, "plugin")
	if err := os.WriteFile(copied, source, 0o600); err != nil {
		return err
	}
	// A file named on the command line takes its imports from the module that go runs in.
	cmd := exec.CommandContext(ctx, goTool, "build", "-mod=readonly", "-buildvcs=false", "-ldflags=-s -w", "-o", staged, copied)
	cmd.Dir = module
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOTMPDIR="+work, "GO111MODULE=on", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	if output, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return explain(script, module, string(output), err)
	}
	return os.Rename(staged, binary)
}
