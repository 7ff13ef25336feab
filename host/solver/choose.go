package solver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/solver/internal/backfit"
	"github.com/admmhost/admmhost/host/solver/internal/denoise"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/fallback"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/kinks"
	"github.com/admmhost/admmhost/host/solver/internal/newton"
	"github.com/admmhost/admmhost/host/solver/internal/pursuit"
	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/host/solver/internal/splitting"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

const auto = "auto"

// origin is what a run starts from. Any part may be nil.
type origin struct {
	start  *Point
	saved  *Checkpoint   // which the run is about to restore
	last   engine.Engine // of the last solve
	stop   *stopper      // the run's, which those inside it share
	levels *backfit.Chooser
	uncut  bool // cut pursuit has given up
}

// newDriver sets up a run with the engine that the options ask for.
func newDriver(ctx context.Context, in *instance.Instance, o Options, team *kernel.Team, from origin) (*driver, error) {
	stop := &stopper{ctx: ctx, peers: in.Peers()}
	from.stop = stop
	r := &engine.Run{Instance: in, Tol: o.Tol, MaxPasses: o.MaxPasses, Seed: o.Seed, MemoryLimit: o.MemoryLimit, Team: team, Stopped: stop.stopped}
	parameters := sadmm.Parameters{Beta: o.Beta, Lipschitz: o.Lipschitz, Rho: o.Rho, Sigma: o.Sigma, Batch: o.Batch, EpochLength: o.EpochLength, Ergodic: o.Ergodic, Own: o.Params}
	e, err := chooseEngine(ctx, r, cmp.Or(o.Name, auto), parameters, from)
	if err != nil {
		return nil, err
	}
	return &driver{
		Run: r, stopper: stop, observe: o.Observe, engine: e, parameters: parameters,
		best: engine.Verdict{Point: r.NewIterate()}, watch: watchdog{Run: r, fixedStep: o.Lipschitz > 0},
	}, nil
}

// chooseEngine looks only at the problem's shape and structure.
func chooseEngine(ctx context.Context, r *engine.Run, name string, parameters sadmm.Parameters, o origin) (engine.Engine, error) {
	if !slices.Contains(Names(), name) {
		return nil, fault.Input("solver.name: %q is not one of %s", name, strings.Join(Names(), ", "))
	}
	if name == auto || name == sadmm.Adaptive {
		r.Instance = r.WithH2AsBlock()
	}
	if err := affordVectors(r); err != nil {
		return nil, err
	}
	if name == auto && (o.saved == nil || denoise.Made(o.saved.Arrays)) {
		if d := denoise.New(r, (*instance.Point)(o.start)); d != nil {
			return d, nil
		}
	}
	from, warm := r.Enter((*instance.Point)(o.start))
	if r.Warm = warm; name != auto {
		return sadmm.New(name, r, from, parameters, referenceFor(ctx, r))
	}
	if o.saved == nil || splitting.Made(o.saved.Arrays) {
		if s := splitting.New(r, from); s != nil {
			if s.SuitsBarrier() {
				fallback.Plan(r)
			}
			return s, nil
		}
	}
	if o.levels != nil && (o.saved == nil || backfit.Made(o.saved.Arrays)) {
		last, _ := o.last.(*backfit.Engine)
		if e := o.levels.New(r, from, last); e != nil {
			return e, nil
		}
	}
	return generalEngine(r, from, parameters, o)
}

// generalEngine is auto's choice for any problem.
func generalEngine(r *engine.Run, from instance.Iterate, parameters sadmm.Parameters, o origin) (engine.Engine, error) {
	if kinks.Takes(r.Instance) {
		return kinkedEngine(r, from, parameters, o), nil
	}
	if !r.HoldsMargins() && r.Linear.Coupled {
		return sadmm.New(sadmm.Adaptive, r, from, parameters, nil)
	}
	fallback.Plan(r)
	last, _ := o.last.(*newton.Newton)
	if n := newton.New(r, from, last); n != nil {
		return n, nil
	}
	if n := newton.NewOnLift(r, from); n != nil {
		return n, nil
	}
	if !o.uncut && (o.saved == nil || pursuit.Made(o.saved.Arrays)) {
		if e := pursuit.New(r, from); e != nil {
			return e, nil
		}
	}
	if r.Linear != nil && r.Linear.Cox != nil { // which has no smaller batches
		parameters.Batch = r.Fit.Terms()
	}
	return sadmm.New(sadmm.Adaptive, r, from, parameters, nil)
}

// affordVectors refuses a problem whose variables and per-row numbers would not fit, before any
// of them is made. The multiples are about those that the methods keep.
func affordVectors(r *engine.Run) error {
	numbers := 10 * float64(r.Size+r.X1Size+r.DualSize)
	if r.Linear != nil && !r.Linear.Coupled { // softmax can do without
		numbers += 3 * float64(r.Linear.Held) * float64(r.Linear.Width)
	}
	return r.Afford(fmt.Sprintf("a solve with %d weights", r.Weights), 8*numbers, "use fewer features or outputs")
}
