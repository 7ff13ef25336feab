package fitting

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

const spreadFeatures, spreadOutputs = 150, 2

// spread has 30 rows, with entries in every 21st column.
func spread() (*kernel.CSR, []float64) {
	random := rand.New(rand.NewPCG(3, 4))
	x := kernel.NewCSR(spreadFeatures, 0)
	var y []float64
	for range 30 {
		for j := 1; j < spreadFeatures; j += 21 {
			x.Put(j, random.NormFloat64())
		}
		x.EndRow()
		y = append(y, random.NormFloat64(), random.NormFloat64())
	}
	return x, y
}

func TestLeavingOutEmptyColumnsChangesNoModel(t *testing.T) {
	rising := func(n int) []float64 { return floats.Span(make([]float64, n), 0.1, 1) }
	x, y := spread()
	columns := x.Transpose()
	forms := []table.Memory{
		{Sparse: (*table.Sparse)(x), Y: y},
		{X: &table.CSC{Rows: x.Rows, Cols: x.Cols, Start: columns.Start, Index: columns.Index, Value: columns.Value}, Y: y},
	}
	for name, c := range map[string]struct {
		penalties []prox.Penalty
		narrow    bool
	}{
		"elastic net":    {[]prox.Penalty{prox.ElasticNet(0.05, 0.1), prox.NonNegative()}, true},
		"rows and rank":  {[]prox.Penalty{prox.L21(0.1), prox.Nuclear(0.05)}, true},
		"weighted":       {[]prox.Penalty{prox.WeightedL1(0.2, rising(spreadFeatures))}, true},
		"bounds":         {[]prox.Penalty{prox.L1(0.01), prox.Between(nil, rising(spreadFeatures*spreadOutputs))}, true},
		"box without 0":  {[]prox.Penalty{prox.L1(0.1), prox.Box(0.1, 1)}, false},
		"bounds above 0": {[]prox.Penalty{prox.L1(0.1), prox.Between(rising(spreadFeatures*spreadOutputs), nil)}, false},
		"differences":    {[]prox.Penalty{prox.SquaredL2(0.1), prox.L1(0.001).Of(linop.Diff(spreadFeatures, 1))}, false},
	} {
		o := sdk.Objective{Name: "test", Define: func(sdk.Input) (sdk.Problem, error) { return sdk.Minimize(loss.Squared(), c.penalties...), nil }}
		for _, data := range forms {
			cfg := must(config.Default().With(must(config.Set("data.standardize=true", "solver.tol=1e-12"))...))
			session := must(OpenInProcess(t.Context(), o, data, cfg, nil))
			defer session.Close()
			task := must(session.Train.Fitter(cfg.Solver.Options()).Define(t.Context(), nil))
			if _, cols := task.Data.X.Dims(); (cols < spreadFeatures) != c.narrow {
				t.Fatalf("%s is solved on %d columns", name, cols)
			}
			got := must(task.Solve(t.Context(), nil))
			if start := must(task.Solve(t.Context(), got.Model)).Trace.Epochs[0].Objective; c.narrow && !(math.Abs(start-got.Objective) <= 1e-12*got.Objective) {
				t.Errorf("%s starts from its solution with the objective %v, not %v", name, start, got.Objective)
			}
			bare, places, weights := must(task.SolveFrom(t.Context(), nil)).Sparse()
			scattered := make([]float64, bare.Rows*bare.Outputs)
			for k, place := range places {
				scattered[place] = weights[k]
			}
			task.use(task.defined, session.Train.all())
			want := must(task.Solve(t.Context(), nil))
			all := func(r *Result) []float64 {
				return slices.Concat(r.Model.Weights, r.Model.Intercept, r.Model.X1, r.Point.Weights)
			}
			if math.Abs(got.Objective-want.Objective) > 1e-10 || !floats.EqualApprox(all(got), all(want), 1e-4) ||
				!floats.EqualApprox(scattered, want.Model.Weights, 1e-4) || len(got.Model.Dual) != len(want.Model.Dual) || got.Model.Rows != spreadFeatures {
				t.Errorf("%s: the model of objective %v differs from that of every column, with %v", name, got.Objective, want.Objective)
			}
		}
	}
}
