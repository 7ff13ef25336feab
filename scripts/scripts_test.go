package scripts_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
)

// binaries is a folder with admmhost, and with every example compiled as a plugin.
var binaries string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) (err error) {
	if binaries, err = os.MkdirTemp("", "scripts"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(binaries) }()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binaries, "../cmd/admmhost", "./...")
	if printed, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, printed)
	}
	m.Run()
	return nil
}

func binary(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(binaries, name)
}

func solve(t *testing.T, example string, compiled bool) *host.Result {
	t.Helper()
	cfg, err := config.Load(config.Sources{Files: []string{filepath.Join(example, "config.yaml")}})
	if err != nil {
		t.Fatal(err)
	}
	if compiled {
		cfg.Objective.Script, cfg.Objective.Plugin = "", binary(example)
	}
	result, err := host.Run(t.Context(), cfg, host.Env{Executable: binary("admmhost")}, "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestExamplesReachTheOptimumInterpretedAndCompiled(t *testing.T) {
	var optima struct{ Objectives map[string]float64 }
	text, err := os.ReadFile("optima.json")
	if err == nil {
		err = json.Unmarshal(text, &optima)
	}
	if err != nil {
		t.Fatal(err)
	}
	sources, _ := filepath.Glob("*/main.go")
	if len(sources) != len(optima.Objectives) {
		t.Fatalf("%d examples, but %d optima", len(sources), len(optima.Objectives))
	}
	for example, optimum := range optima.Objectives {
		t.Run(example, func(t *testing.T) {
			interpreted, compiled := solve(t, example, false), solve(t, example, true)
			for _, result := range []*host.Result{interpreted, compiled} {
				if result.Status != "converged" || !(math.Abs(result.Objective-optimum) <= 1e-6*math.Abs(optimum)) || result.Violation > 1e-6 {
					t.Errorf("%s at %.10g with violation %g; the optimum is %.10g", result.Status, result.Objective, result.Violation, optimum)
				}
			}
			// The other examples have a part whose conjugate is unknown.
			if !interpreted.Bounded && !slices.Contains([]string{"formula-loss", "finite-sum"}, example) {
				t.Error("the gap is not proven")
			}
			// To the bit, except where the compiler fuses multiplications and additions.
			tolerance := 1e-6
			if runtime.GOARCH == "amd64" {
				tolerance = 0
			}
			if !floats.EqualApprox(interpreted.Model.Weights, compiled.Model.Weights, tolerance) {
				t.Errorf("weights\n%v interpreted, but\n%v compiled", interpreted.Model.Weights, compiled.Model.Weights)
			}
		})
	}
}
