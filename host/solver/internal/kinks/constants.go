package kinks

const (
	// defaultPasses is some tens of smooth solves.
	defaultPasses = 10000
	// rounding is the error allowed for in a sum, as a share of its terms' magnitudes.
	rounding = 0x1p-50
)

// The method of multipliers.
const (
	// narrowing divides the width after a round. The gap falls about as its square, and a faster pace
	// would take most rows out of the rounded corner, where alone Newton's method sees them.
	narrowing = 4
	// widening multiplies it after a round that fails.
	widening = 16
	// Each round is solved to gapShare of the last gap, and at most to goalShare of the tolerance.
	gapShare, goalShare = 0.02, 0.25
	// pathGap is about the relative gap at which the solve for one value of a path starts the next.
	pathGap = 1e-2
	// firstTol is the first round's tolerance, and leastTol is as far as rounding lets any go.
	firstTol, leastTol = 1e-2, 1e-14
	// leastWidth, as a share of the first, leaves a slope a few digits.
	leastWidth = 1e-12
	// mostIdleRounds without a halving of the gap mean that it will not close.
	mostIdleRounds = 6
)

// Aggregation.
const (
	// A round keeps spareShare times the rows in the corner, and rowsAFeature more for each feature.
	spareShare, rowsAFeature = 1.3, 2
	// Past mostKept of the rows, the copy saves too little.
	mostKept = 0.35
)

// Dual coordinate ascent.
const (
	// rowWork is the cost of visiting a row, besides its entries.
	rowWork = 10
	// A sweep takes runs of up to longestRun neighbouring rows, which memory delivers faster, as long as that leaves leastRuns to shuffle.
	longestRun, leastRuns = 32, 256
	// clearanceShare of the mean residual of the rows that move is the clearance of a set with every row.
	clearanceShare = 0.6
	// Rows whose residuals are largeResidual times the mean get revisitShare of a sweep's moves again.
	largeResidual, revisitShare = 10, 0.3
	// Momentum restarts when a sweep's moves, times the whole change, fall below restartShare of their squares. Waiting
	// for 0 lets it heap up the sweeps' own noise, which took up to seven times as long.
	restartShare = 0.8
	// An epoch ends once it has cut the gap to epochGain of itself, or has cost epochPasses and a quarter of all before it.
	epochGain, epochPasses = 0.01, 2
	// The intercept's penalty is penaltyShare of the rows' mean curvature, which hardly shortens their steps.
	// Under a strong ridge it needs to be penaltyFloor times the loss, for the intercept to move as far as a residual is long.
	penaltyShare, penaltyFloor = 0.03, 10
	// The ascent gives way if doubling its work does not cut the gap to slowGain of itself, once it has had its
	// patience in passes. That rises with the columns for each row, as the cost of a Newton step does.
	slowGain, leastPatience, mostPatience = 0.1, 30, 1000
)
