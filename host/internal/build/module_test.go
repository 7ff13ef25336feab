package build

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/admmhost/admmhost/host/internal/program"
)

// manual is found before TestMain leaves this folder.
var manual, _ = filepath.Abs("../../../docs/methods.md")

// command returns what a program prints on standard output.
func command(t *testing.T, name string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", name, args, err, printed, &complaints)
	}
	return string(printed)
}

func TestStartersRequireWhatTheyImportAndNoMore(t *testing.T) {
	for kind, packages := range map[string]string{"plugin": ownModule + "/sdk/...", "method": "."} {
		dir := "needs-" + kind
		if _, err := New(kind, dir); err != nil {
			t.Fatal(err)
		}
		var imported, required []string
		for _, system := range []string{"linux", "darwin", "windows"} {
			t.Setenv("GOOS", system)
			imported = append(imported, strings.Fields(command(t, "go", "-C", dir, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", packages))...)
		}
		text, _ := os.ReadFile(dir + "/go.mod")
		mod, err := modfile.Parse("go.mod", text, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range mod.Require {
			required = append(required, r.Mod.Path)
		}
		// One that it lacks has failed the go command.
		if spare := slices.DeleteFunc(required, func(path string) bool { return slices.Contains(imported, path) }); len(spare) > 0 {
			t.Errorf("a %s does not need %v; change its list in module.go", kind, spare)
		}
	}
}

func TestTheManualShowsTheMethodStarter(t *testing.T) {
	_, code, _ := strings.Cut(string(named(methodStarter, "my-admm")), "\npackage main")
	if page, err := os.ReadFile(manual); err != nil || code == "" || !strings.Contains(string(page), code) {
		t.Errorf("docs/methods.md does not show the starter as it is (%v)", err)
	}
}

// writeClasses writes two classes, on six features of which two matter.
func writeClasses(t *testing.T, name string) {
	random, text := rand.New(rand.NewPCG(1, 2)), "x1,x2,x3,x4,x5,x6,y\n"
	for range 400 {
		var x [6]float64
		for j := range x {
			x[j] = random.NormFloat64()
			text += fmt.Sprintf("%.3f,", x[j])
		}
		text += map[bool]string{true: "1\n", false: "-1\n"}[x[0]-x[1] > random.NormFloat64()]
	}
	write(t, name, text)
}

func TestAMethodInItsOwnModuleIsTunedAndComparedWithAccSADMM(t *testing.T) {
	if _, err := New("method", "my-admm"); err != nil {
		t.Fatal(err)
	}
	command(t, "go", "-C", "my-admm", "build", "-ldflags=-s -w")
	binary := program.Name("my-admm/my-admm", runtime.GOOS)
	writeClasses(t, "classes.csv")
	printed := command(t, binary, "compare", "--plugin", "lasso", "--data", "classes.csv", "--set", "params.loss=logistic", "--set", "params.mu=0.01",
		"--only", "my-admm,acc-sadmm", "--tune", "--set", "compare.figures=gap", "--out", "compared", "--json")
	var summary struct {
		Problems []struct {
			Methods []struct {
				Name, Status, Tuned string
				Gap                 float64
			}
		}
	}
	if err := json.Unmarshal([]byte(printed), &summary); err != nil || len(summary.Problems[0].Methods) != 3 {
		t.Fatal(err, printed)
	}
	ours, hers := summary.Problems[0].Methods[0], summary.Problems[0].Methods[1]
	if ours.Name != "acc-sadmm" || hers.Name != "my-admm" || hers.Status != "completed" || !(ours.Gap < hers.Gap && hers.Gap < 1e-2) {
		t.Errorf("%+v against %+v", hers, ours)
	}

	// Each declared value is tried with each ρ, to a gap of its own, and the least is chosen.
	text, _ := os.ReadFile("compared/tuning.csv")
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	cell := func(row []string, column string) string { return row[slices.Index(rows[0], column)] }
	momentumAt, least := map[float64]string{}, 1.0
	for _, row := range rows[1:] {
		if gap, _ := strconv.ParseFloat(cell(row, "gap"), 64); cell(row, "solver") == "my-admm" && cell(row, "stage") == "2" {
			momentumAt[gap], least = cell(row, "momentum"), min(least, gap)
		}
	}
	if len(momentumAt) != 12 || !strings.Contains(hers.Tuned, "momentum="+momentumAt[least]) {
		t.Errorf("%q was chosen from %v", hers.Tuned, momentumAt)
	}

	for _, args := range [][]string{{"--help"}, {"methods"}, {"config", "--set", "solver.name=my-admm"}} {
		if printed := command(t, binary, args...); !strings.Contains(printed, "weight of the earlier gradients (at least 0 and below 1; default 0.9") {
			t.Errorf("%s does not show the parameter:\n%s", args, printed)
		}
	}
}
