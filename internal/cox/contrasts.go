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
	end, risk, hazard, inverse, before := l.end[:n], l.risk[:n], l.hazard[:n], l.inverse[:n], l.before[:n]
	curvature, share, rest := c.Curvature[:n], c.share[:n], c.rest[:n]
	for k := 0; k < n; k++ {
		from, own, ownTerms := k, risk[k], hazard[k]*inverse[k]
		for k+1 < int(end[from]) {
			k++
			joined := 1 / (own + risk[k])
			share[k], rest[k], curvature[k] = risk[k]*joined, own*joined, l.expected[k]*own*joined
			own, ownTerms = own+risk[k], ownTerms+l.kept[k]*hazard[k]*inverse[k]
		}
		share[from], rest[from] = own*inverse[from], before[from]*inverse[from]
		curvature[from] = own * (l.earlier[from]*rest[from] + ownTerms*before[from])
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

// solve takes a change in the slopes, place by place, whose sum is 0. It replaces that by the contrasts of
// the move that makes it, and returns the move's product with it. That is not finite if a contrast without
// curvature would have to move.
func (c *Contrasts) solve(r []float64) (product float64) {
	end, share, rest := c.end[:len(r)], c.share[:len(r)], c.rest[:len(r)]
	before := 0.0
	for k := 0; k < len(r); k++ {
		from, own := k, r[k]
		for k+1 < int(end[from]) {
			k++
			r[k], own = rest[k]*r[k]-share[k]*own, own+r[k]
		}
		r[from], before = rest[from]*own-share[from]*before, before+own
	}
	for k, curvature := range c.Curvature[:len(r)] {
		if s := r[k]; s != 0 {
			r[k] = s / curvature
			product += s * r[k]
		}
	}
	return product
}
