// Package sum is the seam between the methods and the data: the mean of n smooth terms, read by
// full passes and by batches. Threads go in here, so that no method knows of them.
package sum

// Sum is the smooth part (1/n) Σ f2,i of a problem. It is not safe for concurrent use.
type Sum interface {
	Terms() int
	// Work estimates the multiplications in one pass, for choosing batches and budgets.
	Work() float64
	// Value makes a pass for the mean at x.
	Value(x []float64) float64
	// Snapshot makes a pass for the mean and its gradient, and keeps what Correction needs.
	Snapshot(gradient, x []float64) float64
	// Batch writes the mean gradient of the listed terms.
	Batch(gradient, x []float64, terms []int32)
	// Correction writes the mean, over the listed terms, of their gradient at x less that at the
	// last snapshot.
	Correction(gradient, x []float64, terms []int32)
}
