package linop

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/glasso"
	"github.com/admmhost/admmhost/internal/spec"
)

// Host is what the host lends to Decode for one data set; objectives have no use for it.
// It is safe for concurrent use.
type Host struct {
	// Correlation gives the correlation matrix of the data's unscaled columns, row-major. A constant
	// column's entries may be 0 or NaN. It is nil where the data have no columns.
	Correlation func(ctx context.Context) ([]float64, error)
	// Estimated, if set, is told the edges of each graph when it is estimated.
	Estimated func(edges []Edge)

	mu     sync.Mutex
	recent []decoded
}

type decoded struct {
	atom spec.Atom
	op   Operator
}

// remembered is how many operators a Host keeps, so that a long path does not hoard them.
const remembered = 128

// Decode is for the host: it rebuilds an operator from its Spec, evaluating any EstimatedGraph
// unless ctx ends first. With a host, equal specs give the same value, which keeps its norm and entries.
func Decode(ctx context.Context, atom spec.Atom, host *Host) (Operator, error) {
	if host == nil {
		host = new(Host)
	}
	host.mu.Lock()
	defer host.mu.Unlock()
	return host.decode(ctx, atom)
}

func (h *Host) decode(ctx context.Context, atom spec.Atom) (Operator, error) {
	if k := slices.IndexFunc(h.recent, func(d decoded) bool { return d.atom.Equal(atom) }); k >= 0 {
		found := h.recent[k]
		h.recent = append(slices.Delete(h.recent, k, k+1), found)
		return found.op, nil
	}
	parts := make([]Operator, len(atom.Parts))
	for k, part := range atom.Parts {
		var err error
		if parts[k], err = h.decode(ctx, part); err != nil {
			return nil, err
		}
	}
	r := &spec.Reader{Atom: atom}
	op, known := rebuild(r, parts)
	if !known {
		return nil, r.Unknown("operator")
	}
	if err := r.Err("operator"); err != nil {
		return nil, err
	}
	if atom.Name == estimatedGraph && op.Check() == nil {
		var err error
		if op, err = h.estimate(ctx, r.Size(0), r.Number(0)); err != nil {
			return nil, err
		}
	}
	if len(h.recent) == remembered {
		h.recent = slices.Delete(h.recent, 0, 1)
	}
	if !atom.HasCall() {
		h.recent = append(h.recent, decoded{atom, op})
	}
	return op, nil
}

func rebuild(r *spec.Reader, parts []Operator) (op Operator, known bool) {
	part := func(k int) Operator {
		if !r.Require(k < len(parts)) {
			return nil
		}
		return parts[k]
	}
	switch r.Name {
	case "identity":
		op = Identity(r.Size(0))
	case "scaled":
		op = Scaled(r.Number(0), part(0))
	case "sparse":
		op = Sparse(r.Size(0), r.Size(1), r.Indices(1), r.Indices(2), r.Vector(0))
	case "dense":
		op = newDense(r.Size(0), r.Size(1), r.Vector(0))
	case "graph":
		op = newGraph(r.Size(0), r.Indices(1), r.Indices(2), r.Vector(0))
	case "chain":
		op = Chain(r.Size(0))
	case "grid":
		op = Grid(r.Size(0), r.Size(1))
	case "stack":
		op = Stack(parts...)
	case "product":
		op = Product(part(0), part(1))
	case "diff":
		op = Diff(r.Size(0), r.Size(1))
	case "diff-at":
		op = DiffAt(r.Vector(0), r.Size(0))
	case "gradient":
		op = Gradient(r.Size(0), r.Size(1))
	case "select":
		op = Select(r.Size(0), r.Indices(1))
	case "diagonal":
		op = Diagonal(r.Vector(0))
	case estimatedGraph:
		op = EstimatedGraph(r.Size(0), r.Number(0))
	case "unreadable":
		op = unreadable(r.Word(0))
	case "custom":
		op = newCustom(r.Callback(), r.Size(0), r.Size(1), r.Number(0))
	}
	return op, op != nil
}

func (h *Host) estimate(ctx context.Context, nodes int, alpha float64) (Operator, error) {
	if h.Correlation == nil {
		return nil, fault.Input("linop.EstimatedGraph: there are no data columns to estimate a graph from")
	}
	correlation, err := h.Correlation(ctx)
	if err != nil {
		return nil, err
	}
	if len(correlation) != nodes*nodes {
		return nil, fault.Input("linop.EstimatedGraph: nodes is %d, which is not the number of the data's columns", nodes)
	}
	pairs, err := glasso.Edges(ctx, correlation, nodes, alpha)
	if errors.Is(err, glasso.ErrUnsettled) {
		return nil, fault.Input("linop.EstimatedGraph: %w at alpha = %v; try a greater alpha", err, alpha)
	} else if err != nil {
		return nil, err
	}
	edges := make([]Edge, len(pairs))
	for k, pair := range pairs {
		edges[k] = Edge{From: pair[0], To: pair[1], Weight: 1}
	}
	if h.Estimated != nil {
		h.Estimated(edges)
	}
	return Graph(nodes, edges), nil
}
