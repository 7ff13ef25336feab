// Package hessian holds the three forms in which a Newton model keeps its Hessian: dense blocks,
// columns of the data, and a sparse factor.
//
// Work is counted, never timed, so that every choice repeats. Its unit is about one multiplication
// of a sparse pass over the data.
package hessian

import "github.com/admmhost/admmhost/internal/kernel"

// Matrix is a positive definite matrix.
type Matrix interface {
	Diagonal() []float64
	Mul(dst, v []float64)
}

// Coordinates is a Hessian that follows a vector Δ through changes of one entry.
type Coordinates interface {
	Matrix
	// Reset sets Δ to 0.
	Reset()
	// Curvature is entry i of the diagonal.
	Curvature(i int) float64
	// Slope is entry i of HΔ.
	Slope(i int) float64
	// Move adds to entry i of Δ.
	Move(i int, by float64)
	// Slopes and Moves are Slope and Move for several rising entries.
	Slopes(dst []float64, entries []int32)
	Moves(entries []int32, by []float64)
	// Followed is all that it keeps about Δ, a linear function of that. The caller may change it.
	Followed() []float64
	// Inner is uᵀHv, given u and what is Followed for u and for v.
	Inner(u, ofU, ofV []float64) float64
	// MoveWork is the mean cost of a Slope and a Move.
	MoveWork() float64
	// Ends lists where each block along the diagonal ends.
	Ends() []int
	// Gather writes the upper triangle of the matrix on some rising entries of one block.
	Gather(dst []float64, entries []int32)
	GatherWork(entries int) float64
	// Rows writes some rows of one block, one after another, in the listed columns, with 0 for any negative one.
	// What it writes on the matrix's diagonal may lack the ridge.
	Rows(dst []float64, rows, entries []int32)
}

// Factorable is a Hessian that can solve systems in H + Aᵀ·diag(c)·A.
type Factorable interface {
	Matrix
	// Factor reports whether the matrix was positive definite. A is the same in every call.
	Factor(a *kernel.CSR, c []float64) bool
	Solve(x []float64)
	FactorWork() (factor, solve float64)
}
