package datafit

const (
	// termsPerEntry gives a sampled Hessian an error of about a quarter in every direction.
	termsPerEntry = 20
	// preconditionerSample is the share of that sample which conjugate gradients need.
	preconditionerSample = 0.2
	// roundedSpeed is how many entries of a rounded outer product, counting both triangles, cost a unit of work.
	roundedSpeed = 170
	// sparseRoundedSpeed stands for it where sparse rows must first be spread out and rounded.
	sparseRoundedSpeed = 100
	// panelRows is the number of terms in one call of the dense kernel.
	panelRows = 256
	// The relative errors in a Gram matrix of each precision, and in one found by differences.
	noise64, noise32, noiseOfDifferences = 1e-13, 1e-6, 1e-8
	// flatShare of the mean curvature is what a row needs to count in a column of over shortColumn entries.
	flatShare, shortColumn = 0.05, 32
	// threadedBatch is how many times the work of a threaded pass a batch must have, since its
	// threads are woken at every step.
	threadedBatch = 5
)
