package cox

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// Conjugate bounds from above the loss's conjugate at t·(slopes + change), for t from 0 to 1. The
// margins z and the slopes are those of the last Evaluate. change may be nil, and must sum to 0.
//
// Each term is a log-sum-exp, with probabilities p over its risk set. If the Hessian takes a move d
// to the difference from the slopes, the probabilities p·(1 + d - p·d) give that argument exactly, so
// long as none is negative. Their entropies then bound the conjugate, to second order in d.
func (l *Likelihood) Conjugate(t float64, z, slopes, change []float64) float64 {
	lent := scratch.Get(2 * len(z))
	defer lent.Release()
	r, move := lent.Data[:len(z)], lent.Data[len(z):]
	at := func(t float64) float64 {
		var product, fall float64
		if kernel.Scale(r, t-1, slopes); change != nil {
			kernel.Axpy(t, change, r)
		}
		if t < 1 || change != nil {
			product = l.Contrasts().solve(move, r)
			fall = l.Fall(move)
		}
		if !(fall <= 1 && kernel.Finite(product)) {
			return math.Inf(1)
		}
		// For x ≥ -fall, (1 + x)·log(1 + x) - x is at most (1 + fall)·x²/2.
		bound := (1+fall)*product/2 - l.value
		for _, i := range l.order {
			bound += (slopes[i] + r[i]) * (z[i] - l.shift[l.Len()-1])
		}
		return bound
	}
	switch {
	case t == 0:
		return -l.Least
	case t == 1:
		return at(1)
	}
	// An event with almost no risk would have to move very far, and convexity then gives a better bound.
	return min(at(t), t*at(1)-(1-t)*l.Least)
}

// Fall is the most by which a row's move lies below the mean move in a risk set that holds it. If it
// is below 1 for a Newton step, the loss has a minimiser along the columns that made the step.
func (l *Likelihood) Fall(move []float64) (fall float64) {
	c := l.Contrasts()
	low, mean := math.Inf(1), 0.0
	for from := 0; from < l.Len(); from = int(l.end[from]) {
		last, own := int(l.end[from])-1, move[l.order[from]]
		low = min(low, own)
		for k := from + 1; k <= last; k++ {
			entry := move[l.order[k]]
			low, own = min(low, entry), c.rest[k]*own+c.share[k]*entry
		}
		old := l.before[from] / l.total[last] // the share of the others, where least of the block is kept
		ofLast := old*mean + (1-old)*own
		if mean = c.rest[from]*mean + c.share[from]*own; l.event[from] > 0 {
			fall = max(fall, max(mean, ofLast)-low)
		}
	}
	return fall
}
