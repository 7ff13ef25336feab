package solver

import (
	"cmp"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/prox"
)

// pattern is the structure that prox outputs give to the weights.
type pattern struct {
	*instance
	fixed []bool    // entries that sit at zero or on a bound
	at    []float64 // where those sit
	// parent links tied entries into trees, or is nil while there are no ties.
	parent []int32
	rank   int // or -1 where it is not lowered
}

// finish gives x2 the zeros, bounds, ties and rank of the prox outputs in x1 and, where there is
// an h2, in own.
func (in *instance) finish(x2, x1, own []float64) {
	weights := x2[:in.weights]
	p := pattern{instance: in, fixed: make([]bool, in.weights), at: make([]float64, in.weights), rank: -1}
	// A constraint comes last, so that the point that it hands over stays feasible.
	for _, constraint := range []bool{false, true} {
		if in.H2 != nil && in.H2.Traits().Constraint == constraint {
			p.readDirect(weights, in.H2, own[:in.weights])
		}
		for i := range in.blocks {
			switch b := &in.blocks[i]; {
			case !b.penalty || b.H1 == nil || b.constrains() != constraint:
			case b.identity:
				p.readDirect(weights, b.H1, b.x1.of(x1))
			case b.B == nil && cmp.Or(b.entries, b.A2.Entries()) != nil:
				entries := cmp.Or(b.entries, b.A2.Entries())
				p.readRows(entries, b.H1, b.x1.of(x1))
				p.readPart(weights, entries, b.H1, b.x1.of(x1))
			}
		}
	}
	p.impose(weights)
	if p.rank >= 0 {
		p.alternate(weights)
	}
}

// readDirect takes the pattern of z, a prox output of h on the weights themselves.
func (p *pattern) readDirect(weights []float64, h prox.Function, z []float64) {
	separable, entrywise := h.(prox.Separable)
	if h.Traits().LowRank {
		if rank := lowrank.Rank(z, p.cols); rank < min(p.cols, len(z)/p.cols) && (p.rank < 0 || rank < p.rank) {
			p.rank = rank
		}
		return
	}
	if !entrywise {
		copy(weights, z)
	}
	bounded := entrywise && h.Traits().Constraint
	for i, value := range z {
		onBound := false
		if bounded {
			s := separable.Entry(i, p.cols)
			weights[i], onBound = min(max(weights[i], s.Lower), s.Upper), value == s.Lower || value == s.Upper
		}
		if value == 0 || onBound {
			p.fixed[i], p.at[i] = true, value+0
		}
	}
}

// readRows takes the pattern of z = a·weights: a zero or a bound in a row that picks one weight
// holds that weight, and a zero in a row that subtracts two is a tie.
func (p *pattern) readRows(a *kernel.CSR, h prox.Function, z []float64) {
	separable, bounded := h.(prox.Separable)
	bounded = bounded && h.Traits().Constraint
	for row := range a.Rows {
		k := a.Start[row]
		count := a.Start[row+1] - k
		for c := range p.cols {
			switch value := z[row*p.cols+c]; {
			case value != 0 && bounded && count == 1 && a.Value[k] == 1:
				if s := separable.Entry(row*p.cols+c, p.cols); value == s.Lower || value == s.Upper {
					i := int(a.Index[k])*p.cols + c
					p.fixed[i], p.at[i] = true, value
				}
			case value != 0 || count == 0 || a.Value[k] == 0:
			case count == 1:
				i := int(a.Index[k])*p.cols + c
				p.fixed[i], p.at[i] = true, 0
			case count == 2 && a.Value[k] == -a.Value[k+1]:
				p.tie(int(a.Index[k])*p.cols+c, int(a.Index[k+1])*p.cols+c)
			}
		}
	}
}

// readPart takes z itself where it is a prox output of lowered rank on some rows of the weights.
func (p *pattern) readPart(weights []float64, a *kernel.CSR, h prox.Function, z []float64) {
	if !h.Traits().LowRank || lowrank.Rank(z, p.cols) == min(p.cols, a.Rows) {
		return
	}
	for row := range a.Rows {
		if _, values := a.Row(row, nil); len(values) != 1 || values[0] == 0 {
			return
		}
	}
	for row := range a.Rows {
		index, values := a.Row(row, nil)
		kernel.Scale(weights[int(index[0])*p.cols:][:p.cols], 1/values[0], z[row*p.cols:][:p.cols])
	}
}

func (p *pattern) tie(i, j int) {
	if p.parent == nil {
		p.parent = kernel.RowNumbers(p.weights)
	}
	i, j = p.root(i), p.root(j)
	p.parent[max(i, j)] = int32(min(i, j))
}

func (p *pattern) root(i int) int {
	for int(p.parent[i]) != i {
		p.parent[i] = p.parent[p.parent[i]]
		i = int(p.parent[i])
	}
	return i
}

// impose sets the fixed entries, and gives each tied group its fixed member's value or its mean.
// The mean trusts each entry by its column's size, as the loss does.
func (p *pattern) impose(weights []float64) {
	for i, fixed := range p.fixed {
		if fixed {
			weights[i] = p.at[i]
		}
	}
	if p.parent == nil {
		return
	}
	stiffness := p.stiffness()
	shift, total := make([]float64, len(weights)), make([]float64, len(weights))
	for i, weight := range weights {
		root := p.root(i)
		shift[root] += stiffness[i] * (weight - weights[root])
		total[root] += stiffness[i]
		if p.fixed[i] {
			p.fixed[root], p.at[root] = true, weight
		}
	}
	// A root is its group's first entry, so it is settled before the others read it.
	for i := range weights {
		switch root := p.root(i); {
		case root != i:
			weights[i] = weights[root]
		case p.fixed[i]:
			weights[i] = p.at[i]
		default:
			weights[i] += shift[i] / total[i]
		}
	}
}

// alternate projects onto the rank and onto the rest of the pattern in turn, until both hold.
func (p *pattern) alternate(weights []float64) {
	const most = 100
	before := slices.Clone(weights)
	for range most {
		lowrank.Truncate(weights, p.cols, p.rank)
		copy(before, weights)
		p.impose(weights)
		kernel.Axpy(-1, weights, before)
		if !(norm(before) > 1e-14*norm(weights)) {
			return
		}
	}
}
