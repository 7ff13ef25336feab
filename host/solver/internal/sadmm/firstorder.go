package sadmm

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/method"
)

// algorithm is a first-order method. It only takes steps: firstOrder finishes and judges its points,
// and the driver stops it.
type algorithm interface {
	epoch() outputs
	// String says how it is set up.
	String() string
}

// outputs are a method's points at the end of an epoch.
type outputs struct {
	point   *method.Point // its answer
	pattern *method.Point // its last prox outputs
	dual    method.Vector
	mean    *method.Point // of all its iterates, or nil
	doubt   float64       // a part of the gap that the objective's history may not show

	failure     error // the method panicked or broke a rule, and the rest is unset
	lostBy      int   // the step by which its iterate was not finite, or 0
	lostForGood bool  // and nothing will bring that back
}

// firstOrder is the engine that runs a method.
type firstOrder struct {
	*stepper
	name      string
	algorithm algorithm
	current   engine.Verdict
	history   []float64 // of the objective

	confirm     Confirm
	confirmedAt float64       // the passes at its last call
	bound       certify.Bound // what it found
}

func (f *firstOrder) Verdict() *engine.Verdict { return &f.current }

func (f *firstOrder) Describe() (name, detail string) { return f.name, f.algorithm.String() }

// DefaultPasses gives a small problem some seconds, and a large one thousands of passes.
func (f *firstOrder) DefaultPasses() float64 {
	stepWork := 10*float64(f.Size+f.DualSize) + 2000
	return max(3000, math.Round(3e10/(f.Fit.Work()+stepWork*float64(f.Fit.Terms())/float64(f.batch))))
}

func (f *firstOrder) Advance() {
	f.choosePrecision(f.history)
	out := f.algorithm.epoch()
	if f.Stopped() || f.endsBadly(out) {
		return
	}
	f.Outside(func() {
		v := &f.current
		slack := f.judge(v, out.point, out.pattern, out.dual)
		if f.Ergodic && out.mean != nil {
			v.Mean = &engine.Verdict{Point: f.NewIterate()}
			f.judge(v.Mean, out.mean, out.mean, out.dual)
		}
		f.history = append(f.history, v.Objective)
		v.Gap = f.estimate() + out.doubt + math.Abs(slack) + math.Abs(v.Slack)
		f.confirmGap(v)
	})
}

// endsBadly notes what went wrong in an epoch, and ends the run if it cannot go on.
func (f *firstOrder) endsBadly(out outputs) bool {
	if out.lostBy == 0 {
		f.Note = ""
	} else if f.Note == "" {
		f.Note = fmt.Sprintf("the iterate of %s was NaN or infinite by step %d", f.name, out.lostBy)
		if slices.ContainsFunc(registered, func(m method.Method) bool { return m.Name == f.name }) {
			f.Note += "; if a shorter step does not help, look in its code for 0/0, or a root or logarithm below 0"
		}
	}
	switch {
	case out.failure != nil:
		f.Failure, f.current.Ended = out.failure, engine.Failed
	case out.lostForGood:
		f.current.Ended = engine.Diverged
	default:
		return false
	}
	f.current.Objective = math.NaN() // so that it is neither traced nor kept
	return true
}

// judge finishes a point into v and evaluates it. It returns λᵀr at the unfinished point.
func (f *firstOrder) judge(v *engine.Verdict, p, pattern *method.Point, dual method.Vector) (slack float64) {
	v.Residual = 0
	for j, b := range f.Blocks {
		r := f.blockResidual(p, j)
		v.Residual, slack = math.Hypot(v.Residual, r.Norm()), slack+cut(dual, b.Dual).Dot(r)
	}
	method.VectorIn(f.queue, v.Point.X1).Set(p.X1)
	method.VectorIn(f.queue, v.Point.X2).Set(p.X2)
	v.Point.Dual = dual.Entries() // which stays as it is until the next epoch
	if p.All.Finite() {
		instance.Finish(f.Instance, v.Point.X2, pattern.X1.Entries(), pattern.X2.Entries())
		for _, b := range f.Blocks {
			if !b.Penalty && b.H1 != nil { // the weights do not determine its x1, and a mean would lose the zeros
				copy(b.X1.Of(v.Point.X1), b.X1.Of(pattern.X1.Entries()))
			}
		}
	}
	f.evaluate(v)
	return slack
}

