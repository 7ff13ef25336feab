package solver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/solver/internal/backfit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/newton"
	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

const auto = "auto"

// origin is what a run starts from. Any part may be nil.
type origin struct {
	start  *Point
	saved  *Checkpoint   // which the run is about to restore
	last   engine.Engine // of the last solve
	levels *backfit.Chooser
	spare  instance.Iterate // memory for the best point

	following int // solves that will follow
}

// choice is what an engine is started with.
type choice struct {
	*engine.Run
	origin
	parameters sadmm.Parameters
	stop       *stopper          // the run's, which those inside it share
	from       *instance.Iterate // nil until an engine asks for it
}

func (c *choice) point() *instance.Point { return (*instance.Point)(c.start) }

// iterate is the start as the engine's own vectors.
func (c *choice) iterate() instance.Iterate {
	if c.from == nil {
		last, _ := c.last.(*newton.Newton)
		from, warm := c.EnterIn(last.Retired(), c.point())
		c.from, c.Warm = &from, warm
	}
	return *c.from
}

// newDriver sets up a run with the engine that the options ask for.
func newDriver(ctx context.Context, in *instance.Instance, o Options, team *kernel.Team, from origin) (*driver, error) {
	name := cmp.Or(o.Name, auto)
	if !slices.Contains(Names(), name) {
		return nil, fault.Input("solver.name: %q is not one of %s", name, strings.Join(Names(), ", "))
	}
	if name == auto || name == sadmm.Adaptive {
		in = in.WithH2AsBlock()
	}
	stop := &stopper{ctx: ctx, peers: in.Peers()}
	r := &engine.Run{Instance: in, Tol: o.Tol, MaxPasses: o.MaxPasses, Seed: o.Seed, MemoryLimit: o.MemoryLimit, Team: team, Stopped: stop.stopped, Following: from.following}
	if err := affordVectors(r); err != nil {
		return nil, err
	}
	parameters := sadmm.Parameters{Beta: o.Beta, Lipschitz: o.Lipschitz, Rho: o.Rho, Sigma: o.Sigma, Batch: o.Batch, EpochLength: o.EpochLength, Ergodic: o.Ergodic, Own: o.Params}
	d := &driver{Run: r, stopper: stop, observe: o.Observe, parameters: parameters, watch: watchdog{Run: r, fixedStep: o.Lipschitz > 0}}
	c := &choice{Run: r, origin: from, parameters: parameters, stop: stop}
	var err error
	if name == auto {
		err = d.pick(c, candidates)
	} else {
		d.chosen.lends = true
		d.engine, err = sadmm.New(name, r, c.iterate(), parameters, referenceFor(ctx, r))
	}
	d.best.Point = r.NewIterateIn(from.spare) // of the instance that the engine has settled on
	return d, err
}

// pick gives the driver the first candidate that takes the problem. They look only at its shape and structure.
func (d *driver) pick(c *choice, among []candidate) error {
	for i, k := range among {
		if k.prefix != "" && c.saved != nil && !c.saved.holds(k.prefix) {
			continue
		}
		if e := k.start(c); e != nil {
			d.engine, d.chosen = e, k
			d.later = slices.DeleteFunc(slices.Clone(among[i+1:]), func(k candidate) bool { return !k.takesOver })
			return nil
		}
	}
	e, err := startAdaptive(c)
	if err == nil {
		d.engine, d.chosen = e, candidate{}
	}
	return err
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
