// Package kinks solves problems whose loss has a corner, such as the hinge or the pinball loss, as
// docs/engines.md describes. Dual coordinate ascent goes first where a ridge holds every weight. The
// method of multipliers takes every other problem, and goes on where the ascent is slow.
package kinks

import (
	"math"
	"reflect"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/state"
)

// Engine runs one method or the other.
type Engine struct {
	*solve
	ascent      *ascent // nil where it does not suit the problem, or has given way
	multipliers multipliers
	// start is where the method of multipliers begins if the ascent has found nothing better.
	start engine.Verdict
}

// Takes reports whether the problem has a kinked loss.
func Takes(in *instance.Instance) bool { return in.Linear != nil && in.Loss.Traits().Kinked }

// New starts from the iterate, and from the slopes of the last solve, which may be nil, if this one is the
// next of a path. If the problem has general blocks, their lift becomes the run's instance.
func New(r *engine.Run, from instance.Iterate, smooth Smooth, last *Engine) *Engine {
	if lifted := instance.Lifted(r.Instance); lifted != nil {
		start := lifted.Lift.Raise(r.Leave(from))
		r.Instance = lifted
		from, _ = r.Enter(start)
	}
	size := len(r.Linear.Targets())
	s := &solve{
		Run: r, products: matrix.NewProducts(r.Linear.Design), margins: make([]float64, size),
		current: engine.Verdict{Point: from, Gap: math.Inf(1)}, bound: certify.Bound{Lower: math.Inf(-1)},
	}
	s.evaluate()
	gap := math.Inf(1)
	if r.Warm && last != nil && last.Linear.Design == r.Linear.Design && reflect.DeepEqual(last.Loss.Spec(), r.Loss.Spec()) {
		s.slopes, gap = slices.Clone(last.finalSlopes()), pathGap
	}
	e := &Engine{solve: s, ascent: newAscent(s), multipliers: multipliers{solve: s, smooth: smooth}, start: engine.Verdict{Point: r.NewIterate()}}
	if s.current.CopyTo(&e.start); e.ascent == nil {
		e.multipliers.begin(gap)
	}
	return e
}

func (e *Engine) finalSlopes() []float64 {
	if e.ascent != nil {
		return e.ascent.meanSlopes()
	}
	return e.slopes
}

// Verdict implements engine.Engine.
func (e *Engine) Verdict() *engine.Verdict { return &e.current }

// DefaultPasses implements engine.Engine.
func (e *Engine) DefaultPasses() float64 { return defaultPasses }

// Describe implements engine.Engine.
func (e *Engine) Describe() (method, detail string) {
	if e.ascent != nil {
		return "dual-ascent", "coordinate ascent on a working set of rows"
	}
	return "multipliers", "Newton's method on a smoothed loss"
}

// Advance implements engine.Engine.
func (e *Engine) Advance() {
	if e.ascent != nil && e.ascent.stalled {
		e.giveWay()
	}
	if e.ascent != nil {
		e.ascent.advance()
	} else {
		e.multipliers.advance()
	}
	if e.converged() && !e.Stopped() {
		e.finish()
	}
}

// giveWay hands the ascent's point and slopes to the method of multipliers, unless the start was better.
func (e *Engine) giveWay() {
	gap := e.current.Gap / e.ScaleOf(e.current.Objective)
	if e.slopes, e.ascent = e.ascent.meanSlopes(), nil; !e.Better(&e.current, &e.start) {
		e.start.CopyTo(&e.current)
		e.slopes, gap = nil, math.Inf(1)
	}
	e.evaluate()
	e.multipliers.begin(gap)
}

// Persist implements engine.Engine.
func (e *Engine) Persist(a *state.Archive) {
	ascending := e.ascent != nil
	a.Flags("kinks.flags", &ascending, &e.bound.Proven)
	a.Floats("kinks.numbers", &e.value, &e.bound.Lower)
	switch {
	case !ascending:
		e.ascent = nil
		e.multipliers.persist(a)
		if a.Loading { // the next round chooses its rows by their margins
			e.findMargins()
		}
	case e.ascent == nil:
		a.Missing = "ascent"
	default:
		e.start.Persist(a, "kinks.start.")
		e.ascent.persist(a)
	}
}
