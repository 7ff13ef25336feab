package config

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/admmhost/admmhost/internal/fault"
)

type files map[string]string

// load works in a new folder. A word is a file, a variable, or else a --set.
func load(t *testing.T, content files, words ...string) (Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range content {
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.WriteFile(name, []byte(text), 0o666))
	}
	var sources Sources
	for _, word := range words {
		switch {
		case strings.HasPrefix(word, envPrefix):
			sources.Env = append(sources.Env, word)
		case strings.Contains(word, "="):
			v, err := Set(word)
			if err != nil {
				return Config{}, err
			}
			sources.Overrides = append(sources.Overrides, v...)
		default:
			sources.Files = append(sources.Files, word)
		}
	}
	return Load(sources)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLayersApplyInOrder(t *testing.T) {
	c, err := load(t, files{
		"base.toml": "[solver]\ntol = 0.1\nseed = 1\nbatch = 1\nthreads = 1\nbeta = 0.1\nrho = 2",
		"a.yaml":    "solver: {seed: 2, batch: 2, threads: 2, beta: 1}\ninclude: base.toml",
		"b.json":    `{"solver": {"batch": 3, "threads": 3, "max_passes": 3}, "data": {}, "params": null}`,
	}, "solver.max_passes=5", "ADMMHOST_SOLVER__THREADS=4", "ADMMHOST_SOLVER__MAX_PASSES=4", "ADMMHOST_HOME=x",
		"a.yaml", "b.json", "solver.rho=")
	must(t, err)
	same(t, c.Solver, Solver{Name: "auto", Device: "cpu", Tol: 0.1, Seed: 2, Beta: 1, Batch: 3, Threads: 4, MaxPasses: 5})
	same(t, c.Origin("solver.seed").String(), "a.yaml:1")
}

func TestEmptySectionKeepsTheEarlierLayer(t *testing.T) {
	c, err := load(t, files{"a.yaml": "solver: {seed: 7}\nparams: {mu: 1}", "b.yaml": "solver:\nparams:\n", "c.yml": "# nothing"},
		"a.yaml", "b.yaml", "c.yml")
	must(t, err)
	same(t, c.Solver.Seed, 7)
	same(t, c.Params, map[string]string{"mu": "1"})
}

func TestValuesKeepTheirMeaning(t *testing.T) {
	c, err := load(t, files{"a.yaml": "solver.epoch_length: 1e3\ndata: {target: 1.10, ignore: [no, 007]}"}, "a.yaml",
		"solver.tol=1e-5", "solver.seed=18446744073709551615", "solver.max_time=30", "solver.sigma=0",
		"data.positive=[0, +1, 'a b']", "data.intercept=false", "data.one_hot=false",
		"params.loss=-y*z + log(1+exp(z)) #1", "params.graph=grid:8x8", "params.word='null'")
	must(t, err)
	same(t, c.Solver, Solver{Name: "auto", Device: "cpu", Tol: 1e-5, Seed: 1<<64 - 1, MaxTime: 30 * time.Second, Sigma: new(0.0), EpochLength: 1000})
	same(t, slices.Concat(c.Data.Target, c.Data.Ignore, c.Data.Positive), []string{"1.10", "no", "007", "0", "+1", "a b"})
	same(t, []bool{c.Data.Intercept, *c.Data.OneHot}, []bool{false, false})
	same(t, c.Params, map[string]string{"loss": "-y*z + log(1+exp(z)) #1", "graph": "grid:8x8", "word": "null"})

	var saved bytes.Buffer
	must(t, c.WriteYAML(&saved))
	again, err := load(t, files{"saved.yaml": saved.String()}, "saved.yaml")
	must(t, err)
	again.origins, again.files = c.origins, c.files
	same(t, again, c)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range (files{
		"a.YAML": "---\nsolver:\n  seed: 7\t# a tab\n",
		"a.toml": "[solver]\n\tseed = 7\n",
		"a.json": "{\n\t\"solver\": {\"seed\": 7}\n}\n",
	}) {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for _, saved := range []string{text, "\ufeff" + windows, wide} {
			c, err := load(t, files{name: saved}, name)
			must(t, err)
			same(t, c.Solver.Seed, 7)
		}
	}
}

