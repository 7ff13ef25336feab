package linop

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
)

// Edge joins two nodes, counted from 0. An unweighted edge has Weight 1.
type Edge struct {
	From, To int
	Weight   float64
}

// Graph is the incidence matrix: it has one row an edge, which gives Weight·(x[From] - x[To]).
func Graph(nodes int, edges []Edge) Operator {
	from, to, weights := make([]int, len(edges)), make([]int, len(edges)), make([]float64, len(edges))
	for k, e := range edges {
		from[k], to[k], weights[k] = e.From, e.To, e.Weight
	}
	return newGraph(nodes, from, to, weights)
}

func newGraph(nodes int, from, to []int, weights []float64) Operator {
	const name = "linop.Graph"
	err := cmp.Or(spec.Count(name, "nodes", nodes),
		spec.Length(name, "From", len(from), len(weights)), spec.Length(name, "To", len(to), len(weights)),
		spec.InRange(name, "an edge's From", 0, nodes-1, from...), spec.InRange(name, "an edge's To", 0, nodes-1, to...),
		spec.NonNegative(name, "Weight", weights...))
	if err == nil && len(weights) > 0 && slices.Max(weights) == 0 {
		err = fault.Input("%s: every edge has Weight 0; an unweighted edge has Weight 1", name)
	}
	return newSparse(base{
		rows: len(weights), cols: nodes, err: err,
		atom: spec.Atom{Name: "graph", Ints: [][]int{{nodes}, from, to}, Floats: [][]float64{weights}},
	}, func() *kernel.CSR {
		return csr.Assemble(len(weights), nodes, 2*len(weights), func(r *csr.Row, k int) {
			r.Add(from[k], weights[k])
			r.Add(to[k], -weights[k])
		})
	})
}
