package engine

import (
	"math"
	"time"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	// A share of |F(0)| stands for |F| where F nears 0. The fallback's exact residuals allow a finer one.
	floorShare, fineFloorShare = 1e-12, 1e-20
	// FarViolation is one beside which the objective says little.
	FarViolation = 1e-3
	// epochWork is that of an epoch's bookkeeping, which is most of a tiny problem's.
	epochWork = 2e4
	// negligibleWork takes some tens of milliseconds.
	negligibleWork = 1e8
)

// Run is one solve: the problem, the limits, and the count of the work done.
type Run struct {
	*instance.Instance
	Tol, MaxPasses float64
	Seed           uint64
	MemoryLimit    int64
	Team           *kernel.Team
	// Stopped reports whether the run should end at once.
	Stopped func() bool
	// Following is how many solves of a path will follow this one.
	Following int

	Warm, FineFloor bool
	Handover        Handover

	Epoch, Steps int
	Passes       float64
	Work         float64       // besides that of the passes
	Memory       int           // bytes in a stochastic method's vectors
	Excluded     time.Duration // spent outside the method

	Failure error  // why the engine ended as Failed
	Note    string // for the user
}

// Spent is all the work so far.
func (r *Run) Spent() float64 { return r.Passes*r.Fit.Work() + r.Work + epochWork*float64(r.Epoch) }

// Outside runs f with the method's clock stopped.
func (r *Run) Outside(f func()) {
	began := time.Now()
	f()
	r.Excluded += time.Since(began)
}

// ScaleOf is what a gap is relative to.
func (r *Run) ScaleOf(objective float64) float64 {
	if r.FineFloor {
		return max(math.Abs(objective), fineFloorShare*r.AtZero)
	}
	return max(math.Abs(objective), r.Floor())
}

// Goal is the largest gap that counts as converged at the objective.
func (r *Run) Goal(objective float64) float64 { return r.Tol * r.ScaleOf(objective) }

// Floor is the size below which an objective is near 0.
func (r *Run) Floor() float64 { return floorShare * r.AtZero }

// NearZero reports whether the objective is below the floor.
func (r *Run) NearZero(objective float64) bool { return math.Abs(objective) < r.Floor() }

// MeasureFloor finds F(0), at the cost of a pass.
func (r *Run) MeasureFloor() {
	zero := r.NewIterate()
	r.SetFloor(r.Fit.Value(zero.X2) + r.Measure(zero).Penalties)
}

// SetFloor takes F(0), without the targets' offset where that is nearly all of it.
func (r *Run) SetFloor(atZero float64) {
	if r.AtZero = math.Abs(atZero); r.Linear != nil {
		if value, ok := r.Linear.AtMeans(); ok && value > 0 {
			r.AtZero = min(r.AtZero, value)
		}
	}
}

// Better prefers the point that nearly meets the constraints, and then the lower objective, with
// what meeting them would cost.
func (r *Run) Better(v, than *Verdict) bool {
	if !kernel.Finite(v.Objective) || !kernel.Finite(v.Violation) {
		return false
	}
	if max(v.Violation, than.Violation) > max(r.Tol, FarViolation) {
		return v.Violation <= than.Violation
	}
	return !(v.Objective+2*math.Abs(v.Slack) > than.Objective+2*math.Abs(than.Slack))
}

// Afford refuses an allocation that the machine could not hold.
func (r *Run) Afford(what string, bytes float64, advice string) error {
	if limit := float64(r.MemoryLimit); limit > 0 && bytes > limit {
		return fault.Input("%s would need %.3g GB of memory, and %.3g GB is available: %s", what, bytes/1e9, limit/1e9, advice)
	}
	return nil
}

// HasRoomFor reports whether a structure that a method can do without may take this many bytes.
func (r *Run) HasRoomFor(bytes float64) bool {
	return r.MemoryLimit == 0 || bytes <= float64(r.MemoryLimit)/2
}

// HoldsMargins reports whether there is room for the three numbers for each margin that Newton's method keeps.
func (r *Run) HoldsMargins() bool {
	if r.Linear == nil || r.MemoryLimit == 0 {
		return true
	}
	rows := float64(r.Linear.Count)
	if peers := r.Peers(); peers != nil { // which must all choose alike
		rows /= float64(peers.Size())
	}
	return 3*8*rows*float64(r.Linear.Width) <= float64(r.MemoryLimit)
}
