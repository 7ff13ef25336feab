package lowrank

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/internal/kernel"
)

// probe applies the true multiplier to one vector of random signs, by Lanczos steps on the Gram matrix. For any
// matrix, the squared length of its product with that vector has the squared Frobenius norm as its mean.
type probe struct {
	team         *kernel.Team
	symmetric    kernel.Symmetric
	signs, image []float64
	// settled says that more steps would change the image by far less than the tolerance.
	settled bool
	// These estimate the Frobenius norms of the matrix and of what thresholding removes, the extreme singular
	// values, and how much of a random error in the matrix reaches the result through the multiplier.
	norm, removed, least, greatest, damping float64

	lanczos             []float64 // orthonormal rows
	diagonal, beside    []float64 // of the Gram matrix in those
	weights, before     []float64 // of the image in those, and at the last look
	ritz, turn          []float64
	difference, product []float64
}

// The probe is first looked at after firstLook steps, and then after half as many again. It takes at most mostSteps, and
// one for every dimensionsPerStep, which cost about a fifth of all the eigenvectors.
const firstLook, mostSteps, dimensionsPerStep = 8, 140, 5

// take reports false for a Gram matrix that is not well within the range of single precision.
func (p *probe) take(gram []float64, n, most int, t, tolerance float64, seed uint64) bool {
	if p.norm = math.Sqrt(trace(gram, n)); !(1e-10 < p.norm && p.norm < 1e15) {
		return false
	}
	p.begin(n, most, seed)
	for look := firstLook; ; look = min(look*3/2, most) {
		exhausted := false
		for len(p.diagonal) < look && !exhausted {
			exhausted = !p.step(gram, n)
		}
		if !p.look(t) {
			return false
		}
		if p.settled = exhausted || look > firstLook && p.moved() <= tolerance/4*p.removed; p.settled || look == most {
			break
		}
	}
	clear(p.image)
	for k, weight := range p.weights {
		kernel.Axpy(weight, p.lanczos[k*n:][:n], p.image)
	}
	return true
}

func (p *probe) begin(n, most int, seed uint64) {
	p.signs, p.image, p.lanczos = kernel.Sized(p.signs, n), kernel.Sized(p.image, n), kernel.Sized(p.lanczos, (most+1)*n)
	p.difference, p.product = kernel.Sized(p.difference, n), kernel.Sized(p.product, n)
	p.diagonal, p.beside, p.weights = p.diagonal[:0], p.beside[:0], p.weights[:0]
	random := rand.NewPCG(seed, uint64(n))
	for i := range p.signs {
		p.signs[i] = 1 - 2*float64(random.Uint64()>>63)
	}
	kernel.Scale(p.lanczos[:n], 1/math.Sqrt(float64(n)), p.signs)
}

// step reports whether it has found a new direction.
func (p *probe) step(gram []float64, n int) bool {
	k := len(p.diagonal)
	last, next := p.lanczos[k*n:][:n], p.lanczos[(k+1)*n:][:n]
	p.symmetric.Times(p.team, next, gram, n, last)
	p.diagonal = append(p.diagonal, kernel.Dot(last, next))
	for i := k; i >= 0; i-- {
		earlier := p.lanczos[i*n:][:n]
		kernel.Axpy(-kernel.Dot(earlier, next), earlier, next)
	}
	length := kernel.Norm(next)
	p.beside = append(p.beside, length)
	kernel.Scale(next, 1/length, next)
	return length > 1e-12*p.diagonal[0]
}

// look sets the weights and the estimates from the steps so far.
func (p *probe) look(t float64) bool {
	m, n := len(p.diagonal), float64(len(p.signs))
	p.ritz, p.turn = kernel.Sized(p.ritz, m), kernel.Sized(p.turn, m*m+1)
	clear(p.turn)
	for i := range m {
		p.turn[i*(m+1)], p.turn[i*(m+1)+1] = p.diagonal[i], p.beside[i]
	}
	if !eigen(nil, p.ritz, p.turn[:m*m]) {
		return false
	}
	p.before, p.weights = append(p.before[:0], p.weights...), kernel.Sized(p.weights, m)
	clear(p.weights)
	var removed, below, above float64
	for k, sigma := range p.ritz {
		vector := p.turn[k*m:][:m]
		kernel.Axpy(math.Sqrt(n)*vector[0]*kept(sigma, t), vector, p.weights)
		share := vector[0] * vector[0]
		if removed += n * share * min(sigma, t) * min(sigma, t); sigma <= t {
			below += share
		} else {
			above += share * t * t / (sigma * sigma)
		}
	}
	// An error counts wholly between a singular value below t and one above, less between two above, and not between two below.
	p.damping = math.Sqrt(max(1-below, 0) * (below + above/2))
	p.removed, p.least, p.greatest = math.Sqrt(removed), p.ritz[0], p.ritz[m-1]
	return true
}

// moved is how far the last look has moved the matrix's product with the image.
func (p *probe) moved() float64 {
	var square, last float64
	for i, change := range p.weights {
		if i < len(p.before) {
			change -= p.before[i]
		}
		if square += p.diagonal[i] * change * change; i > 0 {
			square += 2 * p.beside[i-1] * change * last
		}
		last = change
	}
	return math.Sqrt(max(square, 0))
}

// distance estimates the error of thresholding with a multiplier.
func (p *probe) distance(gram, multiplier []float64) float64 {
	p.symmetric.Times(p.team, p.difference, multiplier, len(p.signs), p.signs)
	kernel.Axpy(-1, p.image, p.difference)
	p.symmetric.Times(p.team, p.product, gram, len(p.signs), p.difference)
	return math.Sqrt(max(kernel.Dot(p.difference, p.product), 0))
}
