package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestFaultsOfAScript(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/faults", "BARE_LOOP=18")
}

func TestFaultsOfAPlugin(t *testing.T) {
	if !*slow {
		t.Skip("it calls the Go toolchain; give -slow")
	}
	// The compiler gives an empty loop no line of its own.
	runScripts(t, "testdata/faults", "ADMMHOST_OBJECTIVE__COMPILE=true", "BARE_LOOP=[0-9]+")
}

// processes lists those whose working folder is the script's, with their parents. Only Linux shows any.
func processes(ts *testscript.TestScript) map[string]string {
	parents := map[string]string{}
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		dir, _ := os.Readlink(link)
		stat, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "stat"))
		if _, rest, ok := strings.Cut(string(stat), ") "); ok && dir == ts.Getenv("WORK") {
			parents[filepath.Base(filepath.Dir(link))] = strings.Fields(rest)[1]
		}
	}
	return parents
}

// alone waits until no process of the script's is left, and checks that no temporary file is.
func alone(ts *testscript.TestScript, _ bool, _ []string) {
	for deadline := time.Now().Add(10 * time.Second); len(processes(ts)) > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("processes are left: %v", processes(ts))
		}
	}
	if left, _ := filepath.Glob(filepath.Join(ts.Getenv("TMPDIR"), "admmhost*")); left != nil {
		ts.Fatalf("files are left: %v", left)
	}
}

// signal NAME FILE [child]... signals the process whose id is in the file. Each child steps down to
// the youngest child.
func sendSignal(ts *testscript.TestScript, _ bool, args []string) {
	target, parents := strings.TrimSpace(ts.ReadFile(args[1])), processes(ts)
	for range args[2:] {
		youngest := 0
		for id, parent := range parents {
			if number, _ := strconv.Atoi(id); parent == target {
				youngest = max(youngest, number)
			}
		}
		if youngest == 0 {
			ts.Fatalf("process %s has no child", target)
		}
		target = strconv.Itoa(youngest)
	}
	ts.Check(exec.Command("sh", "-c", `kill -"$0" "$1"`, args[0], target).Run())
}
