package sdk_test

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// solve prints an objective's weights. A script or a plugin would call sdk.Serve instead.
func solve(objective sdk.Objective, data host.Data, settings ...string) {
	result, err := host.Solve(context.Background(), objective, data, append(settings, "data.intercept=false")...)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%.1f\n", result.Model.Weights)
}

// twoRows has the least-squares weights 3 and 0.5.
func twoRows() host.Data {
	return host.Data{X: mat.NewDense(2, 2, []float64{1, 0, 0, 1}), Y: []float64{3, 0.5}, Names: []string{"dose", "age"}}
}

func ExampleMinimize() {
	lasso := sdk.Objective{
		Name:   "lasso",
		Params: sdk.Params{"mu": sdk.Float(0.1, "strength of the penalty").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			return sdk.Minimize(loss.Squared(), prox.L1(in.Float("mu"))), nil
		},
	}
	solve(lasso, twoRows(), "params.mu=0.5")
	// Output: [2.0 0.0]
}

func ExampleDenoise() {
	steps := sdk.Objective{
		Name:   "steps",
		Params: sdk.Params{"graph": sdk.File("chain", "the neighbours of each row", "chain", "grid:RxC")},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			graph, err := in.Graph(in.File("graph"), in.Rows)
			return sdk.Denoise(loss.Squared(), prox.L1(0.25).Of(graph)), err
		},
	}
	solve(steps, host.Data{Y: []float64{1.2, 0.8, 5.1, 4.9}})
	// Output: [1.5 1.5 4.5 4.5]
}

// The point of the interval [0, 2] that is nearest, on average, to three others.
func ExampleMinimizeSum() {
	points := []float64{1, 2, 6}
	distances := loss.CustomSum(loss.SumFuncs{
		Name: "distances", Terms: len(points), Rows: 1, Lipschitz: 1,
		Eval: func(gradient, w []float64, terms []int) (sum float64) {
			for _, i := range terms {
				sum += (w[0] - points[i]) * (w[0] - points[i]) / 2
				gradient[0] += w[0] - points[i]
			}
			return sum
		},
	})
	solve(sdk.Objective{Name: "centre", Define: func(sdk.Input) (sdk.Problem, error) {
		return sdk.MinimizeSum(distances, prox.Box(0, 2)), nil
	}}, host.Data{})
	// Output: [2.0]
}

// A budget on the weights, written with a slack: 2·x1 + w₁ + w₂ = 1.5 and x1 ≥ 0.
func ExampleTwoBlock() {
	solve(sdk.Objective{Name: "budget", Define: func(sdk.Input) (sdk.Problem, error) {
		return sdk.TwoBlock{
			Loss: loss.Squared(),
			H1:   prox.NonNegative(),
			A1:   linop.Scaled(2, linop.Identity(1)),
			A2:   linop.Dense(1, 2, []float64{1, 1}),
			B:    []float64{1.5},
		}, nil
	}}, twoRows())
	// Output: [2.0 -0.5]
}

func ExampleParams() {
	elastic := sdk.Objective{
		Name: "elastic",
		Params: sdk.Params{
			"mu": sdk.Float(0, "strength of the l1 penalty").Required().AtLeast(0),
			"l2": sdk.Float(0, "strength of the squared penalty").Follows("mu"),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			return sdk.Minimize(loss.Squared(), prox.ElasticNet(in.Float("mu"), in.Float("l2"))), nil
		},
	}
	solve(elastic, twoRows(), "params.mu=0.5")
	// Output: [1.0 0.0]
}

// The column named age goes unpenalised, and the others are penalised by their largest value.
func ExampleInput_Data() {
	solve(sdk.Objective{Name: "weighted", Define: func(in sdk.Input) (sdk.Problem, error) {
		weights := make([]float64, in.Features)
		for j, name := range in.Columns() {
			if name == "age" {
				continue
			}
			for _, x := range in.Data().Column(j) {
				weights[j] = max(weights[j], math.Abs(x))
			}
		}
		return sdk.Minimize(loss.Squared(), prox.WeightedL1(0.5, weights)), nil
	}}, twoRows())
	// Output: [2.0 0.5]
}

func ExampleServe() {
	sdk.Serve(sdk.Objective{
		Name:   "robust-trend",
		Params: sdk.Params{"mu": sdk.Float(1e-3, "strength of the penalty").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			kinks := linop.Diff(in.Features, 2)
			return sdk.Minimize(loss.Huber(1), prox.L1(in.Float("mu")).Of(kinks)), nil
		},
	})
}

// Of all the solutions of w₁ + 2·w₂ = 4, the one of least l1 norm is sparse.
func ExampleMinimizeTerms() {
	pursuit := sdk.Objective{
		Name: "basis-pursuit",
		Define: func(in sdk.Input) (sdk.Problem, error) {
			a, b := in.Data().Design(), in.Data().Target(0)
			return sdk.MinimizeTerms(in.Features, 1, prox.L1(1), prox.Equal(b).Of(a)), nil
		},
	}
	solve(pursuit, host.Data{X: mat.NewDense(1, 2, []float64{1, 2}), Y: []float64{4}})
	// Output: [0.0 2.0]
}
