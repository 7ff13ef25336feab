package lowrank

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

const (
	// spareVectors lets the rank grow from one call to the next, and speeds up the last wanted ones.
	spareVectors = 8
	// A search has at most mostBlocks blocks, and a third of the dimensions. It then costs about a third of
	// all the eigenvectors.
	mostBlocks, dimensionsPerVector = 8, 3
)

// subspace finds a Gram matrix's eigenvalues above t² by block Lanczos, from the last matrix's vectors.
type subspace struct {
	start []float64 // orthonormal rows, or empty
	short int
	// After a search that fails, the next 1, 3, 7 ... are left out.
	skip, backoff int
}

func (s *subspace) forget() { *s = subspace{start: s.start[:0]} }

// keep notes the vectors to start from, if they are few.
func (s *subspace) keep(d *decomposition, t float64) {
	n, count := d.short, min(d.above(t)+spareVectors, d.known)
	if s.start, s.short = s.start[:0], n; 2*count*dimensionsPerVector <= n {
		s.start = append(s.start, d.vectors[(n-count)*n:]...)
	}
}

// find replaces the Gram matrix in d by its leading singular values and vectors, if it can prove that
// thresholding with them is off by no more than allowed. Otherwise it leaves the upper triangle as it is.
//
// Let the rows of X be Ritz vectors with values θ above t², and residuals r. If G - XᵀθX is below t², they
// threshold exactly a matrix whose distance from the given one is the root of Σ ‖r‖²/θ. A prox does not
// lengthen distances, so that bounds the error.
func (s *subspace) find(d *decomposition, t, allowed float64) bool {
	if len(s.start) == 0 || s.short != d.short {
		return false
	}
	if s.skip > 0 {
		s.skip--
		return false
	}
	kernel.Mirror(d.vectors, d.short)
	k := newKrylov(d.vectors, d.short, s.start)
	defer k.store.Release()
	for k.extend() {
		rank, distance := k.ritz(t)
		if rank < 0 || distance <= allowed && !k.restIsBelow(rank, t) {
			break
		}
		if distance <= allowed {
			d.known = min(rank+spareVectors, k.size)
			k.handOver(d, d.known)
			s.backoff = 0
			return true
		}
	}
	s.backoff = 2*s.backoff + 1
	s.skip = s.backoff
	return false
}

// krylov is an orthonormal basis that grows by blocks, with its Ritz pairs. Vectors are rows of length n.
type krylov struct {
	gram                     []float64
	n, block, size, most     int
	basis, images            []float64 // the images are under gram
	values, turn             []float64 // the Ritz values, rising, and their vectors in the basis
	leading, residuals, rest []float64
	store                    *scratch.Vector
}

func newKrylov(gram []float64, n int, start []float64) *krylov {
	k := &krylov{gram: gram, n: n, block: len(start) / n}
	k.most = min(mostBlocks*k.block, n/dimensionsPerVector)
	k.store = scratch.Get(2*k.most*n + k.most*(k.most+1) + 2*len(start) + n*n)
	room := k.store.Data
	take := func(count int) (part []float64) {
		part, room = room[:count:count], room[count:]
		return part
	}
	k.basis, k.images, k.values, k.turn = take(k.most*n), take(k.most*n), take(k.most), take(k.most*k.most)
	k.leading, k.residuals, k.rest = take(len(start)), take(len(start)), take(n*n)
	copy(k.basis, start)
	return k
}

// extend adds a block, unless there is no room or no new direction.
func (k *krylov) extend() bool {
	n, b := k.n, k.block
	if k.size+b > k.most {
		return false
	}
	next := k.basis[k.size*n:][:b*n]
	if k.size > 0 {
		copy(next, k.images[(k.size-b)*n:])
		for _, shift := range [...]float64{1e-12, 1e-12, 0} { // each round removes the last one's rounding
			kernel.Gemm(false, true, b, k.size, n, 1, next, n, k.basis, n, 0, k.turn, k.size)
			kernel.Gemm(false, false, b, n, k.size, -1, k.turn, k.size, k.basis, n, 1, next, n)
			if !k.orthonormalize(next, shift) {
				return false
			}
		}
	}
	kernel.Gemm(false, false, b, n, n, 1, next, n, k.gram, n, 0, k.images[k.size*n:], n)
	k.size += b
	return true
}

// orthonormalize lengthens dependent rows by at most the inverse root of shift.
func (k *krylov) orthonormalize(rows []float64, shift float64) bool {
	products := k.turn[:k.block*k.block]
	clear(products)
	kernel.GramColumns(products, k.block, k.block, 1, rows, k.n)
	shift *= kernel.MaxAbs(products)
	for i := range k.block {
		products[i*(k.block+1)] += shift
	}
	if !kernel.Cholesky(products, k.block, nil) {
		return false
	}
	kernel.Forward(products, k.block, k.block, rows, k.n)
	return true
}

// ritz finds a block of leading Ritz pairs. It counts those above t², or gives -1 if all are.
func (k *krylov) ritz(t float64) (rank int, distance float64) {
	n, b, m := k.n, k.block, k.size
	kernel.Gemm(false, true, m, m, n, 1, k.images, n, k.basis, n, 0, k.turn, m)
	if !kernel.SymEig(k.values, k.turn, m) || k.values[m-b] > t*t {
		return -1, 0
	}
	kernel.Gemm(false, false, b, n, m, 1, k.turn[(m-b)*m:], m, k.basis, n, 0, k.leading, n)
	kernel.Gemm(false, false, b, n, m, 1, k.turn[(m-b)*m:], m, k.images, n, 0, k.residuals, n)
	for ; k.values[m-1-rank] > t*t; rank++ {
		value, residual := k.values[m-1-rank], k.residuals[(b-1-rank)*n:][:n]
		kernel.Axpy(-value, k.leading[(b-1-rank)*n:][:n], residual)
		distance += kernel.Dot(residual, residual) / value
	}
	return rank, math.Sqrt(distance)
}

// restIsBelow reports whether t² exceeds every eigenvalue once the leading pairs are taken out.
func (k *krylov) restIsBelow(rank int, t float64) bool {
	n := k.n
	for i := range rank {
		kernel.Scale(k.residuals[i*n:][:n], math.Sqrt(k.values[k.size-1-i]), k.leading[(k.block-1-i)*n:])
	}
	kernel.Scale(k.rest, -1, k.gram)
	kernel.Gram(k.rest, n, k.residuals, rank)
	for i := range n {
		k.rest[i*(n+1)] += t * t
	}
	return kernel.Cholesky(k.rest, n, nil)
}

// handOver writes so many leading pairs to d, and gives it zeros for the other singular values.
func (k *krylov) handOver(d *decomposition, count int) {
	n, m := k.n, k.size
	clear(d.sigma)
	for i, value := range k.values[m-count : m] {
		d.sigma[n-count+i] = math.Sqrt(max(value, 0))
	}
	kernel.Gemm(false, false, count, n, m, 1, k.turn[(m-count)*m:], m, k.basis, n, 0, d.vectors[(n-count)*n:], n)
}
