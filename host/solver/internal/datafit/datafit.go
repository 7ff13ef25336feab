// Package datafit is the smooth part of a problem: the mean of n terms, read by full passes and by
// batches, with its Hessians and its conjugate. No method above it knows of threads or processes.
package datafit

import (
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Datafit is (1/n) Σ f2,i. It is not safe for concurrent use.
type Datafit interface {
	Terms() int
	// Work estimates the multiplications in one pass, for choosing batches and budgets.
	Work() float64
	// Diagonal is that of the Hessian, up to the loss's curvature. Its entries are positive.
	Diagonal() []float64
	// Value makes a pass for the mean at x.
	Value(x []float64) float64

	// Snapshot makes a pass for the mean and its gradient, and keeps what Correction needs.
	Snapshot(gradient, x []float64) float64
	// Batch writes the mean gradient of the listed terms.
	Batch(gradient, x []float64, terms []int32)
	// Correction writes the mean, over the listed terms, of their gradient at x less that at the
	// last snapshot.
	Correction(gradient, x []float64, terms []int32)

	// Expand makes a pass for the mean and its gradient, and makes x the point at which Hessians
	// are taken.
	Expand(gradient, x []float64) float64
	// Dense returns the Hessian on the entries of the request.
	Dense(Request) Estimate
}

// Request asks for a Hessian.
type Request struct {
	// Copied says that the set's columns may be copied, as they are for other work too.
	Copied bool
	// Set lists entries of the variable, output by output and in rising order within each.
	Set []int32
	// Damping is the least curvature that any row is given, as a share of the most it can have,
	// or of its secant's where the loss is robust.
	Damping float64
	// Curvature, if set, is each row's, with its weight, for a Hessian by columns to take in place of the present ones.
	Curvature []float64
	// SampleSize multiplies the usual size of a sample, if one is taken. At 0 the Hessian is exact.
	SampleSize float64
	Seed       uint64
	// Single allows single precision for a Hessian of every row, where that saves more than the pass it may cost.
	Single bool
	// Old is a Hessian whose memory the new one may take, or nil.
	Old hessian.Matrix
	// Team, if set, shares the work with a dense Hessian once it is built.
	Team *kernel.Team
}

// Estimate is a Hessian with what it cost.
type Estimate struct {
	H      hessian.Coordinates
	Exact  bool // but for rounding, which may be in Single precision
	Single bool
	Work   float64
}
