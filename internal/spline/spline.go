// Package spline fits a line with few knots to a signal, under an l1 penalty on the changes of slope.
// That is l1 trend filtering of order 2.
//
// The method is an active-set one, like the support reduction of Groeneboom, Jongbloed and Wellner (2008).
// With the knots and the signs of their bends given, the best line is a tridiagonal system in its values at the knots.
// One pass over the signal then finds the multipliers, and each run of those that pass their bounds gives a new knot.
package spline

import "math"

// Trend is the problem of minimising Σ Weights[i]·(x[i] - Y[i])²/2 + Σ Bounds[i]·|the change of slope at entry i+1|.
// It has three entries or more.
type Trend struct {
	Y []float64
	// Times rise. Weights are positive, or nil for ones. Bounds are positive, and the same everywhere if there is one.
	Times, Weights, Bounds []float64
}

// Differences is a linear map that takes differences at even times, which spares a solver from reading its entries.
type Differences interface{ Order() int }

func (t *Trend) weight(i int) float64 {
	if t.Weights == nil {
		return 1
	}
	return t.Weights[i]
}

const (
	// slack is the share of its bound by which a multiplier may exceed it, for the rounding of its sums.
	slack = 1e-10
	// mostRounds is several times what signals of millions of entries take.
	mostRounds = 200
)

// Solve writes the line x, and the multipliers of its changes of slope, and returns the number of passes.
// It ends early once stop says so, or if a pass finds the objective no lower, so the caller must check the answer.
func (t *Trend) Solve(x, multipliers []float64, stop func() bool) (rounds int) {
	last := len(t.Y) - 1
	line := polyline{Trend: t, knots: []knot{{sums: t.sumsOver(0, last)}, {at: last, sums: t.sumsOver(last, last+1)}}}
	for before := math.Inf(1); ; rounds++ {
		line.fit()
		objective, violators := line.scan(x, multipliers)
		if len(violators) == 0 || !(objective < before) || rounds == mostRounds || stop() {
			return rounds + 1
		}
		before = objective
		line.insert(violators)
	}
}
