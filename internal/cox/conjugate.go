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
	if t == 0 {
		return -l.Least
	}
	r := scratch.Get(l.Len())
	defer r.Release()
	product := kernel.Dot(slopes, z)
	if change != nil {
		product += kernel.Dot(change, z)
	}
	at := func(t float64) float64 {
		if t == 1 && change == nil {
			return product - l.value
		}
		kernel.Combine(r.Data, t-1, l.expected, 1-t, l.event)
		for k := 0; k < l.Len() && change != nil; k++ {
			r.Data[k] += t * change[l.order[k]]
		}
		square := l.Contrasts().solve(r.Data)
		fall := l.fall(r.Data)
		if !(fall <= 1 && kernel.Finite(square)) {
			return math.Inf(1)
		}
		// For x ≥ -fall, (1 + x)·log(1 + x) - x is at most (1 + fall)·x²/2.
		return t*product - l.value + (1+fall)*square/2
	}
	if t == 1 {
		return at(1)
	}
	// An event with almost no risk would have to move very far, and convexity then gives a better bound.
	return min(at(t), t*at(1)-(1-t)*l.Least)
}

// Fall is the most by which a row's move lies below the mean move in a risk set that holds it. If it
// is below 1 for a Newton step, the loss has a minimiser along the columns that made the step.
func (l *Likelihood) Fall(move []float64) float64 {
	contrasts := make([]float64, l.Len())
	l.Contrasts().Apply(contrasts, contrasts, move, move)
	return l.fall(contrasts)
}

// fall is Fall, given the move's contrasts.
func (l *Likelihood) fall(contrasts []float64) (most float64) {
	end, share := l.end[:len(contrasts)], l.Contrasts().share[:len(contrasts)]
	depth := 0.0 // of the lowest row so far, below the mean
	for k := 0; k < len(contrasts); k++ {
		from, ownDepth := k, 0.0
		for k+1 < int(end[from]) {
			k++
			ownDepth = greater(ownDepth, -contrasts[k]) + share[k]*contrasts[k]
		}
		apart := contrasts[from]
		if from == 0 {
			apart = 0
		}
		depth = greater(depth, ownDepth-apart)
		if l.event[from] > 0 { // the block's share of a term's risk set is greatest in the first, and least in the last
			most = greater(most, depth+greater(share[from]*apart, (1-l.before[from]*l.inverse[k])*apart))
		}
		depth += share[from] * apart
	}
	return most
}

// greater is max without its care for NaN, which would double a sweep's time.
func greater(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}
