package instance

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/prox"
)

// pattern is the structure that prox outputs give to the weights.
type pattern struct {
	*Instance
	fixed []bool    // entries that sit at zero or on a bound
	at    []float64 // where those sit
	// parent links tied entries into trees, or is nil while there are no ties.
	parent Forest
	rank   int // or -1 where it is not lowered
}

// Finish gives x2 the zeros, bounds, ties and rank of the prox outputs in x1 and, where there is
// an h2, in ofH2.
func Finish(in *Instance, x2, x1, ofH2 []float64) {
	weights := x2[:in.Weights]
	p := pattern{Instance: in, fixed: make([]bool, in.Weights), at: make([]float64, in.Weights), rank: -1}
	// A constraint comes last, so that the point that it hands over stays feasible.
	for _, constraint := range []bool{false, true} {
		if in.H2 != nil && in.H2.Traits().Constraint == constraint {
			p.readDirect(weights, in.H2, ofH2[:in.Weights])
		}
		for i := range in.Blocks {
			switch b := &in.Blocks[i]; {
			case !b.Penalty || b.H1 == nil || b.Constrains() != constraint:
			case b.Identity:
				p.readDirect(weights, b.H1, b.X1.Of(x1))
			case b.B == nil && !isRidge(b.H1) && cmp.Or(b.Entries, b.A2.Entries()) != nil:
				entries := cmp.Or(b.Entries, b.A2.Entries())
				p.readRows(entries, b.H1, b.X1.Of(x1))
				p.readSelectedTies(entries, b.H1, b.X1.Of(x1))
				p.readPart(weights, entries, b.H1, b.X1.Of(x1))
			}
		}
	}
	p.impose(weights)
	if p.rank >= 0 {
		p.alternate(weights)
	}
}

// isRidge reports whether h is a multiple of ‖x‖², whose prox makes no pattern.
func isRidge(h prox.Function) bool {
	ridge, ok := h.(interface {
		prox.Separable
		Uniform()
	})
	return ok && ridge.Entry(0, 1).L1 == 0 && !h.Traits().Constraint
}

// readDirect takes the pattern of z, a prox output of h on the weights themselves.
func (p *pattern) readDirect(weights []float64, h prox.Function, z []float64) {
	separable, entrywise := h.(prox.Separable)
	if h.Traits().LowRank {
		if rank := lowrank.Rank(z, p.Cols); rank < min(p.Cols, len(z)/p.Cols) && (p.rank < 0 || rank < p.rank) {
			p.rank = rank
		}
		return
	}
	if !entrywise {
		copy(weights, z)
	}
	if h.Traits().Ties && len(p.Blocks) > 1 { // alone, the copy has them
		p.readTies(z, func(i int) int { return i })
	}
	bounded := entrywise && h.Traits().Constraint
	for i, value := range z {
		onBound := false
		if bounded {
			s := separable.Entry(i, p.Cols)
			weights[i], onBound = min(max(weights[i], s.Lower), s.Upper), value == s.Lower || value == s.Upper
		}
		if value == 0 || onBound {
			if p.fixed[i] = true; bounded || p.at[i] != 0 { // zeros are not written, since untouched memory costs nothing
				p.at[i] = value + 0
			}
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
		for c := range p.Cols {
			switch value := z[row*p.Cols+c]; {
			case value != 0 && bounded && count == 1 && a.Value[k] == 1:
				if s := separable.Entry(row*p.Cols+c, p.Cols); value == s.Lower || value == s.Upper {
					i := int(a.Index[k])*p.Cols + c
					p.fixed[i], p.at[i] = true, value
				}
			case value != 0 || count == 0 || a.Value[k] == 0:
			case count == 1:
				i := int(a.Index[k])*p.Cols + c
				p.fixed[i], p.at[i] = true, 0
			case count == 2 && a.Value[k] == -a.Value[k+1]:
				p.tie(int(a.Index[k])*p.Cols+c, int(a.Index[k+1])*p.Cols+c)
			}
		}
	}
}

// readPart takes z itself where it is a prox output of lowered rank on some rows of the weights.
func (p *pattern) readPart(weights []float64, a *kernel.CSR, h prox.Function, z []float64) {
	if !h.Traits().LowRank || lowrank.Rank(z, p.Cols) == min(p.Cols, a.Rows) {
		return
	}
	for row := range a.Rows {
		if _, values := a.Row(row, nil); len(values) != 1 || values[0] == 0 {
			return
		}
	}
	for row := range a.Rows {
		index, values := a.Row(row, nil)
		kernel.Scale(weights[int(index[0])*p.Cols:][:p.Cols], 1/values[0], z[row*p.Cols:][:p.Cols])
	}
}

// readSelectedTies takes the ties among the entries of z = a·weights that are weights themselves.
func (p *pattern) readSelectedTies(a *kernel.CSR, h prox.Function, z []float64) {
	if !h.Traits().Ties {
		return
	}
	p.readTies(z, func(i int) int {
		if index, values := a.Row(i/p.Cols, nil); len(index) == 1 && values[0] == 1 {
			return int(index[0])*p.Cols + i%p.Cols
		}
		return -1
	})
}

// readTies ties the weights whose entries of z are equal. weightOf is negative for an entry that is no weight.
func (p *pattern) readTies(z []float64, weightOf func(entry int) int) {
	first := map[float64]int{}
	for entry, value := range z {
		i := weightOf(entry)
		if other, seen := first[value]; i >= 0 && seen {
			p.tie(other, i)
		} else if i >= 0 && value != 0 {
			first[value] = i
		}
	}
}

func (p *pattern) tie(i, j int) {
	if p.parent == nil {
		p.parent = kernel.RowNumbers(p.Weights)
	}
	p.parent.Join(int32(i), int32(j))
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
	diagonal := p.Diagonal()
	shift, total := make([]float64, len(weights)), make([]float64, len(weights))
	for i, weight := range weights {
		root := int(p.parent.Root(int32(i)))
		shift[root] += diagonal[i] * (weight - weights[root])
		total[root] += diagonal[i]
		if p.fixed[i] {
			p.fixed[root], p.at[root] = true, weight
		}
	}
	// A root is its group's first entry, so it is settled before the others read it.
	for i := range weights {
		switch root := int(p.parent.Root(int32(i))); {
		case root != i:
			weights[i] = weights[root]
		case p.fixed[i]:
			weights[i] = p.at[i]
		default:
			weights[i] += shift[i] / total[i]
		}
	}
}

// alternate projects onto the rank and onto the rest of the pattern in turn, until both hold. Where
// that is slow it extrapolates, which keeps the rest of the pattern.
func (p *pattern) alternate(weights []float64) {
	const plain, most, depth = 5, 100, 4
	var history *subproblem.Anderson
	apart, last := make([]float64, len(weights)), math.Inf(1)
	var move []float64
	for round := range most {
		if round == plain {
			history = history.Resized(len(weights), len(weights), depth)
		}
		if history != nil {
			history.Extrapolate(weights)
			move = append(move[:0], weights...)
		}
		lowrank.Truncate(weights, p.Cols, p.rank)
		copy(apart, weights)
		p.impose(weights)
		kernel.Axpy(-1, weights, apart)
		distance := kernel.Norm(apart)
		if !(distance > 1e-14*kernel.Norm(weights)) {
			return
		}
		if history != nil {
			if kernel.Combine(move, 1, weights, -1, move); distance > 2*last {
				history.Forget()
			}
			history.Record(weights, move)
		}
		last = distance
	}
}
