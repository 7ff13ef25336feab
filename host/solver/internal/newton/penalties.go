package newton

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// splits reports whether some penalty needs ADMM.
func (p *planner) splits() bool { return len(p.Split) > 0 && p.Groups == nil }

// splitsSeparable reports whether ADMM takes the separable terms too, as a factored x step cannot.
func (p *planner) splitsSeparable() bool { return p.plan != byCoordinates && !p.Separable.Vanishes() }

// selector returns the penalty that chooses the working set where no separable term does, such as
// SLOPE: the lone one, if its prox sets entries to 0. It is nil if there is none.
func (p *planner) selector() *instance.Penalty {
	if b := p.Lone(); b != nil && b.H1.Traits().Selects {
		return b
	}
	return nil
}

// sparsifies reports whether the separable terms, or a selector, can hold most weights at 0.
func (p *planner) sparsifies() bool {
	return slices.ContainsFunc(p.Separable, subproblem.Kinked) || p.selector() != nil
}

// separablePrevails reports whether the split penalties act on the average weight at most a few times as
// hard as its separable term holds it at 0. Few weights then leave 0, and in short runs.
func (p *planner) separablePrevails() bool {
	const few = 7
	push, hold := 0.0, 0.0
	for _, b := range p.Split {
		if len(b.Terms) != 1 || b.Constrains() || b.Terms[0].L2 > 0 {
			return false
		}
		push += b.Terms[0].L1 * kernel.SumAbs(b.Entries.Value) / float64(b.Entries.Cols)
	}
	for _, term := range p.Separable {
		hold += term.L1 / float64(len(p.Separable))
	}
	return push < few*hold
}

// newSplit sets up ADMM from the iterate. Its terms are the split blocks in their order, and then
// the separable terms if it takes those.
func (p *planner) newSplit(from instance.Iterate) *subproblem.Split {
	var terms []*subproblem.Term
	for _, b := range p.Split {
		terms = append(terms, &subproblem.Term{Rows: b.Dual.Len(), Scalars: b.Terms, Function: b.H1, Cols: p.Cols, Identity: b.Identity})
	}
	if p.splitsSeparable() {
		terms = append(terms, &subproblem.Term{Rows: p.Weights, Scalars: p.Separable})
	}
	s := subproblem.NewSplit(terms)
	for k, b := range p.Split {
		copy(terms[k].Of(s.Offset), b.B)
		copy(terms[k].Of(s.Z), b.X1.Of(from.X1))
		copy(terms[k].Of(s.Dual), b.Dual.Of(from.Dual))
	}
	if p.splitsSeparable() {
		last := terms[len(terms)-1]
		copy(last.Of(s.Z), from.X2)
		for _, b := range p.Merged {
			kernel.Axpy(1, b.Dual.Of(from.Dual), last.Of(s.Dual))
		}
	}
	return s
}

// flatten stacks the operators of newSplit's terms, with a column for each entry of the set.
func (p *planner) flatten(set []int32, withSeparable bool) *kernel.CSR {
	place, flat := kernel.Places(set, p.Size), kernel.NewCSR(len(set), 0)
	for _, b := range p.Split {
		flat.AppendKronecker(b.Entries, p.Cols, place)
	}
	if withSeparable {
		flat.AppendKronecker(linop.Identity(p.Weights).Entries(), 1, place)
	}
	return flat
}
