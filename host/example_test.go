package host_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/plugins/lasso"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func ExampleSolve() {
	data := host.Data{
		X: mat.NewDense(4, 2, []float64{1, 1, 2, -1, 3, -1, 4, 1}),
		Y: []float64{12, 14, 16, 18},
	}
	result, err := host.Solve(context.Background(), lasso.Objective(), data, "params.mu=0.25", "solver.tol=1e-9")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.2f %.2f\n", result.Status, result.Model.Weights, result.Model.Intercept)
	// Output: converged [1.80 0.00] [10.50]
}

// An objective of one's own, on sparse rows with text labels.
func ExampleSolve_sparse() {
	ridge := sdk.Objective{Name: "ridge", Define: func(sdk.Input) (sdk.Problem, error) {
		return sdk.Minimize(loss.Logistic(), prox.SquaredL2(0.1)), nil
	}}
	data := host.Data{
		Sparse: &host.Sparse{Rows: 4, Cols: 3, Start: []int{0, 1, 3, 4, 6}, Index: []int32{0, 0, 1, 2, 1, 2}, Value: []float64{1, 1, 1, 1, 1, 1}},
		Labels: []string{"spam", "spam", "ham", "ham"},
	}
	result, err := host.Solve(context.Background(), ridge, data)
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := host.Predict(result.Model, host.Data{X: mat.NewDense(2, 3, []float64{0, 0, 1, 1, 0, 0})})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.1f\n", prediction.Labels, prediction.Probabilities)
	// Output: [ham spam] [0.2 0.8]
}

// A path: each solve starts from the one before.
func ExampleOpenInProcess() {
	ctx, cfg := context.Background(), config.Default()
	cfg.Params["mu"], cfg.Solver.Tol = "1", 1e-9
	data := host.Data{X: mat.NewDense(4, 1, []float64{1, 2, 3, 4}), Y: []float64{12, 14, 16, 18}}
	session, err := host.OpenInProcess(ctx, lasso.Objective(), data, cfg, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	fitter := session.Train.Fitter(cfg.Solver.Options())
	defer fitter.Close()

	var last *model.Model
	for _, mu := range []string{"3", "1.25", "0.25"} {
		params, err := session.Params(map[string]string{"mu": mu})
		if err != nil {
			log.Fatal(err)
		}
		task, err := fitter.Define(ctx, params)
		if err != nil {
			log.Fatal(err)
		}
		result, err := task.Solve(ctx, last)
		if err != nil {
			log.Fatal(err)
		}
		last = result.Model
		fmt.Printf("mu %s: %.2f\n", mu, last.Weights)
	}
	// Output:
	// mu 3: [0.00]
	// mu 1.25: [1.00]
	// mu 0.25: [1.80]
}
