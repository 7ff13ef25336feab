// Package fusedlasso is the graph-guided fused lasso, which pulls neighbours' weights together.
package fusedlasso

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Objective is loss + mu‖w‖₁ + fusion‖Gw‖₁, where G has one row an edge of a graph. The graph is
// over the features, or over the rows of data that have none. Penalty factors act on the l1 term,
// and leave the edges their own weights.
func Objective() sdk.Objective {
	return sdk.Objective{
		Name: "fusedlasso",
		Doc:  "mean loss + mu‖w‖₁ + fusion‖Gw‖₁, where G has one row an edge of a graph",
		Params: sdk.Params{
			"loss":   sdk.String("squared", "a loss such as squared, logistic, softmax, poisson or cox, or a formula in z and y"),
			"mu":     sdk.Float(0, "strength of the l1 penalty").Required().AtLeast(0),
			"fusion": sdk.Float(0, "strength of the penalty on differences along edges").Follows("mu").AtLeast(0),
			"graph": sdk.File("", "a file of edges i j [weight], chain, grid (that of a picture or matrix), grid:RxC or estimate",
				"chain", "grid", "grid:RxC", "estimate").Required(),
			"alpha": sdk.Float(0.1, "for graph=estimate: the greater, the fewer edges").Above(0),
		}.WithPerFeature(),
		Define: define,
	}
}

func define(in sdk.Input) (sdk.Problem, error) {
	edges, err := graph(in)
	if err != nil {
		return sdk.Problem{}, err
	}
	each, err := in.PerFeature()
	if err != nil {
		return sdk.Problem{}, err
	}
	problem := sdk.Minimize(loss.Named(in.String("loss")),
		prox.L1(in.Float("fusion")).Of(edges), each.ElasticNet(in.Float("mu"), 0))
	problem.Signal = in.Features == 0
	return problem, nil
}

func graph(in sdk.Input) (linop.Operator, error) {
	nodes := in.Features
	if nodes == 0 {
		nodes = in.Rows
	}
	if in.File("graph") == "estimate" {
		return linop.EstimatedGraph(nodes, in.Float("alpha")), nil
	}
	return in.Graph(in.File("graph"), nodes)
}
