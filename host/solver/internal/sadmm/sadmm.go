// Package sadmm holds the first-order methods: ACC-SADMM, its adaptive form, and whatever is written
// on sdk/method, as the paper's baselines are.
package sadmm

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Parameters are those that the user gave. A zero leaves one to be chosen from the data.
type Parameters struct {
	Beta, Lipschitz, Rho float64
	Sigma                *float64 // zero is a usable value
	Batch, EpochLength   int
	Ergodic              bool // report the running mean too
	// Own holds those that the method declares, but σ.
	Own map[string]float64
}

// Confirm runs a reference solve, by the default solver, from a copy of v.Point. If that finds the
// problem Infeasible or Unbounded, it sets v.Ended and v.Culprits; it changes nothing else in v.
// If the solve's best point has a violation within Tol and a gap within half the goal, it returns
// {Objective - Gap, Bounded} of that point. In every other case it returns {-Inf, false}.
type Confirm func(v *engine.Verdict) certify.Bound

// New starts one of the Methods at from, which it keeps.
// confirm is nil where the method is itself the default solver, whose estimate goes to certify.Confirm.
func New(name string, run *engine.Run, from instance.Iterate, p Parameters, confirm Confirm) (engine.Engine, error) {
	m := find(name)
	if err := p.check(m); err != nil {
		return nil, err
	}
	if confirm != nil && run.Linear != nil && run.Loss.Traits().Kinked && !m.Subgradients {
		return nil, kinkRefusal(name)
	}
	s := newStepper(run, p)
	kernel.Populate(run.Team, from.X1)
	kernel.Populate(run.Team, from.X2)
	started, err := s.start(m, from)
	if err != nil {
		return nil, err
	}
	f := &firstOrder{stepper: s, name: name, algorithm: started, confirm: confirm, bound: certify.Bound{Lower: math.Inf(-1)}}
	f.current.Point = from
	s.Outside(func() {
		if s.H2 != nil && s.H2.Traits().Constraint {
			s.H2.Prox(from.X2[:s.Weights], from.X2[:s.Weights], s.Cols, instance.ProjectionStep)
		}
		f.evaluate(&f.current)
	})
	return f, nil
}
