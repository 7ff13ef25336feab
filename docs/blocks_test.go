package docs_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var slow = flag.Bool("slow", false, "also run the blocks that need the Go toolchain, MPI, Python or R, or are marked slow")

const markIt = "if it cannot run here, put <!-- not run: REASON --> on the line above the block"

// fileName matches a first line that is a comment naming the file to save a block as.
var fileName = regexp.MustCompile(`^(?://|#) ([\w/-]+\.\w+)\n`)

func TestBlocksWork(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("no bash on PATH")
	}
	binaries := t.TempDir()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binaries, "../cmd/admmhost")
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	for _, p := range readPages(t) {
		if len(p.blocks) == 0 {
			continue
		}
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			r := newReader(t, binaries)
			for _, b := range p.blocks {
				if err := r.follow(b); err != nil {
					t.Errorf("%s:%d: %v", p.path, b.line, err)
				}
			}
		})
	}
}

func TestBadBlocksFail(t *testing.T) {
	r := newReader(t, t.TempDir())
	for _, b := range []block{
		{language: "sh", text: "ls missing\nls\n"},
		{language: "sh", text: "ls # exits with 2\n"},
		{language: "text", text: "not in the output\n"},
		{language: "sh", text: "echo an unknown command\n"},
		{language: "go", text: "prox.L1(\"one\")\n"},
		{language: "go", text: "package main\n\nimport \"fmt\"\n"},
		{language: "diff", text: "-no such line\n+another\n"},
		{language: "json", text: "{}\n"},
	} {
		if r.follow(b) == nil {
			t.Errorf("this %s block passed:\n%s", b.language, b.text)
		}
	}
}

// reader follows one page, in a folder of its own.
type reader struct {
	t        *testing.T
	dir      string
	env      []string
	lastFile string
	last     block
	skipped  bool   // the last block
	printed  string // by the last command
}

func newReader(t *testing.T, binaries string) *reader {
	r := &reader{t: t, dir: t.TempDir()}
	folders := []string{"examples/data", "examples/*.yaml", "examples/paper/*.yaml", "scripts"}
	if *slow {
		folders = append(folders, "go.*", "*.go", "LICENSE", "bench", "cmd", "host", "internal", "plugins", "sdk")
	}
	for _, pattern := range folders {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			if err := r.copyIn(path); err != nil {
				t.Fatal(err)
			}
		}
	}
	repository, _ := filepath.Abs(root)
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output()
	installed := filepath.Join(r.dir, "bin")
	r.env = append(os.Environ(),
		"PATH="+strings.Join([]string{installed, binaries, os.Getenv("PATH")}, string(os.PathListSeparator)),
		"GOBIN="+installed, "REPOSITORY="+repository,
		"XDG_CACHE_HOME="+filepath.Join(binaries, "cache"), "GOCACHE="+strings.TrimSpace(string(goCache)))
	return r
}

func (r *reader) copyIn(path string) error {
	name, _ := filepath.Rel(root, path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return os.CopyFS(filepath.Join(r.dir, name), os.DirFS(path))
	}
	return r.save(name, read(r.t, path))
}

func (r *reader) save(name, text string) error {
	r.lastFile = name
	path := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

func (r *reader) follow(b block) error {
	last, skipped := r.last, r.skipped
	r.last, r.skipped = b, false
	if b.marker == "not run" || b.marker == "slow" && !*slow {
		return r.skip(b, b.reason)
	}
	named := fileName.FindStringSubmatch(b.text)
	if named != nil {
		if err := r.save(named[1], b.text); err != nil {
			return err
		}
	}
	switch {
	case b.isShell():
		return r.shell(b)
	case b.language == "go":
		return checkGo(b.text)
	case b.language == "python":
		return r.interpret(b, cmp.Or(os.Getenv("PYTHON"), "python3"), "block.py")
	case b.language == "r":
		return r.interpret(b, "Rscript", "block.R")
	case b.language == "diff":
		return r.patch(b.text)
	case named != nil:
		return nil // a later command reads it
	case b.language == "yaml", b.language == "toml":
		name := "block." + b.language
		return cmp.Or(r.save(name, b.text), r.run("bash", "-c", "admmhost config "+name))
	case b.language == "text" && last.prints() && skipped:
		return r.skip(b, "its command was not run")
	case b.language == "text" && last.prints():
		return r.expect(b.text)
	}
	return fmt.Errorf("cannot run a block of %q; %s", b.language, markIt)
}

func (b block) prints() bool { return b.isShell() || b.language == "python" }

func (r *reader) skip(b block, reason string) error {
	r.skipped = true
	r.t.Logf("line %d is not run: %s", b.line, reason)
	return nil
}

func (r *reader) shell(b block) error {
	script, isSlow, err := shellScript(b.text)
	if err != nil {
		return err
	}
	if isSlow && !*slow {
		return r.skip(b, "it needs -slow")
	}
	return r.run("bash", "-c", script)
}

func (r *reader) interpret(b block, interpreter, name string) error {
	if !*slow {
		return r.skip(b, "it needs -slow")
	}
	return cmp.Or(r.save(name, b.text), r.run(interpreter, name))
}

func (r *reader) run(program string, args ...string) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = r.dir, r.env, time.Second
	printed, err := command.CombinedOutput()
	r.printed = string(printed)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, printed)
	}
	return nil
}

// patch replaces one line of the last file saved.
func (r *reader) patch(diff string) error {
	removed, added, _ := strings.Cut(diff, "\n+")
	before, after, found := strings.Cut(read(r.t, filepath.Join(r.dir, r.lastFile)), strings.TrimPrefix(removed, "-")+"\n")
	if !found {
		return fmt.Errorf("the diff does not fit %s", r.lastFile)
	}
	return r.save(r.lastFile, before+added+after)
}

func (r *reader) expect(lines string) error {
	var missing []error
	for line := range strings.Lines(lines) {
		if line = strings.TrimSpace(line); !shows(r.printed, line) {
			missing = append(missing, fmt.Errorf("%q is not in\n%s", line, r.printed))
		}
	}
	return errors.Join(missing...)
}
