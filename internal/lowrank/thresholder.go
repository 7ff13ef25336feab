package lowrank

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

const (
	// leastShort is the shorter side from which rough results pay.
	leastShort = 96
	// sharedWork is the number of multiplications in a product from which threads do.
	sharedWork = 1 << 24
	// singleError is that of a product in single precision, as a share of its norm.
	singleError = 1e-7
	// The tolerance is shared among the errors of the multiplier, of the Gram matrix and of the last product. They
	// are independent, so that their squares add up.
	multiplierShare, gramShare, productShare = 0.7, 0.5, 0.5
)

// Thresholder is Threshold for a run of matrices that change little from one to the next. It is not safe
// for concurrent use.
//
// A tall V becomes V·f(VᵀV), with f(λ) = max(0, 1 - t/√λ). The square f(VᵀV) is called the multiplier here. A rough call
// takes the cheapest that passes a probe: 0, the last one, an update in the last eigenvectors, or one from new vectors.
type Thresholder struct {
	Team *kernel.Team
	// Tolerance is the error allowed, as a share of what thresholding takes away, in the Frobenius norm. It
	// is judged by estimates. At 0 the result is exact.
	Tolerance float64
	// KeepRank asks for a rough result whose dropped singular values are 0 to the last digits.
	KeepRank bool

	// Each product is in the coarsest precision that has not failed since Forget. These count the steps from Int8.
	gramFiner, productFiner kernel.Precision
	exactOnly               bool

	probe       probe
	basis       basis
	multiplier  []float64 // or empty
	left, right kernel.Factor
	calls       uint64
}

// Forget makes the next results independent of the calls so far.
func (w *Thresholder) Forget() {
	w.gramFiner, w.productFiner, w.exactOnly, w.calls, w.multiplier = 0, 0, false, 0, w.multiplier[:0]
	w.basis.forget()
}

// Threshold lowers each singular value of v by t, stopping at 0. dst may be v.
func (w *Thresholder) Threshold(dst, v []float64, cols int, t float64) {
	if t == 0 {
		copy(dst, v)
		return
	}
	d := gathered(w.Team, v, cols)
	defer d.release()
	if d.short >= leastShort && w.Tolerance > 0 && d.unit == 1 && !w.exactOnly {
		if w.exactOnly = !w.roughly(d, dst, t); !w.exactOnly {
			return
		}
	}
	d.resolve(t)
	d.lower(dst, t)
}

// roughly reports false, having written nothing, if the matrix needs double precision.
func (w *Thresholder) roughly(d *decomposition, dst []float64, t float64) bool {
	n, p := d.short, &w.probe
	w.calls, p.team = w.calls+1, d.team
	if !w.roughGram(d, t) {
		return false
	}
	anyRank := !w.KeepRank || p.least > t && exceeds(d.vectors, n, t*t)
	cheap := anyRank && p.settled && w.sumsAllow(p.least, p.greatest, t)
	passes := func() bool { return p.distance(d.vectors, w.multiplier) <= multiplierShare*w.Tolerance*p.removed }
	switch {
	case cheap && p.greatest < t:
		clear(dst)
		return true
	case cheap && len(w.multiplier) == n*n && passes():
	case len(w.basis.values) == n && w.basis.tried(cheap && w.basis.skip == 0 && w.update(d, t, passes)):
	default:
		w.basis.keepGram(d.vectors)
		if !eigen(d.team, d.sigma, d.vectors) || !w.sumsAllow(d.sigma[0], d.sigma[n-1], t) {
			return false
		}
		if w.basis.keepVectors(d); !anyRank {
			d.lower(dst, t)
			return true
		}
		w.fromVectors(d, t)
	}
	w.multiply(d, dst, productShare*w.Tolerance*p.removed)
	return true
}

