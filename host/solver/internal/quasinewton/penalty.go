package quasinewton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/prox"
)

// penalty is a block on the weights themselves, with its part of ADMM's state.
type penalty struct {
	prox.Dual
	block *instance.Block
	cols  int
	z, u  []float64 // the last prox output, and a subgradient there
	rho   float64

	thresholder lowrank.Thresholder
}

// penaltiesOf returns the one or two that are not 0, a separable one first and one that lowers the rank last. It is nil for
// other problems, and for those in which no penalty holds every weight, since those have no bound here.
func penaltiesOf(in *instance.Instance) (list []*penalty) {
	sorted := instance.SortWithoutEntries(in)
	if sorted == nil || in.Constrained() || !in.MadeOfAtoms() || len(sorted.Merged)+len(sorted.Split) > 2 {
		return nil
	}
	holds, probe := false, make([]float64, in.Weights)
	for i := range probe { // with no zeros or ties
		probe[i] = math.Sin(float64(i + 1))
	}
	for _, b := range slices.Concat(sorted.Merged, sorted.Split) {
		h, known := b.H1.(prox.Dual)
		if !known || !b.Identity {
			return nil
		}
		if h.Value(probe, in.Cols) != 0 {
			list, holds = append(list, &penalty{Dual: h, block: b.Block, cols: in.Cols}), holds || h.Shrink(probe, in.Cols) > 0
		}
	}
	if !holds {
		return nil
	}
	if list[0].Traits().LowRank {
		slices.Reverse(list)
	}
	return list
}

// prox sets z to the prox at v, and u to the subgradient that this gives.
func (p *penalty) prox(z, u, v []float64, rho float64) {
	if nuclear, ok := p.Dual.(lowrank.Penalty); ok {
		nuclear.ProxWith(&p.thresholder, z, v, p.cols, 1/rho)
	} else {
		p.Prox(z, v, p.cols, 1/rho)
	}
	kernel.Combine(u, rho, v, -rho, z)
}

// stiffness is the size of the subgradient over that of the weights, which is about the penalty's curvature on a large
// scale. It is kept within reach of the loss's typical curvature, and is that while either is 0.
func (p *penalty) stiffness(typical float64) float64 {
	ratio := kernel.Norm(p.u) / kernel.Norm(p.z)
	if ratio == 0 || !kernel.Finite(ratio) {
		return typical
	}
	return min(max(ratio, leastStiffness*typical), mostStiffness*typical)
}
