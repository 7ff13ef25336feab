package solver

import (
	"context"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/newton"
	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
)

// referenceFor settles how far a first-order method is from the optimum, which its own multipliers
// are too rough to show: the default solver polishes a copy of its point for a lower bound.
func referenceFor(ctx context.Context, r *engine.Run) sadmm.Confirm {
	const (
		tighter = 20 // than the method's tolerance, so that the bound takes little of that
		// A pass of Newton's method includes a whole inner solve, and one that has not converged by now never will.
		newtonPasses = 300
		longer       = 5 // than the method itself, for any other engine
		// Beyond modestWork, some seconds, it may make only as many passes as the method has.
		modestWork = 3e10
	)
	return func(v *engine.Verdict) certify.Bound {
		start, none := Point(r.Leave(v.Point)), certify.Bound{Lower: math.Inf(-1)}
		d, err := newDriver(ctx, r.Instance, Options{Tol: r.Tol / tighter, Seed: r.Seed, MemoryLimit: r.MemoryLimit}, r.Team, origin{start: &start})
		if err != nil {
			return none
		}
		d.budget = newtonPasses
		if _, ok := d.engine.(*newton.Newton); !ok {
			d.budget = max(d.budget, longer*r.Passes)
		}
		d.budget = min(d.budget, max(r.Passes, modestWork/r.Fit.Work()))
		if status := d.drive(); status == Infeasible || status == Unbounded {
			v.Ended, v.Culprits = engine.Status(status), d.culprits
		} else if best := &d.best; best.Violation <= r.Tol && best.Gap <= r.Goal(best.Objective)/2 {
			return certify.Bound{Lower: best.Objective - best.Gap, Proven: best.Bounded}
		}
		return none
	}
}
