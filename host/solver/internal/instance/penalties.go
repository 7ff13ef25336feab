package instance

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Penalties sorts the blocks of a problem without h2 or f1, all of whose A1 are -I.
type Penalties struct {
	in *Instance
	// Separable is the sum of the separable penalties on the weights themselves, the Merged blocks.
	Separable subproblem.Scalars
	// Split are the others, which have multipliers of their own.
	Merged, Split []Penalty
	// Groups describes the one split penalty, where that is of its kind.
	Groups *Groups

	thresholds, room []float64
	unthresholded    []int32
	marks            kernel.Marks
}

// Penalty is a block with its terms, which are nil unless it is separable.
type Penalty struct {
	*Block
	Terms subproblem.Scalars
}

// mostProbed bounds the size of a matrix-free operator whose entries are found by applying it.
const mostProbed = 128 << 20

// SortPenalties is nil for a problem that is not of this form, or has a large matrix-free operator.
func SortPenalties(in *Instance) *Penalties {
	p := SortWithoutEntries(in)
	if p == nil {
		return nil
	}
	for _, b := range p.Split {
		if b.Entries == nil {
			b.Entries = EntriesOf(b.A2)
		}
		if b.Entries == nil {
			return nil
		}
	}
	return p
}

// SortWithoutEntries is SortPenalties for a caller that does not need the operators written out.
func SortWithoutEntries(in *Instance) *Penalties {
	p := &Penalties{in: in, Separable: subproblem.Scalars{prox.Free()}}
	for i := range in.Blocks {
		b := &in.Blocks[i]
		if !b.Penalty || b.F1 != nil {
			return nil
		}
		switch terms := subproblem.ScalarsOf(b.H1, b.Dual.Len(), in.Cols); {
		case terms.Vanishes():
		case terms != nil && b.Identity:
			p.Separable, p.Merged = p.Separable.Plus(terms), append(p.Merged, Penalty{b, terms})
		default:
			p.Split = append(p.Split, Penalty{b, terms})
		}
	}
	p.Groups = groupsOf(p, mostGroupRows)
	return p
}

// Lone returns the only penalty besides ridges, if there is one and it is on the weights themselves.
func (p *Penalties) Lone() *Penalty {
	if len(p.Split) != 1 || !p.Split[0].Identity || !p.Separable.RidgeOnly() {
		return nil
	}
	return &p.Split[0]
}

// EntriesOf returns an operator's matrix, probing a matrix-free one column by column.
// It is nil for one too large for that.
func EntriesOf(op linop.Operator) *kernel.CSR {
	if entries := op.Entries(); entries != nil {
		return entries
	}
	rows, cols := op.Dims()
	if rows*cols > mostProbed {
		return nil
	}
	transposed := kernel.NewCSR(rows, 0)
	unit, column := make([]float64, cols), make([]float64, rows)
	for j := range cols {
		unit[j] = 1
		op.Apply(column, unit, 1)
		unit[j] = 0
		for i, value := range column {
			transposed.Put(i, value)
		}
		transposed.EndRow()
	}
	return transposed.Transpose()
}

// TermOf is entry i's separable term; the intercept has none.
func (p *Penalties) TermOf(i int) prox.Scalar {
	if i >= p.in.Weights {
		return prox.Free()
	}
	return p.Separable.At(i)
}

// Thresholds gives for each weight a residual up to which its separable term holds it at 0, or -1 if
// the term excludes 0. With them a loop over all weights passes by most without a look at their terms.
func (p *Penalties) Thresholds() []float64 {
	if p.thresholds == nil {
		p.thresholds = make([]float64, p.in.Weights)
		for i := range p.thresholds {
			p.thresholds[i] = threshold(&p.Separable[min(i, len(p.Separable)-1)])
		}
	}
	return p.thresholds
}

func threshold(term *prox.Scalar) float64 {
	if term.Lower > 0 || term.Upper < 0 {
		return -1
	}
	return term.L1
}

// Unthresholded lists the weights that no small residual leaves at 0.
func (p *Penalties) Unthresholded() []int32 {
	if p.unthresholded == nil {
		p.unthresholded = []int32{}
		for i := 0; i < p.in.Weights && (len(p.Separable) > 1 || threshold(&p.Separable[0]) <= 0); i++ {
			if p.Thresholds()[i] <= 0 {
				p.unthresholded = append(p.unthresholded, int32(i))
			}
		}
	}
	return p.unthresholded
}

// Near marks the intercepts, and the weights on which the magnitude of v, with any slack, reaches a share of the
// threshold. The next call takes the marks' memory.
func (p *Penalties) Near(v, slack []float64, share float64) kernel.Marks {
	p.marks, v = p.marks.Cleared(p.in.Size), v[:p.in.Weights]
	switch {
	case len(p.Separable) == 1 && slack == nil:
		p.marks.Reaching(v, 0, v, share*threshold(&p.Separable[0]))
	case len(p.Separable) == 1:
		p.marks.Reaching(v, 1, slack, share*threshold(&p.Separable[0]))
	case slack == nil:
		p.marks.Reaching(v, -share, p.Thresholds(), 0)
	default:
		p.room = kernel.Sized(p.room, len(v))
		kernel.Combine(p.room, share, p.Thresholds(), -1, slack)
		p.marks.Reaching(v, -1, p.room, 0)
	}
	for i := len(v); i < p.in.Size; i++ {
		p.marks.Set(i)
	}
	return p.marks
}

// SeparableConjugate is Separable.Conjugate, and skips the terms that add nothing. t is at most 1.
func (p *Penalties) SeparableConjugate(t float64, u []float64) (total float64) {
	if s := p.Separable; len(s) == 1 && !s.Bounded() {
		return s.Conjugate(t, u)
	}
	for i := range p.Near(u, nil, 1).All() {
		if i < len(u) {
			total += p.Separable.At(i).Conjugate(t * u[i])
		}
	}
	return total
}

// MixesWeights reports whether some split operator does.
func (p *Penalties) MixesWeights() bool {
	return slices.ContainsFunc(p.Split, func(b Penalty) bool { return b.Entries.Stored() > b.Entries.Rows })
}

// WriteResidual writes minus the gradient of the loss and of the split penalties.
func (p *Penalties) WriteResidual(dst, gradient, dual []float64) {
	copy(dst, gradient)
	for _, b := range p.Split {
		if b.Identity {
			kernel.Axpy(1, b.Dual.Of(dual), dst)
		} else {
			b.Entries.Accumulate(dst[:p.in.Weights], b.Dual.Of(dual), p.in.Cols, kernel.RowNumbers(b.Entries.Rows))
		}
	}
	kernel.Scale(dst, -1, dst)
}

// ShareResidual divides that, as a subgradient of the separable terms, among the merged blocks.
func (p *Penalties) ShareResidual(it Iterate, residual []float64) {
	if len(p.Merged) == 1 {
		copy(p.Merged[0].Dual.Of(it.Dual), residual)
		return
	}
	for i := 0; i < p.in.Weights && len(p.Merged) > 1; i++ {
		rest := residual[i]
		for round := range 2 { // first what each block must take, then what it can
			for _, b := range p.Merged {
				least, most := b.Terms.At(i).Slopes(it.X2[i])
				dual := &it.Dual[b.Dual.From+i]
				wanted := 0.0
				if round == 1 {
					rest += *dual
					wanted = rest
				}
				*dual = min(max(wanted, least), most)
				rest -= *dual
			}
		}
	}
}
