package instance

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// mostGroupRows keeps the eigenvectors of a group's Hessian cheap beside a sweep.
const mostGroupRows = 256

// Groups is a penalty that adds up the Euclidean lengths of disjoint sets of rows of the weights, as
// the group lasso and L21 do.
type Groups struct {
	*Block
	Norms []cone.Norm
	// Outside lists the entries of x2 that are in no norm, the intercepts among them, but for those
	// that bounds pin at 0.
	Outside []int32
	pinned  []int32

	separable subproblem.Scalars
}

// AllowLargeGroups sets Groups whatever their sizes, for a method that needs no eigenvectors.
func (p *Penalties) AllowLargeGroups() { p.Groups = groupsOf(p, p.in.Weights) }

// groupsOf returns the problem's one penalty, besides separable ones that allow 0, if it is of that kind,
// and else nil.
func groupsOf(p *Penalties, mostRows int) *Groups {
	if len(p.Split) != 1 || !p.Split[0].Identity || slices.ContainsFunc(p.Separable, func(s prox.Scalar) bool { return s.Lower > 0 || s.Upper < 0 }) {
		return nil
	}
	b := p.Split[0]
	grouped, ok := b.H1.(cone.Grouped)
	if !ok {
		return nil
	}
	g, inside := &Groups{Block: b.Block, separable: p.Separable, Norms: grouped.Norms(p.in.Weights, p.in.Cols)}, make([]bool, p.in.Size)
	if len(g.Norms) == 0 {
		return nil
	}
	for _, norm := range g.Norms {
		if len(norm.Entries) > mostRows*p.in.Cols {
			return nil
		}
		for _, i := range norm.Entries {
			inside[i] = true
		}
	}
	for i, inside := range inside {
		if term := p.TermOf(i); !inside && term.Lower == term.Upper {
			g.pinned = append(g.pinned, int32(i))
		} else if !inside {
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

// Balance sets the penalty's multipliers to the part of minus the gradient that the separable terms
// do not take.
func (g *Groups) Balance(it Iterate, gradient []float64) {
	dual, plain := g.Dual.Of(it.Dual), g.separable.Vanishes()
	kernel.Scale(dual, -1, gradient)
	for _, norm := range g.Norms {
		scale := 1.0
		if !plain {
			scale = g.leaveToSeparable(dual, it.X2, gradient, norm)
		} else if length := LengthOn(dual, norm.Entries); length > norm.Weight {
			scale = norm.Weight / length
		}
		for k := 0; k < len(norm.Entries) && scale != 1; k++ {
			dual[norm.Entries[k]] *= scale
		}
	}
	for _, i := range g.pinned {
		dual[i] = 0
	}
	for _, i := range g.Outside {
		if int(i) < len(dual) {
			dual[i] = 0
		}
	}
}

// leaveToSeparable writes a group's multiplier, and returns what to scale it by. A ridge takes any
// remainder at a cost of second order. Without one, the norm and the l1 terms overstep their domains
// by the same share, so that the least scaling of the dual point mends both.
func (g *Groups) leaveToSeparable(dual, x, gradient []float64, norm cone.Norm) (scale float64) {
	ridged, size := true, LengthOn(x, norm.Entries)
	threshold := func(share float64) (length, fall float64) {
		for _, i := range norm.Entries {
			term := g.separable.At(int(i))
			dual[i] = subproblem.Overflow(term, subproblem.Relieved(term, x[i], -gradient[i], norm.Weight/size), share*term.L1)
			length, fall, ridged = length+dual[i]*dual[i], fall+term.L1*math.Abs(dual[i]), ridged && term.L2 > 0
		}
		return math.Sqrt(length), fall
	}
	length, fall := threshold(1)
	switch {
	case ridged && length > 0 && (size > 0 || length > norm.Weight):
		return norm.Weight / length
	case length > norm.Weight && fall > 0:
		threshold(1 + (length-norm.Weight)/(norm.Weight+fall/length))
	}
	return 1
}
