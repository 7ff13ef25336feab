package cox

import "github.com/admmhost/admmhost/internal/kernel"

// Contrasts is the Hessian in the margins as Tᵀ·diag(Curvature)·T, where T takes one sweep.
//
// Each term's Hessian is the covariance in its risk set, and Welford's update gives all those at once
// as the rows join. T gives, for a block's first place, the block's mean less that of the blocks before
// it; for its other places, the row less the mean of the block's rows before it. Means are weighted by risk.
type Contrasts struct {
	*RiskSets
	Curvature []float64
	// The shares of the joined risk that are new, and that were there before. They add up to 1.
	share, rest []float64
}

// Contrasts factors the Hessian. The result lasts until the next Evaluate.
func (l *Likelihood) Contrasts() *Contrasts {
	c, n := &l.contrasts, l.Len()
	if l.factored {
		return c
	}
	l.factored = true
	*c = Contrasts{l.RiskSets, kernel.Sized(c.Curvature, n), kernel.Sized(c.share, n), kernel.Sized(c.rest, n)}
	join := func(place int, old, added float64) {
		inverse := 1 / (old + added)
		c.share[place], c.rest[place] = added*inverse, old*inverse
	}
	for from := 0; from < n; from = int(l.end[from]) {
		own, ownTerms := l.risk[from], l.hazard[from]/l.total[from]
		for k := from + 1; k < int(l.end[from]); k++ {
			join(k, own, l.risk[k])
			c.Curvature[k] = l.expected[k] * c.rest[k]
			own, ownTerms = own+l.risk[k], ownTerms+l.kept[k]*l.hazard[k]/l.total[k]
		}
		join(from, l.before[from], own)
		c.Curvature[from] = own * (l.earlier[from]*c.rest[from] + ownTerms*l.before[from])
	}
	return c
}

// Apply writes T·v and T·u, for two vectors with an entry a row. Each step waits for the one before,
// so two take no longer than one. They may be the same.
func (c *Contrasts) Apply(ofV, ofU, v, u []float64) {
	order, end, share, rest := c.order, c.end[:len(c.order)], c.share[:len(c.order)], c.rest[:len(c.order)]
	ofV, ofU, u = ofV[:len(order)], ofU[:len(order)], u[:len(v)]
	var meanV, meanU float64
	for k := 0; k < len(order); k++ {
		from, ownV, ownU := k, v[order[k]], u[order[k]]
		for k+1 < int(end[from]) {
			k++
			dv, du := v[order[k]]-ownV, u[order[k]]-ownU
			ofV[k], ofU[k], ownV, ownU = dv, du, ownV+share[k]*dv, ownU+share[k]*du
		}
		ofV[from], ofU[from] = ownV-meanV, ownU-meanU
		meanV, meanU = rest[from]*meanV+share[from]*ownV, rest[from]*meanU+share[from]*ownU
	}
}

// Transpose writes Tᵀ·s, with an entry a row.
func (c *Contrasts) Transpose(dst, s []float64) {
	clear(dst)
	ofMean := 0.0
	for to := c.Len(); to > 0; to = int(c.start[to-1]) {
		from := int(c.start[to-1])
		own := s[from] + c.share[from]*ofMean
		ofMean = c.rest[from]*ofMean - s[from]
		for k := to - 1; k > from; k-- {
			dst[c.order[k]] = s[k] + c.share[k]*own
			own = c.rest[k]*own - s[k]
		}
		dst[c.order[from]] = own
	}
}

// solve writes a move of the margins that changes the slopes by r, whose sum must be 0, and returns
// its product with r. That is not finite if a contrast without curvature would have to move.
func (c *Contrasts) solve(move, r []float64) (product float64) {
	contrast := func(place int, old, added float64) float64 {
		s := c.rest[place]*added - c.share[place]*old
		if s == 0 {
			return 0
		}
		product += s * s / c.Curvature[place]
		return s / c.Curvature[place]
	}
	clear(move)
	var before, mean float64 // of r, and of the move
	for from := 0; from < c.Len(); from = int(c.end[from]) {
		block := c.order[from:c.end[from]]
		own, ownMean := r[block[0]], 0.0
		for k := from + 1; k < int(c.end[from]); k++ {
			i := c.order[k]
			apart := contrast(k, own, r[i])
			move[i], own, ownMean = ownMean+apart, own+r[i], ownMean+c.share[k]*apart
		}
		apart := contrast(from, before, own)
		for _, i := range block {
			move[i] += mean + apart - ownMean
		}
		before, mean = before+own, mean+c.share[from]*apart
	}
	return product
}
