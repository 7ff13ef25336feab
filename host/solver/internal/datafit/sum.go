package datafit

// sum is the part of a Linear that depends on how its loss adds up: row by row, or over Cox's risk sets.
// All but the first two methods work at the point of expansion.
type sum interface {
	// evaluate returns the mean loss at x. Any of gradient, margins and kept may be nil.
	evaluate(gradient, x, margins []float64, kept *snapshot) float64
	// batch writes the mean gradient of the terms, less that at the snapshot if it is to be corrected.
	batch(gradient, x []float64, terms []int32, corrected bool)
	// evaluateMargins returns the mean at the margins, and keeps the slopes. Unless they are the point's own
	// z, they lie output by output.
	evaluateMargins(margins []float64) float64
	// conjugate is Expansion.Conjugate.
	conjugate(t float64, change []float64) (mean, slopes float64)
	// curvatures writes every margin's damped curvature, without the row weights.
	curvatures(dst []float64, damping float64)
	// multiply writes the damped Hessian times v. If asked, it returns the change in the slopes.
	multiply(product, v []float64, damping float64, wantChange bool) []float64
	// dense is Linear.Dense, and byColumns is Hessians.ByColumns.
	dense(r Request) Estimate
	byColumns(r Request) Estimate
}

// rowSum is the sum of a loss that takes each row by itself.
type rowSum struct{ f *Linear }

// RowByRow reports whether the loss takes each row by itself. Batches, and Hessians that are weighted Gram
// matrices of the data, need that.
func (f *Linear) RowByRow() bool { return f.Cox == nil }
