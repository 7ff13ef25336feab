package method

import "math/rand/v2"

// Run is one solve, as its method sees it. A method changes the entries of X, Lambda and G, and
// assigns to none of the fields.
type Run struct {
	Setup
	Sum
	Steps

	// X is the iterate, and Lambda the multiplier λ. They begin at zero, or at a warm start.
	X      *Point
	Lambda Vector
	// G is room for a gradient, which Step2 and Alternate overwrite.
	G Vector

	// Terms is n, Batch is B, and EpochLength is m.
	Terms, Batch, EpochLength int
	// Lipschitz is L2. Read it at each step, since it may change between epochs: see Funcs.Revised.
	Lipschitz float64
	// Random is seeded by solver.seed, and saved in checkpoints. Draw uses it too.
	Random *rand.Rand
}

// Setup gives a method its parameters and its variables. Whatever outlives an epoch must come from
// NewPoint or NewVector, or be given to Carry, all within Start: those are what a checkpoint holds.
// For the same reason, copy one vector to another with Set, and do not swap them.
type Setup interface {
	// Param gives the value of one of Method.Params.
	Param(name string) float64
	// NewPoint makes a copy of the starting point.
	NewPoint() *Point
	// NewVector makes a vector of zeros. A gradient has the length G.Len(), and a multiplier Lambda.Len().
	NewVector(length int) Vector
	// Carry has checkpoints save and restore these numbers.
	Carry(values ...*float64)
	// Afford gives an error if so many bytes would not fit in memory. It says what needs them, and the advice.
	Afford(what string, bytes float64, advice string) error
}

// Sum reads the mean of the n terms f2,i. Each term that is read counts as 1/n of a pass.
type Sum interface {
	// Draw gives count term numbers, drawn with replacement. The next call overwrites them.
	Draw(count int) []int32
	// Gradient sets dst to the mean gradient of the listed terms at x2.
	Gradient(dst, x2 Vector, terms []int32)
	// Snapshot sets dst to the full gradient at x2, and returns the mean loss there. It makes x2
	// the snapshot until the epoch ends.
	Snapshot(dst, x2 Vector) float64
	// Correction sets dst to the mean, over the listed terms, of their gradient at x2 less that at
	// the snapshot. Adding the snapshot's gradient gives the variance-reduced estimate.
	Correction(dst, x2 Vector, terms []int32)
}

// Steps are the linearised steps of ADMM. Their penalty is p = factor·β, where β is that of the
// epoch, grown by solver.rho. N1 and N2 are ‖A1ᵀA1‖ and ‖A2ᵀA2‖. In each, next may be u.
type Steps interface {
	// Alternate is a whole step of x and Run.Lambda in place: Step1, Step2 and AddResidual with factor 1.
	Alternate(x *Point, g Vector, curvature float64)
	// Step1 sets next's x1 to the prox of h1/c at u1 - (∇f1(u1) + A1ᵀ(λ + p·r(u)))/c, with c = L1 + p·N1.
	Step1(next, u *Point, lambda Vector, factor float64)
	// Step2 sets next's x2 to the prox of h2/c at u2 - (g + A2ᵀ(λ + p·r))/c, with c = curvature + p·N2,
	// and r taken at next's x1 and u2.
	Step2(next, u *Point, lambda Vector, factor float64, g Vector, curvature float64)
	// AddResidual sets dst to λ + p·r(x).
	AddResidual(dst, lambda Vector, factor float64, x *Point)
	// AddCurvature adds curvature·x2 to g. Where the host scales the step by column, so is this scaled.
	AddCurvature(g Vector, curvature float64, x2 Vector)
	// Refresh must follow any change that a method makes to a point's X1 or X2 alone.
	Refresh(x *Point)
}
