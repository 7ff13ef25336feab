package compare

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/solver"
)

// alone solves the folder's problem as run would.
func (f folder) alone(settings ...string) *host.Result {
	cfg, err := f.load(settings...)
	f.check(err)
	self, err := os.Executable()
	f.check(err)
	result, err := host.Run(f.Context(), cfg, host.Env{Executable: self}, "")
	f.check(err)
	return result
}

func TestARunIsWhatItWouldBeAlone(t *testing.T) {
	f := newFolder(t, lasso)
	summary := f.run("compare.seeds=3", "data.standardize=true")
	if summary.Status != solver.Completed || summary.Runs != 19 || len(summary.Problems[0].Methods) != 11 { // the five, and scaled
		t.Fatalf("%+v", summary)
	}
	optimum := f.alone("solver.tol=1e-11", "solver.max_passes=", "data.standardize=true").Objective
	result := f.alone("solver.name=stoc-admm", "solver.seed=2", "solver.tol=0", "solver.threads=1", "data.standardize=true")
	for _, r := range f.rows(tracesFile, "solver=stoc-admm", "seed=2", "iterate=last") {
		want := result.Trace.Epochs[int(r.number("epoch"))]
		if r.number("objective") != want.Objective || r.number("passes") != want.Passes || r.number("nonzeros") != float64(want.Nonzeros) {
			t.Errorf("%v, want %+v", r, want)
		}
		if gap := (want.Objective - optimum) / optimum; math.Abs(r.number("gap")-gap) > 1e-8 {
			t.Errorf("gap %s, want %g", r["gap"], gap)
		}
	}
	best := f.rows(tracesFile, "solver=stoc-admm", "seed=2", "iterate=last", "objective="+formatted("%v", result.Objective))[0]
	if best.number("test_loss") != result.Test.Loss || best.number("test_error") != 1-*result.Test.Accuracy {
		t.Errorf("%v, want %+v", best, result.Test)
	}
	last, mean := f.rows(runsFile, "solver=svrg-admm", "iterate=last")[0], f.rows(runsFile, "solver=svrg-admm", "iterate=mean")[0]
	if last.number("gap") >= mean.number("gap") || last.number("memory_bytes") == 0 {
		t.Errorf("last %v, mean %v", last, mean)
	}
	trace := f.rows(tracesFile, "solver=svrg-admm", "seed=0", "iterate=last")
	if first := trace[slices.IndexFunc(trace, func(r row) bool { return r.number("gap") <= 1e-4 })]; last["passes_to_target"] != first["passes"] {
		t.Errorf("the target cost %s passes, want %s", last["passes_to_target"], first["passes"])
	}
}

func TestOnlyUnchangedRunsAreReused(t *testing.T) {
	f := newFolder(t, `
objective.plugin: fusedlasso
params: {mu: 0.03, graph: g.edges}
data: {train: a.csv, test: b.csv}
solver.max_passes: 9
compare.solvers: [acc-sadmm, ladmm]
`)
	f.write("g.edges", "1 2\n")
	f.run()
	traces := f.read("out/" + tracesFile)
	if f.run().Reused != 3 || f.read("out/"+tracesFile) != traces {
		t.Error("a second comparison differs from the first")
	}
	for setting, reused := range map[string]int{
		"compare.seeds=2": 3, "compare.target=0.1": 3, "compare.solvers={ladmm: {solver.beta: 2}}": 1, "solver.sigma=0": 1,
		"compare.timed=true": 1, "params.mu=0.04": 0, "data.normalize=rows": 0,
	} {
		if got := f.run(setting).Reused; got != reused {
			t.Errorf("%s: %d reused, want %d", setting, got, reused)
		}
	}
	for name, line := range map[string]string{"g.edges": "2 3\n", "a.csv": "1,2,3,4,5,6,1\n", "b.csv": "1,2,3,4,5,6,1\n"} {
		if f.write(name, f.read(name)+line); f.run().Reused != 0 {
			t.Errorf("a run was reused after %s changed", name)
		}
	}
	records, _ := filepath.Glob(f.path("out/" + storeFolder + "/*"))
	for _, path := range records {
		f.check(os.Truncate(path, 100))
	}
	if f.run().Reused != 0 {
		t.Error("a damaged record was reused")
	}
}

func TestAnInterruptedComparisonGoesOn(t *testing.T) {
	f := newFolder(t, lasso+"compare: {timed: true, solvers: {ladmm: , acc-sadmm: {solver.max_passes: 1e15}}}")
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if records, _ := filepath.Glob(f.path("out/" + storeFolder + "/*.gob")); len(records) == 2 {
				return
			}
		}
	}()
	if summary, err := f.try(ctx); err != nil || summary.Status != solver.Interrupted {
		t.Fatal(summary, err)
	}
	if summary := f.run("solver.max_passes=30"); summary.Reused != 2 || summary.Runs != 3 {
		t.Errorf("%+v", summary)
	}
}

func TestAFileThatChangesMidwayEndsTheComparison(t *testing.T) {
	f := newFolder(t, lasso)
	self, err := os.Executable()
	f.check(err)
	p, e := f.plan(), &executor{env: host.Env{Executable: self}, store: store(f.path("store"))}
	f.check(p.identify(t.Context(), e.env))
	f.write("a.csv", f.read("b.csv"))
	if err := e.solve(t.Context(), p.problems); err == nil || !strings.Contains(err.Error(), "a.csv changed") || e.kept != 0 {
		t.Errorf("%v, with %d runs kept", err, e.kept)
	}
}

