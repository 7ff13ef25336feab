package newton

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
)

// scan looks at every entry, given the residual on it from the loss and the split penalties.
func (it *iteration) scan() scan {
	switch b := it.selector(); {
	case it.scanned != nil:
	case it.Groups != nil:
		it.scanned = new(it.scanGroups())
	case b != nil:
		it.scanned = new(it.scanSelected(b))
	default:
		it.scanned = new(it.scanEntries())
	}
	return *it.scanned
}

func (it *iteration) scanEntries() scan {
	s := scan{candidates: slices.Grow(it.candidates[:0], min(it.Size, 1<<16))}
	// Where an operator ties weights, one at 0 may be what holds its neighbours there, and stays.
	x, keep, share := it.current.Point.X2, it.MixesWeights(), 1-nearness
	if keep {
		share = 0
	}
	marks := it.Near(it.residual, nil, share)
	marks.Nonzero(x)
	for i := range marks.All() {
		residual := it.residual[i]
		member := it.set.has(i)
		term := it.TermOf(i)
		over := subproblem.Excess(term, x[i], residual)
		if member && over > s.inside {
			s.inside = over
		} else if !member && over > s.outside {
			s.outside = over
		}
		switch {
		case x[i] != 0 || !subproblem.Kinked(term) || keep && member:
			s.moving = append(s.moving, int32(i))
		case term.Lower == term.Upper: // it is left out
		case term.L1 == 0:
			s.add(i, over)
		case over > (share-1)*term.L1 && term.L1 > 0:
			s.add(i, over/term.L1)
		}
	}
	it.candidates = s.candidates
	return s
}

// scanSelected is scan under a selector. An entry at 0 wants to move if a short proximal gradient
// step moves it, and is near to that if a somewhat larger gradient would.
func (it *iteration) scanSelected(b *instance.Penalty) scan {
	x, gradient := it.current.Point.X2[:it.Weights], it.gradient[:it.Weights]
	step := 1e-6 * cmp.Or(kernel.MaxAbs(x), 1) / cmp.Or(kernel.MaxAbs(gradient), 1)
	stepped := func(harder float64) []float64 {
		v := make([]float64, len(x))
		for i, slope := range gradient {
			if v[i] = x[i] - step*(slope+it.Separable.At(i).L2*x[i]); x[i] == 0 {
				v[i] *= harder
			}
		}
		b.H1.Prox(v, v, it.Cols, step)
		return v
	}
	s := scan{candidates: it.candidates[:0]}
	moved, nearly := stepped(1), stepped(1/(1-nearness/2))
	for i, at := range it.current.Point.X2 {
		switch {
		case i >= it.Weights || at != 0:
			s.moving = append(s.moving, int32(i))
		case moved[i] != 0:
			if !it.set.has(i) { // a member may be waiting for this one
				s.outside = math.Inf(1)
			}
			s.add(i, math.Abs(moved[i]))
		case nearly[i] != 0:
			s.add(i, -1/math.Abs(nearly[i]))
		}
	}
	it.candidates = s.candidates
	return s
}

// chooseSet also reports whether other entries will soon want to move.
func (it *iteration) chooseSet(s *scan) (entries []int32, growing bool) {
	if it.wideDense() {
		// Where the next look at all columns is cheap, fewer are worth copying on a guess.
		return s.choose(int(float64(it.room())*min(2*it.gradientShare(), 1)), 2*len(s.moving))
	}
	if !it.manyShortColumns() {
		if entries, growing = s.choose(it.room(), 3*len(s.moving)/4); 10*len(entries) > 9*it.Size && it.Split == nil {
			return kernel.RowNumbers(it.Size), false // the last few cost less than a new set for their sake
		}
		return entries, growing
	}
	// A set by columns costs its entries, and the longest columns have the largest gradients at first.
	const firstShare = 0.15
	growth := len(s.moving)
	if 5*len(s.moving) > 4*len(it.set.entries) { // nearly all of the last set was needed
		growth *= 2
	}
	for room := 2 * it.room(); ; room = 3 * room / 4 {
		entries, growing = s.choose(room, growth)
		if room <= leastGrowth+len(s.moving)+growth || it.Linear.Columns.Work(entries) < firstShare*float64(it.Linear.Stored) {
			return entries, growing || it.earlier == 0 && s.violating > leastGrowth+len(s.moving)/32
		}
	}
}

// balanceUnselected gives the selector the multipliers that ADMM has not looked for.
func (it *iteration) balanceUnselected(b *instance.Penalty) {
	dual := b.Dual.Of(it.current.Point.Dual)
	for i := range min(len(it.set.place), it.Weights) {
		if !it.set.has(i) {
			dual[i] = -it.gradient[i]
		}
	}
}
