package build

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/program"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
)

// TestMain moves to an empty folder with a cache of its own. Go's build cache stays where it is.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "build test")
	if err != nil {
		panic(err)
	}
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output()
	_ = os.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	_ = os.Setenv("XDG_CACHE_HOME", filepath.Join(dir, "cache"))
	_ = os.Chdir(dir)
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// run starts a plugin and asks for its problem.
func run(t *testing.T, binary, name string) *problem.Problem {
	t.Helper()
	o := objective.Launch(context.Background(), objective.Options{Plugin: binary})
	t.Cleanup(o.Close)
	params, err := o.Resolve(map[string]objective.Setting{"mu": {Text: "2"}})
	if description, _ := o.Describe(); err != nil || description.Name != name {
		t.Fatal(description, err)
	}
	p, err := o.Define(context.Background(), &objective.Input{Rows: 4, Features: 3, Outputs: 1}, params)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantSoftThreshold(t *testing.T, p *problem.Problem) {
	t.Helper()
	x := []float64{5, -1, -3}
	if p.Blocks[0].H1.Prox(x, x, 1, 1); !slices.Equal(x, []float64{3, 0, -1}) || p.Check(3, 1) != nil {
		t.Error(x, p.Check(3, 1))
	}
}

func TestScriptStarterCompilesOnceWithoutAModule(t *testing.T) {
	if _, err := New("script", "ideas/robust.go"); err != nil {
		t.Fatal(err)
	}
	var notices strings.Builder
	for range 2 {
		if err := Write(context.Background(), "ideas/robust.go", DefaultOutput("ideas/robust.go"), &notices); err != nil {
			t.Fatal(err)
		}
	}
	if notices.String() != "Compiling ideas/robust.go\n" {
		t.Errorf("two builds said %q", notices.String())
	}
	wantSoftThreshold(t, run(t, program.Name("./robust", runtime.GOOS), "robust"))

	write(t, "ideas/robust.go", "package main\nfunc main() {}\n")
	t.Setenv("PATH", "")
	if _, err := Compile(context.Background(), "ideas/robust.go", io.Discard); !fault.IsInput(err) || !strings.Contains(err.Error(), "needs the Go toolchain") {
		t.Errorf("a changed file with no go command gave %v", err)
	}
}

func TestPluginInItsOwnModuleBuildsAndRuns(t *testing.T) {
	if _, err := New("plugin", "my-plugin"); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("go", "-C", "my-plugin", "build", "-ldflags=-s -w").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	p := run(t, program.Name("my-plugin/my-plugin", runtime.GOOS), "my-plugin")
	if wantSoftThreshold(t, p); !p.Blocks[0].H1.Spec().HasCall() {
		t.Error("the starter's prox is not its own")
	}
}

func TestErrorsPointAtTheUsersFile(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffpackage main\r\n\r\nfunc main() { missing() }\r\n": "bad.go:3:15: undefined: missing",
		"package main\nfunc main() {\n\tx := (\n}\n":              "bad.go:4:1: syntax error",
		"package main\nimport _ \"example.invalid/lib\"\n":        "admmhost new plugin",
		"package main\n":  "bad.go has no main function",
		"package other\n": "bad.go is package other",
		"":                "bad.go:1:1: expected 'package'",
	} {
		write(t, "bad.go", text)
		_, err := Compile(context.Background(), "bad.go", io.Discard)
		if !fault.IsInput(err) || !strings.HasPrefix(err.Error(), "bad.go") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	write(t, "mine.go", "precious")
	write(t, "mine", "precious")
	_, scriptErr := New("script", "mine")
	_, pluginErr := New("plugin", "mine")
	for _, err := range []error{scriptErr, pluginErr, Write(context.Background(), "mine.go", "mine", io.Discard)} {
		if !fault.IsInput(err) || !strings.Contains(err.Error(), "exists") {
			t.Error(err)
		}
	}
	for _, name := range []string{"mine.go", "mine"} {
		if text, _ := os.ReadFile(name); string(text) != "precious" {
			t.Errorf("%s now holds %.20q", name, text)
		}
	}
}

func TestBadStarterRequests(t *testing.T) {
	for _, request := range [][2]string{{"script", ""}, {"script", `a"b`}, {"plugin", ".."}, {"library", "fine"}, {"method", "opt-admm"}, {"method", "a.b"}} {
		if _, err := New(request[0], request[1]); !fault.IsInput(err) {
			t.Errorf("%q gave %v", request, err)
		}
	}
}

func TestPruneKeepsWhatIsUsed(t *testing.T) {
	c := cache{dir: t.TempDir()}
	for _, source := range []string{"used", "unused"} {
		path, _ := c.find([]byte(source))
		write(t, path, "")
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-2*keepFor)); err != nil {
			t.Fatal(err)
		}
	}
	c.find([]byte("used"))
	c.prune()
	_, used := c.find([]byte("used"))
	if _, unused := c.find([]byte("unused")); !used || unused {
		t.Error(used, unused)
	}
}