const fragile = `package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{Name: "fragile", Define: func(in sdk.Input) (sdk.Problem, error) {
		return sdk.Minimize(loss.Squared(), prox.Custom(prox.Funcs{
			Name:  "nothing",
			Value: func(x []float64, _ int) float64 { return 0 },
			Prox: func(dst, v []float64, _ int, step float64) {
				if step > 1e50 {
					panic("too long a step")
				}
				copy(dst, v)
			},
		})), nil
	}})
}
`

func TestAFailedOrDivergedRunStopsNoOther(t *testing.T) {
	f := newFolder(t, `
objective.script: fragile.go
solver.max_passes: 12
compare:
  datasets: [a.csv, bad.csv]
  solvers:
    crashes: {solver: {name: ladmm, beta: 1e-60, lipschitz: 2}}
    explodes: {solver: {name: ladmm, lipschitz: 0.05, beta: 0.01}}
    svrg-admm:
`)
	f.write("fragile.go", fragile)
	f.write("bad.csv", "x,y\n1,2\n3\n4,5\n")
	summary := f.run()
	var text strings.Builder
	f.check(summary.WriteText(&text))
	for _, want := range []string{"crashes failed: ", "too long a step", "diverged", "bad.csv:3"} {
		if !strings.Contains(text.String(), want) || !strings.Contains(f.read("out/report.html"), want) {
			t.Errorf("%q is not shown in\n%s", want, &text)
		}
	}
	if !strings.Contains(f.read("out/gap-passes.svg"), ">diverged: explodes; failed: crashes<") {
		t.Error("the figure does not name the broken methods")
	}
	f.rows(runsFile, "dataset=a", "solver=crashes", "status=failed")
	f.rows(runsFile, "dataset=a", "solver=explodes", "status=diverged", "gap=")
	f.rows(runsFile, "dataset=a", "solver=svrg-admm", "status=completed")
	if again := f.run(); summary.Status != host.Failed || again.Reused != 3 {
		t.Errorf("status %s, then %d reused", summary.Status, again.Reused)
	}
	if f.write("fragile.go", strings.Replace(fragile, "1e50", "1e99", 1)); f.run().Reused != 0 {
		t.Error("a run was reused after its script changed")
	}
}

func TestTuningFollowsThePapersTwoStages(t *testing.T) {
	f := newFolder(t, lasso+"compare.solvers: {acc-sadmm: {solver.beta: 0.5}, stoc-admm: , auto: }\ntune.enabled: true")
	summary := f.run()
	first, second := f.rows(trialsFile, "solver=stoc-admm", "stage=1", "rho=1", "sigma=0"), f.rows(trialsFile, "solver=stoc-admm", "stage=2")
	if len(first) != 60 || len(second) != 12 || len(f.rows(trialsFile, "solver=acc-sadmm", "beta=0.5")) != 15 || summary.Runs != 1+72+15+3 {
		t.Fatalf("%d and %d trials in %d runs", len(first), len(second), summary.Runs)
	}
	least := func(trials []row) row {
		trials = slices.DeleteFunc(trials, func(r row) bool { return r["status"] != "completed" })
		return slices.MinFunc(trials, func(a, b row) int { return int(math.Copysign(1, a.number("gap")-b.number("gap"))) })
	}
	early, late, run := least(first), least(second), f.rows(runsFile, "solver=stoc-admm", "iterate=last")[0]
	if early.number("passes") > 12 || early["chosen"] != "true" || early["beta"] != run["beta"] || early["lipschitz"] != run["lipschitz"] {
		t.Errorf("stage 1 found %v, and the run was %v", early, run)
	}
	if late["rho"] != run["rho"] || late["sigma"] != run["sigma"] || late["gap"] != run["gap"] {
		t.Errorf("stage 2 found %v, and the run was %v", late, run)
	}
	if !strings.Contains(f.read("out/report.html"), "lipschitz="+number(run.number("lipschitz"))) {
		t.Error("the report lacks the chosen parameters")
	}
}

// On a busy machine the time may end before the first epoch does, so only the last iterate is sure to have a row.
func TestARunTakesAllOfItsTime(t *testing.T) {
	f := newFolder(t, `
objective.plugin: lasso
params: {loss: softmax, mu: 0.01}
data: {train: a.csv, normalize: rows}
solver: {name: svrg-admm, max_time: 5ms}
`)
	f.run("compare.figures=")
	if run := f.rows(runsFile, "solver=svrg-admm", "iterate=last", "status=completed")[0]; run.number("seconds") < 0.005 {
		t.Error(run)
	}
}

func TestHeldOutRowsRankAndEstimatedGraph(t *testing.T) {
	f := newFolder(t, `
objective.plugin: fusedlasso
params: {loss: softmax, mu: 0.01, graph: estimate, alpha: 0.05}
data: {train: a.csv, normalize: rows}
solver: {name: svrg-admm, max_passes: 30}
compare.holdout: 0.25
`)
	f.run("compare.figures=")
	run := f.rows(runsFile, "iterate=mean", "status=completed")[0]
	if run.number("rank") < 1 || run.number("test_error") == 0 {
		t.Error(run)
	}
	if !strings.Contains(f.read("out/report.html"), "150 rows") || f.read("out/graph-1.edges") == "" || f.read("out/rank-passes.pdf") == "" {
		t.Error("a result is missing")
	}
}
