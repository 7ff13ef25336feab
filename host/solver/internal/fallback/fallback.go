// Package fallback solves a whole problem by the barrier method, for a solve that has stalled or
// cannot certify its point.
package fallback

import (
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

const (
	// usualSteps is the number of factorisations, for planning. After mostSteps the engine goes on.
	usualSteps, mostSteps = 60, 800
	// One factorisation may take some seconds, and a gigabyte.
	mostFactorWork, mostBytes = 2e10, 1 << 30
	// mostScanned is the size up to which a dense operator is searched for a band.
	mostScanned = 1e5
	// engineShare of the method's cost is what an engine may spend before it.
	engineShare = 1.0 / 3

	// ahead is how far the centre's gap is below the goal at the first attempt at a proof, and
	// deeper how much further at each later one.
	ahead, deeper, mostAttempts = 300, 10, 6
	// choosyAttempts want a plain pattern of zeros and ties, besides the proof.
	choosyAttempts = 4
	// mostTightenings cover a constraint whose multiplier is 1e16 times the first guess.
	mostTightenings = 16
)

// Plan gives the run its Handover, from the cost of a factorisation for a problem of its shape.
func Plan(r *engine.Run) {
	if r.Tol == 0 || r.OnDisk() || r.Linear != nil && !r.Linear.RowByRow() { // the barrier method takes a loss row by row
		return
	}
	size, cols := float64(r.Size), float64(r.Cols)
	rows, stored, work := size, size*size, size*r.Fit.Work() // for a Hessian by differences
	if r.HasNoLoss() {
		rows, stored, work = 0, 0, 0
	} else if r.Linear != nil {
		width := float64(r.Linear.Width)
		rows, stored, work = float64(r.Fit.Terms())*width, float64(r.Linear.Stored)*width, 0
	}
	band, penaltyRows := cols, 0.0
	for _, b := range r.Blocks {
		height := float64(b.Dual.Len())
		if !b.Penalty {
			size += float64(b.X1.Len())
		}
		if _, separable := b.H1.(prox.Separable); !separable || !b.Penalty || b.F1 != nil {
			band, stored = size, stored+height*height/2
		} else if linop.DenseOf(b.A2) != nil && height*size > mostScanned {
			band = size
		} else if !b.Identity {
			band = min(max(band, float64(b.A2.Entries().Span())*cols), size)
		}
		if _, described := b.H1.(cone.Function); b.H1 != nil && !described {
			work += (2*height + 200) * subproblem.CallWork // for its differences, and the line searches
		}
		penaltyRows += height
	}
	// A row takes a rotation for each column of its band, over half of that.
	rowWork := func(band float64) float64 { return 300 + band*(15+band/6) }
	work += 10*stored + penaltyRows*rowWork(band/3)
	if !r.HasNoLoss() && (r.Linear == nil || !r.Linear.IsSignal()) {
		band = size
	}
	work += rows * rowWork(band)
	if bytes := 8*size*band + 60*stored; work <= mostFactorWork && bytes <= mostBytes && r.HasRoomFor(bytes) {
		r.Handover.Allowance = engineShare * usualSteps * work
		r.FineFloor = r.Handover.Cheap(0) && r.MadeOfAtoms()
	}
}

// Solve solves the whole problem afresh. It returns its best point, which may be the engine's, or nil.
func Solve(r *engine.Run, best *engine.Verdict) *engine.Verdict {
	if r.Handover.Tried = true; r.AtZero == 0 {
		r.MeasureFloor()
	}
	w := writeOut(r.Instance)
	if w == nil {
		return nil
	}
	incumbent := &engine.Verdict{Point: r.NewIterate()}
	best.CopyTo(incumbent)
	incumbent.Objective = w.objective(best.Point)
	return newWholeSolve(r, w, incumbent).solve()
}
