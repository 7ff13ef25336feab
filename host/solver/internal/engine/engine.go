// Package engine is what the driver and the methods know of each other.
package engine

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
)

// Engine is a method with its own judgement of its points.
type Engine interface {
	// Verdict describes the finished point of the last epoch, or of the start.
	Verdict() *Verdict
	// Advance runs one epoch. It may give up part-way once the run is stopped.
	Advance()
	Describe() (method, detail string)
	// DefaultPasses is a budget in which solvable problems converge.
	DefaultPasses() float64
	// Persist saves or restores all that the next epochs depend on, besides the verdict.
	Persist(a *state.Archive)
}

// Status says why a solve ended.
type Status string

// The ends that an engine can find.
const (
	Converged      Status = "converged"
	Diverged       Status = "diverged"
	Failed         Status = "failed"
	Infeasible     Status = "infeasible"
	Unbounded      Status = "unbounded"
	IllConditioned Status = "ill_conditioned"
)

// Verdict is what an engine knows about its finished point.
type Verdict struct {
	instance.Measures
	Point     instance.Iterate
	Objective float64
	Gap       float64 // objective - optimum, or +Inf
	Bounded   bool    // Gap is proven
	Residual  float64
	// Ended is set where the engine can tell that going on is useless.
	Ended Status
	// Culprits are the rows of the weights at fault, if that is Unbounded or IllConditioned.
	Culprits []int
	// Doubtful says that the engine cannot tell whether it has converged, and never will.
	Doubtful bool
	Mean     *Verdict
}

// CopyTo copies all but the Mean, into dst's own vectors.
func (v *Verdict) CopyTo(dst *Verdict) {
	point := dst.Point
	point.Set(v.Point)
	*dst = *v
	dst.Point, dst.Mean = point, nil
}

// Persist saves or restores it.
func (v *Verdict) Persist(a *state.Archive, prefix string) {
	a.Floats(prefix+"numbers", &v.Objective, &v.Gap, &v.Residual, &v.Penalties, &v.Violation, &v.Slack)
	a.Flags(prefix+"flags", &v.Bounded, &v.Doubtful)
	a.Vector(prefix+"x1", v.Point.X1)
	a.Vector(prefix+"x2", v.Point.X2)
	a.Vector(prefix+"dual", v.Point.Dual)
}

// Handover is when the fallback takes over from an engine. The engine is usually far cheaper but may
// never finish, so it gets an Allowance of work: a share of what the other would cost.
type Handover struct {
	Allowance float64 // 0 where there is no fallback
	Tried     bool
}

// Available reports whether the fallback is still to be had.
func (h *Handover) Available() bool { return !h.Tried && h.Allowance > 0 }

// Cheap reports whether it would add little to a solve that has spent so much.
func (h *Handover) Cheap(spent float64) bool {
	return h.Available() && h.Allowance <= spent+negligibleWork
}

// Limit is the work that the engine may still spend.
func (h *Handover) Limit(spent float64) float64 {
	if !h.Available() {
		return math.Inf(1)
	}
	return h.Allowance - spent
}
