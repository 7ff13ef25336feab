package compare

import (
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host"
	own "github.com/admmhost/admmhost/sdk/method"
)

// The method scaled is STOC-ADMM with its curvature scaled. It panics at a scale of 3 and gives NaN at 0.
func init() {
	err := host.RegisterMethod(own.Method{
		Name: "scaled", Params: own.Params{"scale": own.Float(1, "of L2")},
		Start: func(r *own.Run) (own.Funcs, error) {
			scale := r.Param("scale")
			return own.Funcs{Step: func(float64) {
				if scale == 3 {
					panic("three")
				}
				r.Gradient(r.G, r.X.X2, r.Draw(r.Batch))
				r.Alternate(r.X, r.G, r.Lipschitz*scale*scale/scale)
			}}, nil
		},
	})
	if err != nil {
		panic(err)
	}
}

func TestAGridOverAMethodsOwnParameter(t *testing.T) {
	f := newFolder(t, lasso+"compare: {only: [acc-sadmm, scaled], ergodic: false}")
	problem := f.run("compare.grid.solver.scale=[1,2,3,0]").Problems[0]
	var got []string
	for _, m := range problem.Methods {
		got = append(got, m.Name+" "+m.Status)
	}
	if want := []string{"acc-sadmm completed", "scaled scale=1 completed", "scaled scale=2 completed", "scaled scale=3 failed", "scaled scale=0 diverged"}; !slices.Equal(got, want) {
		t.Fatal(got)
	}
	remarks := strings.Join(problem.remarks(), "\n")
	if problem.Methods[1].Gap == problem.Methods[2].Gap || !strings.Contains(remarks, "methods_test.go") || !strings.Contains(remarks, "NaN or infinite by step 1;") {
		t.Errorf("%+v\n%s", problem.Methods, remarks)
	}
	f.rows(runsFile, "solver=acc-sadmm", "solver.scale=", "scale=")
	if again := f.run("solver.scale=5"); again.Runs != 3 || again.Reused != 2 {
		t.Errorf("a new value took %d runs, of which %d were reused", again.Runs, again.Reused)
	}
}

func TestAKinkLeavesOutTheDefaultMethodsThatCannotTakeIt(t *testing.T) {
	f := newFolder(t, lasso+"compare: {ergodic: false, reference_tol: 1e-2}")
	summary := f.run("params.loss=hinge")
	if m := summary.Problems[0].Methods; summary.Status != "completed" || len(m) != 2 || m[0].Name != "stoc-admm" || m[1].Name != "opt-admm" ||
		!strings.Contains(strings.Join(summary.Problems[0].Notes, ""), "left out: acc-sadmm, svrg-admm, sag-admm") {
		t.Errorf("%+v", summary)
	}
	if m := f.run("params.loss=hinge", "compare.only=[acc-sadmm,stoc-admm]").Problems[0].Methods; !strings.Contains(m[0].Error, "needs a smooth loss") {
		t.Errorf("%+v", m)
	}
}