func TestPathsAreRelativeToTheirFile(t *testing.T) {
	c, err := load(t, files{
		"x/a.yaml":   "include: [y/b.yaml]\ndata: {test: t.csv, labels: '-'}",
		"x/y/b.yaml": "data: {train: ../d.csv}\nobjective: {plugin: ../../tool}\nparams: {graph: g.edges}",
	}, "x/a.yaml", "data.test_labels=l.txt")
	must(t, err)
	derived, err := c.With(Text("solver.seed", "3", "test"))
	must(t, err)
	for _, c := range []Config{c, derived} {
		got := []string{c.Data.Train, c.Data.Test, c.Data.Labels, c.Data.TestLabels, c.Objective.Plugin, c.Origin("params.graph").resolve("g.edges")}
		same(t, filepath.ToSlash(strings.Join(got, " ")), "x/d.csv x/t.csv - l.txt ./tool x/y/g.edges")
	}
	abs, err := c.Absolute()
	must(t, err)
	same(t, []bool{filepath.IsAbs(abs.Data.Train), filepath.IsAbs(abs.Objective.Plugin), abs.Data.Labels == "-"}, []bool{true, true, true})
	same(t, len(c.Inputs()), 6)
}

func TestWithLeavesItsBaseAlone(t *testing.T) {
	base, err := load(t, nil, "objective.plugin=lasso", "params.mu=1", "data.target=[a,b]", "solver.tol=0.1")
	must(t, err)
	section, _ := Set("params={mu: 2, l2: 3}")
	derived, err := base.With(section[0], Text("objective.script", "s.go", ""), Text("data.target", "c", ""), Value{Key: "solver.tol"})
	must(t, err)
	same(t, fmt.Sprint([]string{derived.Objective.Plugin, derived.Objective.Script}, derived.Params, derived.Data.Target, derived.Solver.Tol), "[ s.go] map[l2:3 mu:2] [c] 1e-06")
	same(t, fmt.Sprint([]string{base.Objective.Plugin, base.Objective.Script}, base.Params, base.Data.Target, base.Solver.Tol), "[lasso ] map[mu:1] [a b] 0.1")
}

