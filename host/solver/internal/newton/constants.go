package newton

// Limits of size.
const (
	smallDense   = 1200      // entries in a block whose factor takes some tens of milliseconds
	fewEntries   = 200       // below which a dense Hessian costs too little to avoid
	mostDense    = 32 << 20  // numbers in a dense Hessian
	mostSparse   = 200 << 20 // numbers in a sparse factor
	mostCopied   = 200 << 20 // entries of the data in a second, column-wise copy
	mostDiffered = 1000      // entries of a Hessian that is found by differences
	admmBytes    = 300       // that ADMM holds for each entry
	sweptClasses = 32        // past which matrix products over all classes beat sweeps, where no Hessian fits
	// mostPreconditioned is the most features for which the stochastic method has a dense preconditioner.
	mostPreconditioned = 2000
	// tall is the number of rows for each feature past which batches of rows beat sweeps over columns.
	tall = 4
)

// The state of a solve is read from its last step's ΔᵀHΔ, as a share of the loss.
const (
	roughLength   = 0.1  // above it, a model will serve only one step
	settledLength = 1e-3 // below it, the curvature and the pattern hardly change
	// Within lastLength times the goal for the gap, the next model's slopes will probably prove it.
	lastLength    = 1e4
	growingLength = 0.03 // below it, the entries that a set on wide data left out have more to gain
	// Below these, rounding hides a step's effect on the gradient, and on the value.
	leastLearntLength, leastCheckedLength = 1e-24, 1e-26
)

// The Hessian.
const (
	firstDamping, leastDamping = 1e-6, 1e-16
	dampingFactor              = 5    // by which it falls after a full step, and at least rises after a cut one
	roughSample                = 0.35 // share of the usual sample in a Hessian that serves one step
	// A rounded corner's few rows start with this damping and sample size, which halve the steps.
	cornerDamping, cornerSample = 0.1, 4
	mostDrift                   = 0.3  // of the margins, in the loss's own scale, under one Hessian
	slowRate                    = 0.03 // of ΔᵀHΔ over two steps: a fresh Hessian would cut it more
)

// The working set.
const (
	// nearness is the share of an entry's threshold within which it joins the set unasked, so that
	// the set changes seldom.
	nearness = 0.4
	// leastGrowth lets a small set take in enough entries to be worth a model.
	leastGrowth = 10
	// Picking one in copiedPerPass of the columns out of dense rows, into fresh memory, costs about a pass.
	copiedPerPass = 30
	// After passesForCopy, a path on sparse data copies all of its columns.
	passesForCopy = 5
	// A later solve of a path costs about setReadings steps on the present set, since it also sweeps, and sets grow.
	setReadings = 16
	// Reading a copied column costs as much as readPerPass columns of a pass, and a scan of the quantized copy
	// scanShare of a whole one.
	readPerPass, scanShare = 3, 0.15
	// screenedShare of its threshold is what a gradient must be known to lie below, for an estimate to serve. The
	// rest leaves room for the intercept's correction.
	screenedShare = 0.99
	// estimatedTol is about the square of an estimate's usual error, as a share of the slopes.
	estimatedTol = 1e-7
	// cheapStep is the share of a pass below which a step on the set is always worth following by another.
	cheapStep = 0.1
)

// Dual ascent gives way once doubling its work does not cut the gap to slowAscent of itself, if it has had its
// patience. That is ascentPatience passes for each column to a row, within limits.
const slowAscent, ascentPatience, leastAscent, mostAscent = 0.1, 100, 20, 1000

// The work spent on a model.
const (
	leastWork     = 2e4 // however cheap a pass is
	mostWorkScale = 100
	// A model that must be solved exactly is worth its factor about foreseenRounds of sweeps sooner.
	foreseenRounds = 5
	// A solve that has raised its work so much, or taken so many steps, asks for the sturdiest method.
	strugglingScale, strugglingSteps = 8, 30
)
