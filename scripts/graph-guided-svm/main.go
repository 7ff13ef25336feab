// The graph-guided support vector machine of Ouyang, He, Tran and Gray (2013).
package main

import (
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func main() {
	sdk.Serve(sdk.Objective{
		Name: "graph-guided-svm",
		Doc:  "hinge loss + gamma‖w‖²/2 + nu‖Gw‖₁, where G has one row an edge between features",
		Params: sdk.Params{
			"gamma": sdk.Float(0.01, "strength of the ridge").AtLeast(0),
			"nu":    sdk.Float(0.01, "strength of the penalty on differences along edges").AtLeast(0),
			"graph": sdk.File("chain", "a file of edges, chain or grid:RxC", "chain", "grid:RxC"),
		},
		Define: func(in sdk.Input) (sdk.Problem, error) {
			graph, err := in.Graph(in.File("graph"), in.Features)
			return sdk.Minimize(loss.Hinge(), prox.SquaredL2(in.Float("gamma")), prox.L1(in.Float("nu")).Of(graph)), err
		},
	})
}
