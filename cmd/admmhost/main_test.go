package main

import (
	"encoding/json"
	"errors"
	"flag"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var slow = flag.Bool("slow", false, "also run the scripts that call the Go toolchain")

var builtWithMPI, builtWithRace bool

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"admmhost": main}) }

func TestCommands(t *testing.T) { runScripts(t, "testdata") }

// runScripts runs a folder's scripts, with more variables of the form NAME=VALUE.
func runScripts(t *testing.T, dir string, variables ...string) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": jsonField, "agrees": agrees, "await": await, "alone": alone, "signal": sendSignal,
		},
		Condition: func(name string) (bool, error) {
			return map[string]bool{"slow": *slow, "mpi": builtWithMPI, "race": builtWithRace, "nohup": signal.Ignored(syscall.SIGHUP)}[name], nil
		},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, variables...)
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or under -race every process waits a second to exit
			env.Setenv("EXAMPLES", examples)
			env.Setenv("SCRIPTS", filepath.Join(examples, "../scripts"))
			env.Setenv("FAULTY", filepath.Join(examples, "../cmd/admmhost/testdata/faulty.go"))
			if *slow { // the toolchain keeps its own settings and caches
				env.Setenv("HOME", os.Getenv("HOME"))
				env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "cache"))
				for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS"} {
					value, _ := exec.Command("go", "env", name).Output()
					env.Setenv(name, strings.TrimSpace(string(value)))
				}
			}
			return nil
		},
	})
}

// exits CODE PROGRAM ARG... runs a program and checks its exit code. Bad input must give one line.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := "0", ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = strconv.Itoa(exit.ExitCode())
	} else {
		ts.Check(err)
	}
	if code != args[0] {
		ts.Fatalf("exit %s, want %s", code, args[0])
	}
	if code == "2" && strings.Count(ts.ReadFile("stderr"), "\n") > 1 {
		ts.Fatalf("more than one line on standard error")
	}
}

// json KEY VALUE checks that standard output is one object with that field. A number, or a list's
// first, may be off by 0.1%.
func jsonField(ts *testscript.TestScript, _ bool, args []string) {
	var object map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
	got, _, _ := strings.Cut(strings.Trim(string(object[args[0]]), `[]"`), ",")
	x, errGot := strconv.ParseFloat(got, 64)
	want, errWant := strconv.ParseFloat(args[1], 64)
	if got != args[1] && (errGot != nil || errWant != nil || math.Abs(x-want) > 1e-3*math.Abs(want)) {
		ts.Fatalf("%s is %s, want %s", args[0], object[args[0]], args[1])
	}
}

// agrees FILE TOLERANCE KEY... checks numbers in the JSON on standard output against those in the file.
func agrees(ts *testscript.TestScript, _ bool, args []string) {
	number := func(text string) float64 {
		x, err := strconv.ParseFloat(text, 64)
		ts.Check(err)
		return x
	}
	var got, want map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &want))
	for _, key := range args[2:] {
		if x, y := number(string(got[key])), number(string(want[key])); !(math.Abs(x-y) <= number(args[1])*math.Abs(y)) {
			ts.Fatalf("%s is %v, want %v", key, x, y)
		}
	}
}

// await FILE waits until a program in the background has written to the file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if info, err := os.Stat(ts.MkAbs(args[0])); err == nil && info.Size() > 0 {
			return
		}
	}
	ts.Fatalf("nothing was written to %s", args[0])
}
