package kinks

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Smooth solves a problem with a smooth loss, within a budget of its own and with no change in the
// instance. It returns its best point, with the status in Ended.
type Smooth func(r *engine.Run, from instance.Iterate) *engine.Verdict

// multipliers is the method of multipliers (Rockafellar 1976) on the loss alone. With slopes u, a round
// puts in place of each margin's loss the greatest
//
//	s·(z - y) - width·(s - u)²/2
//
// over its slopes s, solves that smooth problem, and takes the best s as the next u. The smooth loss is
// nowhere above the true one, so each round's lower bound is one on the true optimum too.
type multipliers struct {
	*solve
	smooth Smooth
	// scale is the size of a residual at the start, and tol the next round's tolerance.
	width, scale, tol float64
	// idle counts the rounds since the gap was last halved, to record.
	idle   int
	record float64
}

// begin chooses the first width for a point with about the given relative gap.
func (m *multipliers) begin(gap float64) {
	if m.slopes == nil {
		m.slopes = make([]float64, len(m.margins))
	}
	m.scale = m.residualScale()
	m.width, m.tol, m.record = m.scale*max(min(3*math.Sqrt(gap), 1), leastWidth), min(max(gapShare*gap, goalShare*m.Tol), firstTol), math.Inf(1)
}

func (m *multipliers) advance() {
	r, v := m.round(), &m.current
	found := m.solveAggregated(r)
	if found == nil {
		found = m.solveWhole(r)
	}
	if m.Stopped() {
		return
	}
	switch {
	case found.Ended == engine.Infeasible, found.Ended == engine.Unbounded: // the two losses differ by a bounded amount
		v.Ended, v.Culprits = found.Ended, found.Culprits
	case found.Ended == engine.Converged, found.Gap < v.Gap && found.Violation <= r.Tol: // or only its proof fell short
		m.update(r, found)
	}
	m.findGap()
	m.plan(found.Ended == engine.Converged)
}

// solveWhole leaves the round's answer as the current point, unless the run has been stopped.
func (m *multipliers) solveWhole(r *engine.Run) *engine.Verdict {
	from := m.NewIterate()
	from.Set(m.current.Point)
	found := m.smooth(r, from)
	m.Passes, m.Steps, m.Work = m.Passes+r.Passes, m.Steps+r.Steps, m.Work+r.Spent()-r.Passes*r.Fit.Work()
	if !m.Stopped() {
		m.current.Point = found.Point
		m.evaluate()
	}
	return found
}

// round sets up the smooth problem. Its loss is the rounded one with moved targets, which is the
// one above but for the constant width·u²/2.
func (m *multipliers) round() *engine.Run {
	targets := make([]float64, len(m.slopes))
	kernel.Combine(targets, 1, m.Linear.Targets(), -m.width, m.slopes)
	in, p := *m.Instance, *m.Problem
	p.Loss = rounded(m.Loss, m.width)
	in.Problem, in.Linear = &p, m.Linear.WithCorner(p.Loss, targets)
	in.Fit = in.Linear
	return &engine.Run{
		Instance: &in, Tol: max(m.tol, leastTol), Seed: m.Seed + uint64(m.Steps), Warm: m.Warm || m.Epoch > 1,
		MemoryLimit: m.MemoryLimit, Team: m.Team, Stopped: m.Stopped, FineFloor: m.FineFloor,
	}
}

func rounded(l loss.Loss, width float64) loss.Loss {
	if masked, ok := l.(problem.Masked); ok {
		return problem.Mask(rounded(masked.Observed(), width))
	}
	return l.(loss.Kinked).Rounded(width)
}

// update takes the bound and the slopes of a round.
func (m *multipliers) update(r *engine.Run, found *engine.Verdict) {
	constant := m.width / 2 * m.meanOfMargins(func(k int) float64 { return m.slopes[k] * m.slopes[k] })
	targets := r.Linear.Targets()
	r.Loss.Eval(nil, m.slopes, m.margins, targets, m.Linear.Width)
	size := m.meanOfMargins(func(k int) float64 { // of the conjugate's terms, since the moved targets are rounded
		if m.slopes[k] == 0 { // as it is where a target is missing
			return 0
		}
		return math.Abs(m.slopes[k] * targets[k])
	})
	if found.Bounded || found.Ended == engine.Converged {
		m.raiseBound(certify.Bound{Lower: found.Objective - found.Gap - constant - rounding*(constant+size/4), Proven: found.Bounded})
	}
}

// plan sets the next round's width and tolerance, and asks for the fallback if no round will do.
func (m *multipliers) plan(converged bool) {
	v := &m.current
	if m.idle++; v.Gap < m.record/2 {
		m.idle, m.record = 0, v.Gap
	}
	goal := m.Goal(v.Objective)
	if v.Gap <= goal && !v.Bounded && m.MadeOfAtoms() && m.Handover.Cheap(m.Spent()) { // atoms are owed a proof
		v.Gap, m.idle = 2*goal, mostIdleRounds
	}
	if v.Doubtful = m.idle >= mostIdleRounds; !converged {
		// A wider corner is easier, and its slopes have more digits for the proof.
		m.width, m.tol = min(widening*m.width, m.scale), max(m.tol, 2*goalShare*m.Tol)
		return
	}
	by := min(narrowing, 1+math.Sqrt(v.Gap/goal))
	if m.width /= by; m.Loss.Traits().Targets != loss.TwoClasses {
		m.width = min(m.width, math.Abs(v.Objective)/float64(m.Linear.Width)) // the first fit may leave far smaller residuals
	}
	m.width = max(m.width, leastWidth*m.scale)
	if m.tol = min(m.tol, max(gapShare*v.Gap/m.ScaleOf(v.Objective), goalShare*m.Tol)); m.idle > 0 {
		m.tol *= gapShare // an error in the point costs the true loss a term of first order, and the rounded one less
	}
}

// persist saves every peer's slopes, since only one of them writes the checkpoint.
func (m *multipliers) persist(a *state.Archive) {
	a.Floats("multipliers.numbers", &m.width, &m.scale, &m.tol, &m.record)
	a.Ints("multipliers.idle", &m.idle)
	f := m.Linear
	if !a.Loading {
		a.Vector("multipliers.slopes", f.Join(m.slopes))
		return
	}
	all := make([]float64, f.Count*f.Width)
	a.Vector("multipliers.slopes", all)
	m.slopes = f.Span(all, f.Before, f.Before+f.Held)
}