func (f *firstOrder) evaluate(v *engine.Verdict) {
	v.Measures = f.Measure(v.Point)
	v.Objective, v.Gap, v.Bounded = f.sum.Value(v.Point.X2)+v.Penalties, math.Inf(1), false
}

// estimate guesses the gap from how far the objective has moved over the last half of the run.
// At the O(1/epochs) rate that is the gap, and at any faster rate it is more.
func (f *firstOrder) estimate() float64 {
	const leastLag, samples, safety = 5, 16, 10
	last := len(f.history) - 1
	lag := max(last/2, leastLag)
	if lag > last {
		return math.Inf(1)
	}
	moved := 0.0
	for k := 1; k <= samples; k++ {
		moved = max(moved, math.Abs(f.history[last-lag*k/samples]-f.history[last]))
	}
	return safety * moved
}

// confirmGap replaces the estimate of the gap in v by a bound, for which the method's own multipliers are
// too rough. A reference solve that found none is repeated when the run has gone on three times as long.
func (f *firstOrder) confirmGap(v *engine.Verdict) {
	const near = 3000 // times the goal
	goal := f.Goal(v.Objective)
	early := f.confirm == nil && f.worthProving(v)
	if f.isRounded() && f.Tol > 0 && (early || v.Gap <= goal || v.Objective-f.bound.Lower <= 2*goal) { // a claim needs every digit
		v.Objective = f.Fit.Value(v.Point.X2) + v.Penalties
	}
	if f.confirm == nil && v.Gap <= goal && v.Violation <= f.Tol {
		certify.Confirm(f.Run, v)
	} else if early {
		f.confirmedAt = f.Passes
		certify.Prove(f.Run, v)
	}
	if f.confirm == nil || f.Tol == 0 {
		return
	}
	if !kernel.Finite(f.bound.Lower) && f.Passes > 3*f.confirmedAt && v.Gap <= near*goal {
		f.confirmedAt, v.Ended = f.Passes, ""
		f.bound = f.confirm(v)
	}
	if kernel.Finite(f.bound.Lower) {
		v.Gap, v.Bounded = max(v.Objective-f.bound.Lower, 0)+math.Abs(v.Slack), f.bound.Proven
	} else if v.Gap <= goal {
		v.Gap = math.Inf(1)
	}
}

// worthProving reports whether the objective has all but stopped, long before the estimate can tell. Attempts
// are spaced so that they take a small share of the run.
func (f *firstOrder) worthProving(v *engine.Verdict) bool {
	const still, spacing = 0.01, 1.15
	last := len(f.history) - 1
	return last > 0 && f.Linear != nil && f.Passes > spacing*f.confirmedAt && v.Violation <= f.Tol &&
		math.Abs(f.history[last]-f.history[last-1]) < still*f.Goal(v.Objective)
}

func (f *firstOrder) Persist(a *state.Archive) {
	name := f.name + "."
	for i, v := range f.vectors {
		if v.Len() > 0 {
			a.Vector(fmt.Sprint(name, i), v.Entries())
		}
	}
	scalars := append([]*float64{&f.lipschitz, &f.typicalWeight, &f.bound.Lower, &f.confirmedAt}, f.scalars...)
	if a.Loading && len(a.Arrays[name+"scalars"]) == len(scalars)+1 && (f.name == "stoc-admm" || f.name == "opt-admm") {
		scalars = append(scalars, new(float64)) // an older checkpoint ends with σ, which follows from the rest
	}
	a.Floats(name+"scalars", scalars...)
	a.Flags(name+"flags", &f.bound.Proven)
	a.Vector(name+"beta", f.beta)
	a.Vector(name+"smoothness", f.smoothness)
	a.List(name+"history", &f.history)

	seed, _ := f.random.MarshalBinary() // which never fails
	bytes := make([]float64, len(seed))
	for i, b := range seed {
		bytes[i] = float64(b)
	}
	a.Vector(name+"random", bytes)
	for i, b := range bytes {
		seed[i] = byte(b)
	}
	if f.random.UnmarshalBinary(seed) != nil {
		a.Missing = name + "random"
	}
}
