package sadmm

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// traces holds iterates from a plain NumPy reading of each method's formulas.
type traces struct {
	Beta, Sigma    float64
	Batch          int
	EpochLength    int `json:"epoch_length"`
	Draws          [][]int32
	Fused, General tracedProblem
}

type tracedProblem struct {
	X, A1, A2                         [][]float64
	Y, B                              []float64
	Mu1, Mu2, L1, L2, N1, N2, Optimum float64

	Acc  []tracedPoint `json:"acc-sadmm"`
	Stoc []tracedPoint `json:"stoc-admm"`
	Opt  []tracedPoint `json:"opt-admm"`
	SVRG []tracedPoint `json:"svrg-admm"`
	SAG  []tracedPoint `json:"sag-admm"`
}

type tracedPoint struct{ X1, X2 []float64 }

func readTraces(t *testing.T) traces {
	t.Helper()
	text, err := os.ReadFile("testdata/traces.json")
	if err != nil {
		t.Fatal(err)
	}
	var all traces
	if err := json.Unmarshal(text, &all); err != nil {
		t.Fatal(err)
	}
	return all
}

// exactNorm replaces an operator's bound on its norm by the norm itself.
type exactNorm struct {
	linop.Operator
	squared float64
}

func (e exactNorm) Norm() float64 { return math.Sqrt(e.squared) }

func (p tracedProblem) build() (*problem.Problem, matrix.Data) {
	dense := func(rows [][]float64, squaredNorm float64) linop.Operator {
		return exactNorm{linop.Dense(len(rows), len(rows[0]), slices.Concat(rows...)), squaredNorm}
	}
	b := problem.Block{H1: prox.L1(p.Mu1).Function, A1: dense(p.A1, p.N1), A2: dense(p.A2, p.N2), B: p.B}
	built := &problem.Problem{Loss: loss.Logistic()}
	if p.L1 > 0 {
		b.F1, built.H2 = loss.Quadratic(p.L1), prox.L1(p.Mu2).Function
	} else {
		b.A1 = linop.Scaled(-1, linop.Identity(len(p.A1)))
	}
	built.Blocks = []problem.Block{b}
	return built, matrix.Data{X: &kernel.Dense{Rows: len(p.X), Cols: len(p.X[0]), Data: slices.Concat(p.X...)}, Y: p.Y, Outputs: 1}
}

// OracleProblem is one of the oracle's, with its optimum by CVXPY.
type OracleProblem struct {
	Problem *problem.Problem
	Data    matrix.Data
	Optimum float64
}

// OracleProblems serves the tests that go through the driver.
func OracleProblems(t *testing.T) map[string]OracleProblem {
	all, problems := readTraces(t), map[string]OracleProblem{}
	for name, traced := range map[string]tracedProblem{"fused": all.Fused, "general": all.General} {
		p, data := traced.build()
		problems[name] = OracleProblem{p, data, traced.Optimum}
	}
	return problems
}

func newRun(t testing.TB, p *problem.Problem, data matrix.Data, threads int) *engine.Run {
	team := kernel.NewTeam(threads)
	t.Cleanup(team.Close)
	return &engine.Run{Instance: instance.New(p, datafit.NewDataset(matrix.New(data, team))), Team: team, Stopped: func() bool { return false }}
}

// startMethod starts a method by hand, so that a test can change its draws or step it.
func startMethod(t testing.TB, name string, r *engine.Run, p Parameters, prepare func(*stepper)) algorithm {
	t.Helper()
	steps := newStepper(r, p)
	prepare(steps)
	started, err := steps.start(find(name), r.NewIterate())
	if err != nil {
		t.Fatal(err)
	}
	return started
}

func TestIteratesEqualTheOracle(t *testing.T) {
	all := readTraces(t)
	for name, traced := range map[string]tracedProblem{"fused": all.Fused, "general": all.General} {
		for solver, want := range map[string][]tracedPoint{
			"acc-sadmm": traced.Acc, "stoc-admm": traced.Stoc, "opt-admm": traced.Opt, "svrg-admm": traced.SVRG, "sag-admm": traced.SAG,
			OwnAccSADMM.Name: traced.Acc,
		} {
			t.Run(name+"/"+solver, func(t *testing.T) {
				p, data := traced.build()
				given := Parameters{Beta: all.Beta, Lipschitz: traced.L2, Sigma: &all.Sigma, Batch: all.Batch, EpochLength: all.EpochLength}
				draws := all.Draws
				m := startMethod(t, solver, newRun(t, p, data, 1), given, func(s *stepper) {
					s.draw = func(terms []int32) {
						copy(terms, draws[0])
						draws = draws[1:]
					}
				})
				for epoch, point := range want {
					out := m.epoch().point
					if apart := distance(slices.Concat(out.X1.Entries(), out.X2.Entries()), slices.Concat(point.X1, point.X2)); !(apart <= 1e-12) {
						t.Errorf("epoch %d is %g from the oracle", epoch, apart)
					}
				}
				if len(draws) != 0 {
					t.Errorf("%d draws were left", len(draws))
				}
			})
		}
	}
}

func distance(a, b []float64) float64 {
	apart := slices.Clone(a)
	kernel.Axpy(-1, b, apart)
	return kernel.Norm(apart)
}
