package subproblem

import (
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Anderson extrapolates a fixed-point iteration from its last few steps (Anderson's type II).
type Anderson struct {
	images, residuals [][]float64 // differences between successive steps, in a ring
	image, residual   []float64   // of the last step
	gram              []float64
	count             int // steps recorded since the last Forget
}

// Resized returns an empty history for vectors of the given lengths. It takes a's memory, if a is not nil.
func (a *Anderson) Resized(image, residual, depth int) *Anderson {
	if a == nil {
		a = &Anderson{}
	}
	a.image, a.residual, a.gram, a.count = kernel.Sized(a.image, image), kernel.Sized(a.residual, residual), kernel.Sized(a.gram, depth*depth), 0
	a.images, a.residuals = kernel.Sized(a.images, depth), kernel.Sized(a.residuals, depth)
	for k := range depth {
		a.images[k], a.residuals[k] = kernel.Sized(a.images[k], image), kernel.Sized(a.residuals[k], residual)
	}
	return a
}

// Forget drops the steps recorded so far.
func (a *Anderson) Forget() { a.count = 0 }

// Last is where the last recorded step ended.
func (a *Anderson) Last() []float64 { return a.image }

// Record adds a step that ended at image. residual is the step's length in the norm to minimise.
func (a *Anderson) Record(image, residual []float64) {
	depth := len(a.images)
	if a.count > 0 {
		slot := (a.count - 1) % depth
		kernel.Combine(a.images[slot], 1, image, -1, a.image)
		kernel.Combine(a.residuals[slot], 1, residual, -1, a.residual)
		for other := range min(a.count, depth) {
			product := kernel.Dot(a.residuals[slot], a.residuals[other])
			a.gram[slot*depth+other], a.gram[other*depth+slot] = product, product
		}
	}
	copy(a.image, image)
	copy(a.residual, residual)
	a.count++
}

// Extrapolate writes the mix of the recorded images whose residual is least, and reports whether
// there is one.
func (a *Anderson) Extrapolate(dst []float64) bool {
	depth := len(a.images)
	used := min(a.count-1, depth)
	if used < 1 {
		return false
	}
	system, mix := make([]float64, used*used), make([]float64, used)
	// Where the steps hardly differ, the iteration is drifting and has no fixed point in sight.
	drift := 1e-10 * kernel.Dot(a.residual, a.residual)
	for i := range used {
		copy(system[i*used:(i+1)*used], a.gram[i*depth:])
		system[i*(used+1)] += drift
		mix[i] = kernel.Dot(a.residuals[i], a.residual)
	}
	if !hessian.Cholesky(system, used, 1e-9, nil) {
		return false
	}
	kernel.CholeskySolve(system, used, mix, 1)
	copy(dst, a.image)
	for i, share := range mix {
		kernel.Axpy(-share, a.images[i], dst)
	}
	return true
}
