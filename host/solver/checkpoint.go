package solver

import (
	"strings"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
)

// Checkpoint is a solve's whole state at the end of an epoch.
type Checkpoint struct {
	// Point is the best so far. It lets a version whose methods keep other variables go on too.
	Point Point
	// Arrays holds the driver's and the method's variables by name.
	Arrays map[string][]float64
}

// holds reports whether the name of some array has the prefix.
func (c *Checkpoint) holds(prefix string) bool {
	for name := range c.Arrays {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

func (d *driver) checkpoint() *Checkpoint {
	a := &state.Archive{Arrays: map[string][]float64{}}
	d.persist(a)
	best := instance.Iterate{X1: a.Arrays["best.x1"], X2: a.Arrays["best.x2"], Dual: a.Arrays["best.dual"]}
	return &Checkpoint{Point: Point(d.Leave(best)), Arrays: a.Arrays}
}

// restore reports whether the checkpoint holds every variable. If not, the driver is unusable.
func (d *driver) restore(c *Checkpoint) bool {
	a := &state.Archive{Arrays: c.Arrays, Loading: true}
	d.persist(a)
	return a.Missing == ""
}

func (d *driver) persist(a *state.Archive) {
	a.Ints("run.counts", &d.Epoch, &d.Steps, &d.watch.stuck, &d.watch.escaping, &d.watch.wild)
	a.Floats("run.numbers", &d.Passes, &d.AtZero, &d.watch.first, &d.watch.violation, &d.Work)
	a.Flags("run.flags", &d.Warm, &d.watch.feasible, &d.Handover.Tried)
	if d.Linear != nil && d.Linear.Shifted() { // without this mark, a checkpoint counts the intercept from 0
		a.Vector("run.shifted", nil)
	}
	a.List("run.previous", &d.watch.previous)
	d.best.Persist(a, "best.")
	d.engine.Verdict().Persist(a, "current.")
	d.engine.Persist(a)
}
