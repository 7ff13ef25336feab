package splitting

const (
	// An epoch has leastSteps, enough for Anderson's method to gain from, and at most mostSteps.
	leastSteps, mostSteps = 10, 200

	// Accelerated steps cost a twentieth of judging a point, so an epoch has leastAccelerated. They give
	// way to ADMM if they are forecast to take mostAccelerated.
	leastAccelerated, mostAccelerated = 60, 20_000
	// A working set has leastSet entries or more, and gets setEpochs of ADMM. After mostSets the whole is factored.
	leastSet, setEpochs, mostSets = 100, 3, 15
	// widestBand is the most columns that a row may span for a factor to be as cheap as a product.
	widestBand = 16
	// interiorSteps is what an interior-point solve usually takes, and interiorRidge the share of ADMM's
	// penalty that keeps its systems definite.
	interiorSteps, interiorRidge = 20, 1e-13
	// interiorGap is the relative gap at which it stops. Its last steps gain many digits each, and leave
	// multipliers that balance to rounding.
	interiorGap = 1e-13

	// relaxation is the usual over-relaxation of ADMM.
	relaxation = 1.6
	// andersonDepth is the number of steps that are extrapolated from, within andersonNumbers of memory.
	andersonDepth, andersonNumbers = 20, 2_000_000

	// A row's penalty is multiplied by equalityStiffness if it is an equality, and by freeStiffness if it has no term.
	equalityStiffness, freeStiffness = 1 << 12, 1e-7
	// leastWeight stands for a row weight of 0, which a system may invert.
	leastWeight = 1e-200
	// mostRhoChange bounds that of one epoch.
	mostRhoChange = 16
	// ρ does not rise past mostRhoRatio as a multiple of a multiplier's size over its argument's. The multiplier is
	// ρ times a difference of such arguments, and would lose its digits.
	mostRhoRatio = 1e4
	// leastRhoShare of the greatest ρ is the least that a term has, even if it never binds.
	leastRhoShare = 1e-6
	// proximalShare of the system's diagonal is added to it where nothing else keeps it definite.
	proximalShare = 1e-11

	// mostFactored counts the entries of a factor, which then takes a gigabyte with its Gram matrix.
	mostFactored = 1 << 26
	// Operators with denseShare of their entries stored are faster in the dense kernels.
	denseShare = 0.1
	// panelDepth is how many rows or columns enter a Gram matrix at a time.
	panelDepth = 256

	// rounding is the error allowed for in a sum, as a share of its terms' magnitudes.
	rounding = 0x1p-50
	// certificateError is the relative imbalance allowed in multipliers. They are then exact for operators that differ by as much.
	certificateError = 1e-12
	// caution multiplies a cost that rests on the length of x standing for the distance to a minimiser.
	caution = 10
	// patience multiplies an estimate further where a proof may yet come.
	patience = 10
)
