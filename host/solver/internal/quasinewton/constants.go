package quasinewton

import "github.com/admmhost/admmhost/internal/kernel"

// Limits of size.
const (
	// With fewer stored entries than leastEntries for each of the covariance's, sweeps over the columns cost less.
	leastEntries = 4
	// The eigenvectors take some seconds for mostFeatures/2, and may cost about as much as eigenPasses.
	mostFeatures, eigenPasses = 8192, 50
	// vectors is about the number of variables that are held.
	vectors = 50
	// Newton's method reads the rows once for each class, which costs more past fewClasses, unless its fewWeights have a cheap factor.
	fewClasses, fewWeights = 16, 1200
)

// The model.
const (
	// The covariance takes rowsPerFeature rows for each feature, which leaves its eigenvalues off by up to 40%.
	rowsPerFeature = 24
	// singleRounding is the relative error of products in single precision, and leastVariance is well within their range.
	singleRounding, leastVariance = 1e-7, 1e-20
	// A row has curvature where it lies between two classes, so a class's centre is little over halfway from the mean to its own.
	centreShare = 0.6
	// leastCurvature is that of a class, as a share of the greatest.
	leastCurvature = 1e-6
	// interceptRidge, as a share of the mean curvature, keeps the model definite along a shift of all intercepts.
	interceptRidge = 1e-3
	// memory is the number of steps that correct the model. Each takes four variables, and more gain little.
	memory = 5
	// The curvature along the weights is measured by shrinking them by scaleStep, once a step's squared length is
	// scaleLength of the objective.
	scaleStep, scaleLength = 0.05, 0.03
	// From weights of 0 the curvature rises along the first step, to about firstDamping times its own. Later the damping
	// follows the ratio of the loss's curvature to the model's, towards aimedRatio, by the power dampingPower.
	firstDamping, aimedRatio, dampingPower = 3, 1.1, 0.3
	// Up to a ratio of 2 the model's minimum lowers the objective. Past flatRatio a failure is blamed on the model.
	flatRatio = 1.5
)

// ADMM.
const (
	// Its parameter is modelRho times a penalty's stiffness on a model, and splitRho times that on a plane, which has no curvature.
	modelRho, splitRho, relaxation = 2.5, 0.3, 1.6
	// A penalty's stiffness stays between these multiples of the loss's.
	leastStiffness, mostStiffness = 1e-4, 1e2
	// It is raised, by up to mostRhoFactor, while the subgradients' squared movement is over balanceRatio times the weights'.
	balanceRatio, mostRhoFactor = 3, 1e4
	// A model is solved until the squared residual is this share of the step's squared length.
	forcing = 3e-3
	// It may take between leastIterations and mostIterations, times up to mostPatience while steps fail.
	leastIterations, mostIterations, mostPatience = 10, 100, 8
	// Thresholding may be off by thresholdError times the last step's relative length, and at most by mostThresholdError.
	thresholdError, mostThresholdError = 0.1, 1e-2
)

// The bound.
const (
	// It is first tried once a step's squared length is this share of the goal. The best case is a gap of about thirty times that.
	firstProof = 0.02
	// rounding is charged on the sizes of its terms: a thousand times that of one operation.
	rounding = 1e3 * 0x1p-50
	// No intercept's optimum is further off than exp's range.
	furthestIntercept = 1e3
	// A split is judged after each round of so many iterations.
	splitRound, mostSplitRounds = 8, 25
	// mostStalls is the number of epochs running that may neither lower the objective by slowFall of itself nor halve the step.
	mostStalls, slowFall = 60, 1e-4
	// After roundedStalls, the passes' rounding may be to blame, and they are made finer.
	roundedStalls = 4
)

// precisions are those of a pass, the coarsest first. Each serves while steps' squared lengths, as a share of the objective, are
// well above that of the step which its rounding would cause. The noise is the relative error of its value.
var precisions = []struct {
	kernel.Precision
	leastLength, noise float64
}{{kernel.Int8, 1e-3, 1e-3}, {kernel.Int16, 3e-7, 1e-5}, {kernel.Single, singleLength, singleRounding}}

const singleLength = 1e-9

// A snapshot keeps at most mostMargins, which take 256 MB, and passes keep rounded rows in at most keptRows bytes.
const mostMargins, keptRows = 1 << 26, 512 << 20
