package compare

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
)

func labels(p *plan) (problems, methods []string) {
	for _, problem := range p.problems {
		problems = append(problems, problem.title())
	}
	for _, m := range p.problems[0].methods {
		methods = append(methods, m.label(false))
	}
	return problems, methods
}

func composed(t *testing.T) folder {
	f := newFolder(t, `
include: base.toml
compare:
  objectives:
    sparse: {include: lasso.yaml, params.mu: 0.1}
  datasets:
    b: {data.train: b.csv, solver.batch: 7}
  pairs:
    sparse/b: {params.loss: logistic}
  solvers:
    ladmm:
    slow: {solver: {name: acc-sadmm, lipschitz: 9}}
  grid:
    params: {l2: [0, 1]}
    solver.beta: [0.1, 1]
`)
	f.write("base.toml", "[compare.datasets]\na = 'a.csv'\n")
	f.write("lasso.yaml", "objective.plugin: lasso\nparams: {mu: 5, loss: huber}\n")
	return f
}

func TestFilesComposeIntoEveryCombination(t *testing.T) {
	f := composed(t)
	p := f.plan()
	problems, methods := labels(p)
	if want := []string{"sparse on a l2=0", "sparse on a l2=1", "sparse on b l2=0", "sparse on b l2=1"}; !slices.Equal(problems, want) {
		t.Errorf("problems %q", problems)
	}
	if want := []string{"ladmm beta=0.1", "ladmm beta=1", "slow beta=0.1", "slow beta=1"}; !slices.Equal(methods, want) {
		t.Errorf("methods %q", methods)
	}
	first, last := p.problems[0].config, p.problems[3].methods[3]
	if first.Data.Train != f.path("a.csv") || first.Params["loss"] != "huber" || first.Params["mu"] != "0.1" {
		t.Errorf("first problem: %+v", first)
	}
	if o := last.options; o.Name != "acc-sadmm" || o.Batch != 7 || o.Lipschitz != 9 || o.Beta != 1 || o.Tol != 0 || last.config.Params["loss"] != "logistic" {
		t.Errorf("last method: %+v", last)
	}
	if groups := p.byData(); len(groups) != 2 {
		t.Errorf("the data would be read %d times", len(groups))
	}
}

func TestFlagsWinOverEntries(t *testing.T) {
	f := composed(t)
	p := f.plan("solver.batch=3", "params.l2=2", "compare.only=[b,slow]", "compare.data_dir=/data", "compare.datasets.b.data.test=t.csv")
	problems, methods := labels(p)
	if !slices.Equal(problems, []string{"sparse on b"}) || len(methods) != 2 {
		t.Fatal(problems, methods)
	}
	cfg := p.problems[0].methods[0].config
	dir, _ := filepath.Abs("/data")
	if cfg.Solver.Batch != 3 || cfg.Params["l2"] != "2" || cfg.Data.Train != filepath.Join(dir, "b.csv") || cfg.Data.Test != filepath.Join(dir, "t.csv") {
		t.Errorf("%+v", cfg)
	}
	if problems, _ := labels(f.plan("data.train=mine.csv", "params.l2=0")); !slices.Equal(problems, []string{"sparse on mine.csv"}) {
		t.Error(problems)
	}
}

func TestOnlyTimingKeepsRunsApart(t *testing.T) {
	f := newFolder(t, lasso)
	for setting, want := range map[string]bool{
		"compare.seeds=3": false, "compare.timed=true": true, "compare.figures=gap/seconds": true,
		"solver.max_time=1": true, "compare.grid.solver.threads=[1,2]": true,
	} {
		if alone := f.plan(setting).problems[0].methods[0].seedJobs()[0].Alone; alone != want {
			t.Errorf("%s: alone is %v", setting, alone)
		}
	}
}

func TestRefusals(t *testing.T) {
	f := newFolder(t, lasso)
	const ten = "[1,2,3,4,5,6,7,8,9,10]"
	for _, c := range []struct{ settings, want string }{
		{"compare.seeds=1e9", "the limit is 50000"},
		{"compare.grid={params.mu: " + ten + ",params.l2: " + ten + ",data.skip: [1,2]}", "200 problems; the limit is 100"},
		{"compare.grid={solver.beta: " + ten + ",solver.rho: " + ten + "}", "600 methods"},
		{"compare.grid.params.mu=" + ten + "; compare.grid.params.l2=" + ten + "; tune.enabled=true; tune.beta=" + ten, "the limit is 50000"},
		{"compare.grid.solver.bta=[1]", "did you mean solver.beta"},
		{"compare.grid.params.mu=[]", "no values for params.mu"},
		{"compare.grid.params.mu=[1,1]", "1 twice"},
		{"compare.grid.params.nu=[1]", "nu"},
		{"compare.grid.solver.seed=[1,2]", "compare.seeds"},
		{"compare.grid=[1]", "must be a table"},
		{"compare.solvers=[acc-sadm]", "did you mean acc-sadmm"},
		{"compare.solvers=[ladmm,ladmm]", "two entries named ladmm"},
		{"compare.solvers=[{solver.name: ladmm}]", "write NAME:"},
		{"compare.solvers.ladmm.params.mu=1", "would change the problem"},
		{"compare.pairs.x/y.params.mu=1", "not OBJECTIVE/DATASET"},
		{"compare.only=ac", "which has acc-sadmm"},
		{"compare.figures=passes/gap", "write Y or Y/X"},
		{"compare.datasets=[missing.csv]", "missing.csv"},
		{"compare.holdout=0.001; data.test=", "too few to hold out"},
		{"data.target=z", "z"},
		{"tune.rho=0.5", "at least 1"},
	} {
		if _, err := f.try(t.Context(), strings.Split(c.settings, "; ")...); !host.IsInputError(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v; want %q", c.settings, err, c.want)
		}
	}
}

func TestTheExamplesMakePlans(t *testing.T) {
	const examples = "../../../../examples/"
	for name, problems := range map[string]int{
		"compare": 2, "paper/figure1": 6, "paper/figure2": 4, "paper/figure3": 4, "paper/figure4": 1, "paper/table1": 4,
	} {
		files := []string{examples + name + ".yaml"}
		if name != "compare" {
			files = append(files, examples+"paper/quick.yaml")
		}
		cfg, err := config.Load(config.Sources{Files: files})
		if err != nil {
			t.Fatal(err)
		}
		if p, err := newPlan(cfg); err != nil || len(p.problems) != problems || len(p.problems[0].methods) != 5 {
			t.Errorf("%s: %v", name, err)
		}
	}
}
