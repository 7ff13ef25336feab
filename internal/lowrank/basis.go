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
	columns []float32 // their transpose, once an update has needed it

	updates int // that have passed since the vectors were found
	// If not even the first update passes, the next 1, 3, 7 ... are left out, up to mostSkipped.
	skip, backoff int

	sigma, work []float64
}

const mostSkipped = 63

func (b *basis) forget() { b.values, b.skip, b.backoff = b.values[:0], 0, 0 }

func (b *basis) keepGram(gram []float64) { b.gram = append(b.gram[:0], gram...) }

func (b *basis) keepVectors(d *decomposition) {
	n := d.short
	b.values, b.vectors, b.updates = kernel.Sized(b.values, n), kernel.Sized(b.vectors, n*n), 0
	b.columns = b.columns[:0]
	for k, sigma := range d.sigma {
		b.values[n-1-k] = sigma * sigma
		copy(b.vectors[(n-1-k)*n:][:n], d.vectors[k*n:])
	}
}

// tried notes whether an update has passed, and returns that. One that was left out has not.
func (b *basis) tried(passed bool) bool {
	switch {
	case passed:
		b.updates, b.backoff = b.updates+1, 0
	case b.skip > 0:
		b.skip--
	case b.updates == 0:
		b.backoff = min(2*b.backoff+1, mostSkipped)
		b.skip = b.backoff
	}
	return passed
}

// update sets the multiplier for the Gram matrix in d's vectors, and reports whether it passes.
func (w *Thresholder) update(d *decomposition, t float64, passes func() bool) bool {
	b, n, gram := &w.basis, d.short, d.vectors
	growth := trace(gram, n) / trace(b.gram, n)
	count := b.leading(t * t / max(growth, w.probe.greatest*w.probe.greatest/b.values[0]))
	b.work, w.multiplier = kernel.Sized(b.work, n*n), kernel.Sized(w.multiplier, n*n)
	precision, vectors, work := kernel.Int8-w.gramFiner, kernel.Rows64(b.vectors, n), kernel.Rows64(b.work, n)
	factors := func(left, right kernel.Source) {
		w.left.Left(d.team, precision, left, count, n)
		w.right.Right(d.team, precision, right, n, n, w.calls)
	}

	if len(b.columns) == 0 {
		kernel.Transpose(b.work, b.vectors, n, n)
		b.columns = kernel.Sized(b.columns, n*n)
		kernel.Narrow(b.columns, b.work)
	}

	// Into the basis. Only the change is rounded.
	factors(vectors, func(dst []float32, i, from int) {
		kernel.Combine32(dst, 1, gram[i*n+from:], -growth, b.gram[i*n+from:])
	})
	kernel.Product(d.team, b.work, n, 1, &w.left, &w.right, 0)
	factors(work, kernel.Rows32(b.columns, n))
	kernel.UpperProduct(d.team, b.work, n, 1, &w.left, &w.right, 0)

	// And back. All of the multiplier is rounded, but for the mean of its diagonal.
	const int8Error = 0.025 // of two products, as a share of the result
	mean, deviation := b.firstOrder(d.team, count, growth, t)
	if int8Error*deviation*w.probe.norm > multiplierShare/2*w.Tolerance*w.probe.removed {
		precision = min(precision, kernel.Int16)
	}
	factors(work, vectors)
	kernel.Product(d.team, b.work, n, 1, &w.left, &w.right, 0)
	w.left.LeftTransposed(d.team, precision, vectors, count, n, w.calls)
	w.right.Right(d.team, precision, work, count, n, w.calls)
	if count == n {
		kernel.UpperProduct(d.team, w.multiplier, n, 1, &w.left, &w.right, 0)
		kernel.Mirror(w.multiplier, n)
	} else {
		kernel.Product(d.team, b.work, n, 1, &w.left, &w.right, 0)
		kernel.Transpose(w.multiplier, b.work, n, n)
		kernel.Axpy(1, b.work, w.multiplier)
	}
	for i := range n {
		w.multiplier[i*(n+1)] += mean
	}
	return passes()
}

// leading counts the vectors whose values are near a floor or above it. The multiplier is 0 among the others, so
// that a low rank costs less. Where that saves little, it counts all.
func (b *basis) leading(floor float64) int {
	n, count := len(b.values), 1
	for count < n && 2*b.values[count] > floor {
		count++
	}
	if 2*count > n {
		return n
	}
	return count
}

// firstOrder is given, in work, the upper triangle of the change's first rows in the basis, and writes the multiplier's
// there. With every row, that is the whole matrix less the mean of its diagonal. With fewer, it is the half that gives the
// whole when added to its transpose. The deviation is the diagonal's from the mean.
func (b *basis) firstOrder(team *kernel.Team, count int, growth, t float64) (mean, deviation float64) {
	n, squares := len(b.values), 0.0
	b.sigma = kernel.Sized(b.sigma, n)
	for i, value := range b.values {
		if b.sigma[i] = min(math.Sqrt(growth*value), t); i < count {
			b.sigma[i] = math.Sqrt(max(growth*value+b.work[i*(n+1)], 0))
		}
		share := kept(b.sigma[i], t)
		if squares += share * share / float64(n); count == n {
			mean += share / float64(n)
		}
	}
	team.Each(count, func(i int) {
		row, first := b.work[i*n:][:n], b.sigma[i]
		if row[i] = kept(first, t) - mean; count < n {
			clear(row[:i])
			row[i] /= 2
		}
		for j := i + 1; j < n; j++ {
			row[j] *= dividedDifference(first, b.sigma[j], t)
		}
	})
	if count == n {
		kernel.Mirror(b.work, n)
	}
	return mean, math.Sqrt(max(squares-mean*mean, 0))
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
