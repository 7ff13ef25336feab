package lowrank

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// Tolerance is the error that a rough Thresholder allows itself, as a share of its argument's Frobenius norm.
const Tolerance = 1e-6

const (
	// leastShort is the shorter side from which threads and rough results pay.
	leastShort = 96
	// singleError is that of a Gram matrix in single precision, as a share of its norm.
	singleError = 1e-7
)

// Thresholder is Threshold for a run of matrices that change little from one to the next. It is not safe
// for concurrent use.
type Thresholder struct {
	Team *kernel.Team
	// Rough allows an error of Tolerance. The products are then in single precision where that is enough,
	// and a low rank is sought from the last call's singular vectors.
	Rough bool

	subspace    subspace
	needsDouble bool
	tall        kernel.Dense32
	square      kernel.Packed
}

// Forget makes the next results independent of the calls so far.
func (w *Thresholder) Forget() { w.subspace.forget(); w.needsDouble = false }

// Threshold lowers each singular value of v by t, stopping at 0. dst may be v.
func (w *Thresholder) Threshold(dst, v []float64, cols int, t float64) {
	if t == 0 {
		copy(dst, v)
		return
	}
	d := gathered(v, cols)
	defer d.release()
	if d.short >= leastShort {
		d.team = w.Team
	}
	if d.short < leastShort || !w.Rough || d.unit != 1 || !w.resolveRoughly(d, t) {
		d.resolve(t)
	}
	d.lower(dst, t)
}

// resolveRoughly finds the singular values above t and their vectors, or reports false. Half the
// tolerance is for rounding, and half for the subspace.
func (w *Thresholder) resolveRoughly(d *decomposition, t float64) bool {
	n := d.short
	if w.needsDouble {
		d.gram()
	} else {
		w.gramInSingle(d)
	}
	squares := 0.0
	for i := range n {
		squares += d.vectors[i*(n+1)]
	}
	allowed := Tolerance / 2 * math.Sqrt(squares)
	ok := 1e-20 < squares && squares < 1e30 // well within the range of single precision
	if ok && !w.subspace.find(d, t, allowed) {
		ok = eigen(d.sigma, d.vectors)
	}
	// An error in the Gram matrix counts most at the singular values nearest t.
	greatest, least := d.sigma[n-1], max(d.sigma[0], t)
	effect := greatest * greatest * t / (2 * least * least)
	if ok && (singleError*effect <= allowed || w.needsDouble && t >= trustedToThreshold*greatest) {
		w.subspace.keep(d, t)
		return true
	}
	d.single, w.needsDouble = nil, true
	return false
}

func (w *Thresholder) gramInSingle(d *decomposition) {
	n := d.short
	w.tall = kernel.Dense32{Rows: d.long, Cols: n, Data: kernel.Sized(w.tall.Data, d.long*n)}
	d.single, d.packed = &w.tall, &w.square
	d.sumOverRows(func(sum []float64, from, to int) {
		part := w.tall.Data[from*n : to*n]
		kernel.Narrow(part, d.tall[from*n:])
		kernel.Gram32(sum, n, part, to-from)
	})
}

// sumOverRows sets vectors to the sum of what each thread adds for its rows.
func (d *decomposition) sumOverRows(add func(sum []float64, from, to int)) {
	threads, size := d.team.Size(), len(d.vectors)
	others := scratch.Get((threads - 1) * size)
	defer others.Release()
	d.team.Run(func(id int) {
		sum := d.vectors
		if id > 0 {
			sum = others.Data[(id-1)*size:][:size]
		}
		clear(sum)
		add(sum, d.long*id/threads, d.long*(id+1)/threads)
	})
	for id := 1; id < threads; id++ {
		kernel.Axpy(1, others.Data[(id-1)*size:][:size], d.vectors)
	}
}
