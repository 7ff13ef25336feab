package newton

import (
	"bytes"
	"reflect"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/kernel"
)

// inherit takes over the last solve's final pass and Hessian, if this one has the same loss and
// starts from the weights that it ended on, as the solves of a path do. It reports whether it did.
func (n *Newton) inherit(last *Newton) bool {
	if last == nil || last.Linear == nil || n.Linear == nil || last.Linear.Design != n.Linear.Design || !n.Warm {
		return false
	}
	// The Specs of callbacks are never deeply equal, and such a loss may well have changed.
	x, end := n.current.Point.X2, last.current.Point.X2
	if !reflect.DeepEqual(n.Loss.Spec(), last.Loss.Spec()) || !bytes.Equal(array.Bytes(x[:n.Weights]), array.Bytes(end[:n.Weights])) {
		return false
	}
	copy(x, end)
	n.retired = last.current.Point
	n.candidates, n.earlier = last.candidates, last.earlier+last.Passes
	n.Linear, n.Fit = last.Linear, last.Linear
	n.value, n.gradient, n.damping, n.sampleSize, n.length = last.value, last.gradient, last.damping, last.sampleSize, last.length
	n.residual, n.spare = last.residual, instance.Iterate{X1: kernel.Sized(last.spare.X1, n.X1Size), X2: last.spare.X2}
	n.onSet = last.onSet
	n.planPath(last.set.entries)
	n.screening, n.screened, n.listed, n.columnsRead = n.screens(), last.screened, last.listed, last.columnsRead
	if n.screened && !n.screening {
		n.Linear.Point.Gradient(n.gradient)
		n.screened = false
	}
	if n.copied && n.holdsAllColumns() {
		n.Linear.Columns.HoldAll()
	}
	if n.linearises() {
		n.linearised, n.curvature = last.linearised, last.curvature
		n.solutions = [2]solution{last.solutions[1], last.solution()}
	} else if last.linearised {
		n.Linear.Point.OwnSlopes()
		n.Linear.Point.Gradient(n.gradient)
		n.screened = false
	}
	_, dense := last.hessian.(*hessian.Dense)
	if n.plan != last.plan || !dense && !last.byColumns() {
		return true
	}
	n.set.place = last.set.place
	n.setEntries(last.set.entries)
	if n.factors = last.factors; dense || n.curvature != nil {
		n.hessian, n.exact, n.single, n.buildWork, n.drift = last.hessian, last.exact, last.single, last.buildWork, last.drift
	}
	return true
}

// Retired gives up the memory of an earlier solve's point, once. On a path, fresh vectors would cost as much as the
// steps. n may be nil.
func (n *Newton) Retired() (it instance.Iterate) {
	if n != nil {
		it, n.retired = n.retired, it
	}
	return it
}

// Persist implements engine.Engine. The names and their order are part of the checkpoint format.
func (n *Newton) Persist(a *state.Archive) {
	_, dense := n.hessian.(*hessian.Dense)
	a.Floats("newton.numbers", &n.value, &n.buildWork, &n.drift, &n.damping, &n.sampleSize, &n.length, &n.workScale, &n.judge.failedProofs)
	a.Flags("newton.flags", &n.exact, &n.fullStep, &dense, &n.copied, &n.onSet, &n.single)
	a.Mark("newton.wasCut", &n.wasCut)
	a.Mark("newton.linearised", &n.linearised)
	if _, saved := a.Arrays["newton.curvature"]; saved || !a.Loading && n.curvature != nil {
		n.curvature = kernel.Sized(n.curvature, n.Fit.Terms())
		a.Vector("newton.curvature", n.curvature)
	}
	a.Ints("newton.age", &n.age)
	a.List("newton.lengths", &n.lengths)
	a.Vector("newton.pull", n.residual)
	entries := n.set.entries
	a.Indices("newton.set", &entries, n.Size)
	expanded := false
	if n.Linear != nil {
		n.Linear.Hessians.Persist(a)
		expanded = n.Linear.Point.Persist(a, n.gradient, n.current.Point.X2)
	}
	if n.admm != nil {
		n.admm.Persist(a)
	}
	if n.products != nil {
		n.products.persist(a)
	}
	if n.Groups != nil { // without this mark, a checkpoint's set may split the groups
		a.Vector("newton.groups", nil)
	}
	if a.Mark("newton.screened", &n.screened); n.screened && n.Linear != nil {
		a.Vector("newton.gradient", n.gradient)
		n.Linear.Screen.Slack = kernel.Sized(n.Linear.Screen.Slack, n.Size)
		a.Vector("newton.slack", n.Linear.Screen.Slack)
	}
	if !a.Loading && dense {
		n.hessian.(*hessian.Dense).Save(a)
	}
	if a.Loading && a.Missing == "" {
		if n.rebuild(a, entries, dense, expanded); n.admm != nil {
			n.admm.Persist(a) // again, since a new Hessian restarts its count of work
		}
	}
	n.factors.Persist(a, len(entries))
}

// rebuild recomputes what a checkpoint leaves out because it reexpands from the rest.
func (n *Newton) rebuild(a *state.Archive, entries []int32, dense, expanded bool) {
	if n.onSet {
		if n.Linear.Point.OnSet(n.current.Point.X2, support(n.current.Point.X2)); !n.screened {
			n.Linear.Point.Gradient(n.gradient)
		}
	} else if !expanded {
		n.Fit.Expand(n.gradient, n.current.Point.X2)
	}
	if entries == nil {
		return
	}
	n.setEntries(entries)
	if dense {
		n.hessian = hessian.LoadDense(a, len(entries), n.Team)
		return
	}
	age, drift := n.age, n.drift
	if n.Quadratic() && n.plan == byCoordinates || n.curvature != nil { // any other is built anew in every epoch
		n.hessian = n.Linear.Hessians.ByColumns(datafit.Request{Set: n.set.entries, Curvature: n.curvature}).H
	} else if n.Quadratic() {
		n.buildHessian(true)
	}
	n.age, n.drift = age, drift
}
