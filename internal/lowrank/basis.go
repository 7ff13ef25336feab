package lowrank

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// basis is an earlier Gram matrix with its eigenvectors. A later one is nearly diagonal in them, so that its
// multiplier follows from the first order of the rest (Daleckii and Krein).
type basis struct {
	gram    []float64
	values  []float64 // falling, or empty
	vectors []float64 // a row each

	updates int // that have passed since the vectors were found
	// If not even the first update passes, the next 1, 3, 7 ... are left out.
	skip, backoff int

	sigma, work []float64
}

func (b *basis) forget() { b.values, b.skip, b.backoff = b.values[:0], 0, 0 }

func (b *basis) keepGram(gram []float64) { b.gram = append(b.gram[:0], gram...) }

func (b *basis) keepVectors(d *decomposition) {
	n := d.short
	b.values, b.vectors, b.updates = kernel.Sized(b.values, n), kernel.Sized(b.vectors, n*n), 0
	for k, sigma := range d.sigma {
		b.values[n-1-k] = sigma * sigma
		copy(b.vectors[(n-1-k)*n:][:n], d.vectors[k*n:])
	}
}

// served notes whether an update has passed, and returns that.
func (b *basis) served(passed bool) bool {
	if passed {
		b.updates, b.backoff = b.updates+1, 0
	} else if b.updates == 0 {
		b.backoff = 2*b.backoff + 1
		b.skip = b.backoff
	}
	return passed
}

// update sets the multiplier for the Gram matrix in d's vectors, unless it reports that there is no basis to use.
// Only the vectors whose values may reach t² take part on both sides, so that a low rank costs less.
func (w *Thresholder) update(d *decomposition, t float64) bool {
	b, n, gram := &w.basis, d.short, d.vectors
	if len(b.values) != n || !w.probe.settled {
		return false
	}
	if b.skip > 0 {
		b.skip--
		return false
	}
	growth, count := trace(gram, n)/trace(b.gram, n), 1
	for count < n && 2*b.values[count]*max(growth, w.probe.greatest*w.probe.greatest/b.values[0]) > t*t {
		count++
	}
	b.work, w.multiplier = kernel.Sized(b.work, n*n), kernel.Sized(w.multiplier, n*n)
	precision, vectors, work := w.gramPrecision(), kernel.Rows64(b.vectors, n), kernel.Rows64(b.work, n)
	times := func(right kernel.Source) { // the leading vectors, or the work so far, into work
		w.right.Right(w.Team, precision, right, n, n, w.calls)
		kernel.Product(w.Team, b.work, n, 1, &w.left, &w.right, 0)
	}

	// Into the basis. Only the change is rounded.
	w.left.Left(w.Team, precision, vectors, count, n)
	times(func(dst []float32, i, from int) {
		kernel.Combine32(dst, 1, gram[i*n+from:], -growth, b.gram[i*n+from:])
	})
	w.left.Left(w.Team, precision, work, count, n)
	kernel.Transpose(w.multiplier, b.vectors, n, n)
	w.right.Right(w.Team, precision, kernel.Rows64(w.multiplier, n), n, n, w.calls)
	kernel.UpperProduct(w.Team, b.work, n, 1, &w.left, &w.right, 0)

	mean := b.firstOrder(w.Team, count, growth, t)

	// And back, as the sum of a product and its transpose.
	w.left.Left(w.Team, precision, work, count, n)
	times(vectors)
	w.left.LeftTransposed(w.Team, precision, vectors, count, n, w.calls)
	w.right.Right(w.Team, precision, work, count, n, w.calls)
	kernel.Product(w.Team, w.multiplier, n, 1, &w.left, &w.right, 0)
	kernel.Transpose(b.work, w.multiplier, n, n)
	kernel.Axpy(1, b.work, w.multiplier)
	for i := range n {
		w.multiplier[i*(n+1)] += mean
	}
	return true
}

// firstOrder is given, in work, the upper triangle of the change's first rows in the basis. It writes there that of
// the multiplier, with zeros below it. The diagonal is halved, after the mean that it returns is taken off.
func (b *basis) firstOrder(team *kernel.Team, count int, growth, t float64) (mean float64) {
	n := len(b.values)
	b.sigma = kernel.Sized(b.sigma, n)
	for i, value := range b.values {
		if value *= growth; i < count {
			value += b.work[i*(n+1)]
		}
		if b.sigma[i] = math.Sqrt(max(value, 0)); i >= count {
			b.sigma[i] = min(b.sigma[i], t)
		} else if count == n {
			mean += kept(b.sigma[i], t) / float64(n)
		}
	}
	team.Each(count, func(i int) {
		row, first := b.work[i*n:][:n], b.sigma[i]
		clear(row[:i])
		row[i] = (kept(first, t) - mean) / 2
		for j := i + 1; j < n; j++ {
			row[j] *= dividedDifference(first, b.sigma[j], t)
		}
	})
	return mean
}

// dividedDifference is that of kept between two singular values, as a function of their squares.
func dividedDifference(a, b, t float64) float64 {
	if a < b {
		a, b = b, a
	}
	switch {
	case a <= t:
		return 0
	case b > t:
		return t / (a * b * (a + b))
	}
	return (a - t) / (a * (a - b) * (a + b))
}
