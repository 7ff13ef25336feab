package linop

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

const estimatedGraph = "estimated-graph"

// EstimatedGraph is the Graph of the data's columns that sparse inverse covariance selection
// finds: its edges are the off-diagonal nonzeros of the graphical lasso, with penalty alpha, on
// the correlation matrix of the unscaled columns. A greater alpha gives fewer edges.
//
// The host evaluates it. In the objective itself it has no rows yet.
func EstimatedGraph(nodes int, alpha float64) Operator {
	const name = "linop.EstimatedGraph"
	return newSparse(base{
		cols: nodes,
		atom: spec.Atom{Name: estimatedGraph, Ints: [][]int{{nodes}}, Floats: [][]float64{{alpha}}},
		err:  cmp.Or(spec.InRange(name, "nodes", 1, maxEstimatedNodes, nodes), spec.Positive(name, "alpha", alpha)),
	}, func() *kernel.CSR { return csr.Gather(0, nodes, nil) })
}

// maxEstimatedNodes limits the dense matrices of an estimate to about a gigabyte.
const maxEstimatedNodes = 6000

// needsData reports whether an operator holds a part whose rows only the host can count.
func needsData(a spec.Atom) bool {
	return a.Name == estimatedGraph || slices.ContainsFunc(a.Parts, needsData)
}
