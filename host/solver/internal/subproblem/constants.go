package subproblem

const (
	// CallWork is the cost of one call into an objective's own code, about ten microseconds.
	CallWork = 1e4
	// patience is the multiple of an Accuracy's Work after which a solve gives up on Least too.
	patience = 30

	// A round of descent is slow if it cuts the progress less than slowRound times, as a good factor would.
	slowRound = 20
	// negligibleShare of the accuracy that a solve aims at may be left unmoved by a sweep.
	negligibleShare = 0.01
	// factorRidge keeps six digits in a factor's corrections where the free columns are dependent.
	factorRidge = 1e-10

	// A greedy block's step follows greedyRounds slow rounds and costs greedyShare of them, if that
	// pays for more than leastGreedy entries.
	greedyRounds, greedyShare, leastGreedy = 4, 0.25, 16

	// Block descent extrapolates from extrapolatedSweeps changes at a time, and looks at the groups that
	// rest at 0 once in restingRounds.
	extrapolatedSweeps, restingRounds = 3, 4
	// leastEigenvalue, as a share of a group's greatest, keeps a move finite where its columns are dependent.
	leastEigenvalue = 1e-12
	// coupledStiffness multiplies a group's curvature where classes are coupled. The true one is at most
	// twice that without the coupling, so any factor above 1 makes every move a descent.
	coupledStiffness = 1.25

	// mostMarginMove is how far the margins may go, on average over the step, before their
	// curvatures are found anew. A class's curvature changes by about as much.
	mostMarginMove = 0.1
	// mostHalvings take a step below rounding, and after mostCutRounds one that was cut may be the last.
	mostHalvings, mostCutRounds = 60, 100

	// relaxation is the usual over-relaxation of ADMM.
	relaxation = 1.6
	// andersonDepth is the number of steps that are extrapolated from, within andersonNumbers of memory.
	andersonDepth, andersonNumbers = 5, 2e6

	// interiorSteps is what an interior-point solve usually takes. One under negligibleWork is not
	// worth trying ADMM before.
	interiorSteps, negligibleWork = 20, 3e5
	// Stiffness is a row's weight over the model's curvature along it. Past safeStiffness a factor is
	// inexact, and past mostFactored useless. The limit starts low, for accuracy, and rises only
	// while that holds the rows back.
	safeStiffness, mostFactored   = 1e7, 1e15
	firstStiffness, mostStiffness = 1e9, 1e16
)