// roughGram writes the whole Gram matrix in d's vectors, and probes it. It reports whether that is in range.
func (w *Thresholder) roughGram(d *decomposition, t float64) bool {
	n, p := d.short, &w.probe
	steps := min(n/dimensionsPerStep, mostSteps)
	if w.basis.skip > 0 { // only the estimates are wanted
		steps = firstLook
	}
	for ; ; w.gramFiner++ {
		kernel.GramFactors(d.team, kernel.Int8-w.gramFiner, &w.left, &w.right, kernel.Rows64(d.tall, n), d.long, n, w.calls)
		kernel.UpperProduct(d.team, d.vectors, n, 1, &w.left, &w.right, 0)
		if kernel.Mirror(d.vectors, n); !p.take(d.vectors, n, steps, t, w.Tolerance, w.calls) {
			return false
		}
		// Integers give the Gram matrix of a nearby one. Only the change within its range counts, and thresholding damps that.
		if !(w.right.Rounding()*math.Sqrt(float64(n)/float64(d.long))*p.damping > gramShare*w.Tolerance*p.removed) {
			return true
		}
	}
}

// sumsAllow reports whether sums in single precision are good enough. Their error counts most at the singular values nearest t.
func (w *Thresholder) sumsAllow(least, greatest, t float64) bool {
	least = max(least, t)
	return singleError*max(greatest*greatest*t/(2*least*least), w.probe.norm) <= gramShare*w.Tolerance*w.probe.removed
}

// fromVectors sets the multiplier from d's singular values and vectors.
func (w *Thresholder) fromVectors(d *decomposition, t float64) {
	n, rank := d.short, max(d.above(t), 1)
	w.multiplier = kernel.Sized(w.multiplier, n*n)
	weighted := func(dst []float32, k, from int) {
		k += n - rank
		kernel.Scale32(dst, math.Sqrt(kept(d.sigma[k], t)), d.vectors[k*n+from:])
	}
	kernel.GramFactors(d.team, kernel.Single, &w.left, &w.right, weighted, rank, n, 0)
	kernel.UpperProduct(d.team, w.multiplier, n, 1, &w.left, &w.right, 0)
	kernel.Mirror(w.multiplier, n)
}

// kept is the share of a singular value that thresholding leaves.
func kept(sigma, t float64) float64 { return max(1-t/sigma, 0) }

// multiply writes tall times the multiplier. The mean of that's diagonal is applied exactly, and only the rest is rounded.
func (w *Thresholder) multiply(d *decomposition, dst []float64, allowed float64) {
	n := d.short
	mean := trace(w.multiplier, n) / float64(n)
	rest := func(dst []float32, i, from int) {
		if kernel.Narrow(dst, w.multiplier[i*n+from:]); from <= i && i < from+len(dst) {
			dst[i-from] = float32(w.multiplier[i*(n+1)] - mean)
		}
	}
	restNorm := math.Sqrt(max(kernel.Dot(w.multiplier, w.multiplier)-float64(n)*mean*mean, 0))
	for ; ; w.productFiner++ {
		precision := kernel.Int8 - w.productFiner
		w.left.Left(d.team, precision, kernel.Rows64(d.tall, n), d.long, n)
		w.right.Right(d.team, precision, rest, n, n, w.calls)
		if !(math.Hypot(w.left.Rounding()*restNorm, w.probe.norm*w.right.Rounding()) > allowed*math.Sqrt(float64(n))) {
			break
		}
	}
	if &d.tall[0] == &dst[0] {
		kernel.Product(d.team, dst, n, 1, &w.left, &w.right, mean)
		return
	}
	result := scratch.Copy(d.tall)
	defer result.Release()
	kernel.Product(d.team, result.Data, n, 1, &w.left, &w.right, mean)
	clear(dst)
	d.exchange(dst, result.Data, 0, false)
}

func trace(a []float64, n int) (total float64) {
	for i := range n {
		total += a[i*(n+1)]
	}
	return total
}

// Penalty is one whose prox thresholds singular values, and can leave that to a caller's Thresholder.
type Penalty interface {
	ProxWith(w *Thresholder, dst, v []float64, cols int, step float64)
}
