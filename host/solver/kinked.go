package solver

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/fallback"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/kinks"
	"github.com/admmhost/admmhost/host/solver/internal/newton"
	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/internal/cone"
)

// startKinked takes every kinked loss.
func startKinked(c *choice) engine.Engine {
	const usualRounds = 8 // each of which is as much work as a smooth solve
	if !kinks.Takes(c.Instance) {
		return nil
	}
	if _, ok := c.Loss.(cone.Loss); ok { // the barrier method would take any other for a smooth one
		fallback.Plan(c.Run)
		c.Handover.Allowance *= usualRounds
	}
	last, _ := c.last.(*kinks.Engine)
	return kinks.New(c.Run, c.iterate(), smoothSolver(c.stop, c.parameters), last)
}

// smoothSolver solves one round of the method of multipliers. It has no fallback, since the true
// problem's would cost the same.
func smoothSolver(stop *stopper, parameters sadmm.Parameters) kinks.Smooth {
	// A round that takes over this share of its engine's budget is reported, and goes on in the next epoch.
	const share = 0.2
	return func(r *engine.Run, from instance.Iterate) *engine.Verdict {
		d := &driver{Run: r, stopper: stop, best: engine.Verdict{Point: r.NewIterate()}, watch: watchdog{Run: r}}
		if n := newton.New(r, from, nil); n != nil {
			d.engine = n
		} else if d.engine, r.Failure = sadmm.New(sadmm.Adaptive, r, from, parameters, nil); r.Failure != nil {
			return &engine.Verdict{Point: from}
		}
		d.budget = share * d.engine.DefaultPasses()
		d.observe = endWhenStill(d)
		status := d.drive()
		d.best.Ended, d.best.Culprits = engine.Status(status), d.culprits
		return &d.best
	}
}

// endWhenStill takes away the budget of a round in which neither the objective nor the gap moves any more.
func endWhenStill(d *driver) func(Progress) {
	const mostStill, rounding = 8, 1e-14
	last, still := Progress{Gap: math.Inf(1)}, 0
	return func(p Progress) {
		if still++; p.Gap < last.Gap/2 || math.Abs(p.Objective-last.Objective) > rounding*math.Abs(p.Objective) {
			last, still = p, 0
		} else if still == mostStill {
			d.budget = d.Passes
		}
	}
}