func TestANestedTableBecomesAnOverride(t *testing.T) {
	document, err := parseYAML(Origin{File: "x/a.yaml"}, []byte("runs:\n- {solver.seed: 4, data: {train: t.csv, ignore: [a]}}\n- {tool: 1}"))
	must(t, err)
	runs := document.Items[0].Items
	c, err := Default().With(runs[0].Under(""))
	must(t, err)
	same(t, fmt.Sprintln(c.Solver.Seed, filepath.ToSlash(c.Data.Train), c.Data.Ignore), "4 x/t.csv [a]\n")
	if _, err := Default().With(runs[1].Under("")); err == nil || !strings.HasPrefix(err.Error(), "x/a.yaml:3: unknown key tool") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	chain := files{}
	for i := range maxIncludeDepth + 2 {
		chain[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("include: %d.yaml", i+1)
	}
	yaml := func(text string) files { return files{"a.yaml": text} }
	for _, c := range []struct {
		files      files
		word, want string
	}{
		{nil, "solver.batch=1.5", `--set: solver.batch must be a whole number from 0 up, not "1.5"`},
		{nil, "solver.batch=1e30", "whole number"},
		{nil, "solver.batch=0", "solver.batch must be at least 1"},
		{nil, "solver.seed=-1", "whole number"},
		{files{"a.json": `{"solver": {"seed": 9007199254740993.0}}`}, "a.json", "a.json:1: solver.seed must be a whole number"},
		{files{"a.json": `{"solver": {"tol": 1e999}}`}, "a.json", "a.json:1: solver.tol must be a finite number"},
		{files{"a.json": `[1]`}, "a.json", "holds sections"},
		{files{"a.json": ""}, "a.json", "a.json:1: unexpected end"},
		{nil, "solver.batch=abc", "whole number"},
		{nil, "solver.tol=true", "finite number"},
		{nil, "solver.tol=abc", "finite number"},
		{nil, "solver.tol=.nan", "finite number"},
		{nil, "solver.beta=inf", "finite number"},
		{nil, "solver.tol=0", "solver.max_passes"},
		{nil, "solver.max_time=soon", "a time such as"},
		{nil, "solver.name=acc_sadmm", "did you mean acc-sadmm"},
		{nil, "data.intercept=2", "true or false"},
		{nil, "data.train=[a, b]", "a single value, not a list"},
		{nil, "data.target=[a", "not a valid YAML value"},
		{nil, "params.mu={a: [1]}", "params.mu.a must be a single value"},
		{nil, "solver=fast", "is a section"},
		{nil, "solver.tool=1", "did you mean solver.tol?"},
		{nil, "data.outcome=a", "unknown key data.outcome; the keys under data are train, test,"},
		{nil, "solver.name=lbfgs", `solver.name is "lbfgs". The methods are`},
		{nil, "model.depth=1", "unknown key model.depth; the sections are params, objective,"},
		{nil, "data.tol=1", "did you mean solver.tol?"},
		{nil, "tol=1", "did you mean solver.tol?"},
		{nil, "mu=1", "did you mean params.mu?"},
		{nil, "param.mu=1", "did you mean params.mu?"},
		{nil, "ADMMHOST_SOLVER_TOL=1", "ADMMHOST_SOLVER__TOL"},
		{nil, "ADMMHOST_SOLVER__TOOL=1", "ADMMHOST_SOLVER__TOOL: unknown key"},
		{yaml("solver:\n  Tol: 0.1"), "a.yaml", "a.yaml:2: unknown key solver.Tol; did you mean solver.tol?"},
		{yaml(".b: 2"), "a.yaml", "unknown key .b"},
		{yaml("a.b: 2"), "a.yaml", "a.yaml:1: unknown key a.b"},
		{yaml("sovler: {tol: 0.1}"), "a.yaml", "did you mean solver?"},
		{yaml("\ndata: {normalize: cols}"), "a.yaml", "a.yaml:2: data.normalize"},
		{yaml("solver: {tol: 0.1}\nsolver.tol: 0.2"), "a.yaml", "a.yaml:2: solver.tol is set twice"},
		{yaml("solver: {tol: 0.1}\nsolver: {seed: 2}"), "a.yaml", "a.yaml:2: solver is set twice"},
		{yaml("solver:\n\ttol: 0.1"), "a.yaml", "a.yaml:2: this line is indented with a tab"},
		{yaml("solver: {}\n---\ndata: {}"), "a.yaml", "a.yaml:2: a second YAML document"},
		{yaml("data: &x {ignore: *x}"), "a.yaml", "contains itself"},
		{yaml("- a"), "a.yaml", "holds sections"},
		{yaml("objective: {plugin: lasso, script: s.go}"), "a.yaml", "not both"},
		{yaml("\ninclude: b.yaml"), "a.yaml", "a.yaml:2: b.yaml: "},
		{files{"a.yaml": "include: b.yaml", "b.yaml": "include: ./a.yaml"}, "a.yaml", "cycle: a.yaml includes b.yaml includes a.yaml"},
		{chain, "0.yaml", "more than 32 deep"},
		{files{"a.toml": "[solver]\ntol = = 1"}, "a.toml", "a.toml:2: "},
		{files{"a.json": "{\n\"solver\": }"}, "a.json", "a.json:2: "},
		{nil, "data.csv", "--data"},
	} {
		_, err := load(t, c.files, c.word)
		if !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", c.word, err, c.want)
		}
	}
}

func TestJSONKeepsSpellingsAndLines(t *testing.T) {
	c, err := load(t, files{"a.json": "{\"data\": {\"target\": 1.10, \"ignore\": [1.0, \"b\"], \"intercept\": false},\n\"params.n\": 9007199254740993}"}, "a.json")
	must(t, err)
	same(t, slices.Concat(c.Data.Target, c.Data.Ignore, []string{c.Params["n"]}), []string{"1.10", "1.0", "b", "9007199254740993"})
	same(t, c.Data.Intercept, false)
	same(t, c.Origin("params.n").String(), "a.json:2")
}
