package fitting

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/plugins/fusedlasso"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGraphIsEstimatedFromTheUnscaledColumns(t *testing.T) {
	// Columns 1 and 2 are correlated, and 3 is constant until the rows are normalised.
	random := rand.New(rand.NewPCG(1, 2))
	x, y := mat.NewDense(80, 3, nil), make([]float64, 80)
	for i := range y {
		y[i] = random.NormFloat64()
		x.SetRow(i, []float64{5 + y[i], 5 + y[i] + 0.5*random.NormFloat64(), 1})
	}
	cfg := must(config.Default().With(must(config.Set("params={mu: 0.1, graph: estimate}", "data.normalize=rows"))...))
	session := must(OpenInProcess(t.Context(), fusedlasso.Objective(), table.Memory{X: x, Y: y}, cfg, nil))
	defer session.Close()
	task := must(session.Train.Fitter(cfg.Solver.Options()).Define(t.Context(), must(session.Params(nil))))
	if graph := session.Train.Graph(); len(graph) != 1 || graph[0].From+graph[0].To != 1 || !slices.Contains(task.FileNames(), "graph.edges") {
		t.Errorf("estimated %v, to be saved among %v", graph, task.FileNames())
	}
}

func TestRowsLeftOutReachNeitherTheScaleNorTheGraph(t *testing.T) {
	// Only the first row, which is left out, ties the columns together.
	random := rand.New(rand.NewPCG(1, 2))
	x, y := mat.NewDense(200, 2, nil), make([]float64, 200)
	for i := range y {
		x.SetRow(i, []float64{random.NormFloat64(), random.NormFloat64()})
	}
	x.SetRow(0, []float64{1000, 1000})
	for _, normalize := range []string{"none", "rows"} {
		cfg := must(config.Default().With(must(config.Set("params={mu: 0.1, graph: estimate, alpha: 0.5}", "data.standardize=true", "data.normalize="+normalize))...))
		session := must(OpenInProcess(t.Context(), fusedlasso.Objective(), table.Memory{X: x, Y: y}, cfg, nil))
		defer session.Close()
		scaleOf := func(s *Sample) []float64 {
			return must(s.Fitter(cfg.Solver.Options()).Define(t.Context(), must(session.Params(nil)))).Data.Scale
		}
		shared, copied := session.Without([]int32{0}), session.Subset(Others([]int32{0}, len(y)))
		if got, want := scaleOf(shared), scaleOf(copied); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("the scale is %v, want %v", got, want)
		}
		if scaleOf(session.Train); len(shared.Graph()) != 0 || len(session.Train.Graph()) != 1 {
			t.Errorf("the graph is %v without the row, and %v with it", shared.Graph(), session.Train.Graph())
		}
	}
}
