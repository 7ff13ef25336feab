package instance

import (
	"math"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
)

// mostGroupRows keeps the eigenvectors of a group's Hessian cheap beside a sweep.
const mostGroupRows = 256

// Groups is a penalty that adds up the Euclidean lengths of disjoint sets of rows of the weights, as
// the group lasso and L21 do.
type Groups struct {
	*Block
	Norms []cone.Norm
	// Outside lists the entries of x2 that are in no norm, the intercepts among them.
	Outside []int32
}

// groupsOf returns the problem's one penalty, besides any ridge, if it is of that kind, and else nil.
func groupsOf(p *Penalties) *Groups {
	b := p.Lone()
	if b == nil {
		return nil
	}
	grouped, ok := b.H1.(cone.Grouped)
	if !ok {
		return nil
	}
	g, inside := &Groups{Block: b.Block, Norms: grouped.Norms(p.in.Weights, p.in.Cols)}, make([]bool, p.in.Size)
	if len(g.Norms) == 0 {
		return nil
	}
	for _, norm := range g.Norms {
		if len(norm.Entries) > mostGroupRows*p.in.Cols {
			return nil
		}
		for _, i := range norm.Entries {
			inside[i] = true
		}
	}
	for i, inside := range inside {
		if !inside {
			g.Outside = append(g.Outside, int32(i))
		}
	}
	return g
}

// LengthOn is the Euclidean length of some entries of v, which rise.
func LengthOn(v []float64, entries []int32) float64 {
	if first, last := int(entries[0]), int(entries[len(entries)-1]); last-first+1 == len(entries) {
		return kernel.Norm(v[first : last+1])
	}
	total := 0.0
	for _, i := range entries {
		total += v[i] * v[i]
	}
	return math.Sqrt(total)
}

// Balance sets the penalty's multipliers to the nearest that it allows to minus the gradient.
func (g *Groups) Balance(it Iterate, gradient []float64) {
	dual := g.Dual.Of(it.Dual)
	kernel.Scale(dual, -1, gradient)
	for _, norm := range g.Norms {
		if length := LengthOn(dual, norm.Entries); length > norm.Weight {
			for _, i := range norm.Entries {
				dual[i] *= norm.Weight / length
			}
		}
	}
	for _, i := range g.Outside {
		if int(i) < len(dual) {
			dual[i] = 0
		}
	}
}
