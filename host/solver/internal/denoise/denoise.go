// Package denoise solves for a least-squares signal without Newton's models: by one prox where that
// is the answer, under total variation on a graph by exact solves along its paths, and a trend by its knots or on its dual.
//
// Its methods work on the objective times the number of rows, so that a row's mean weight is 1.
package denoise

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Denoiser is the engine. Its verdict is Doubtful once it cannot close the gap.
type Denoiser struct {
	*signal
	detail string
	// Both methods are nil where the first verdict is already the answer.
	split    *splitting
	interior *interior
	schedule schedule
	current  engine.Verdict
}

// New is nil for a problem of another kind. The start may be nil.
func New(r *engine.Run, start *instance.Point) *Denoiser {
	s := newSignal(r)
	if s == nil {
		return nil
	}
	d := &Denoiser{signal: s, schedule: newSchedule(r.Tol)}
	judged := false
	switch {
	case s.trend != nil:
		d.detail, d.current.Point = "an active set of knots", s.newPoint()
		if s.fitLine(d.current.Point) {
			d.judge()
			judged = d.current.Gap <= d.Goal(d.current.Objective) || d.Stopped()
		}
		if !judged {
			return d.beginInterior()
		}
	case s.variations == nil:
		d.detail, d.current.Point = "one prox", s.newPoint()
		s.applyProx(d.current.Point)
	case s.plainGrid().Lines == 1 && s.Cols == 1:
		d.detail, d.current.Point = "a taut string", s.newPoint()
		judged = s.solveChain(&d.current)
	default:
		trunk, branches := cover(s)
		if trunk == nil {
			return nil
		}
		d.split = newSplitting(s, trunk, branches)
		if branches.size() > 0 {
			d.begin(start)
			return d
		}
		d.detail, d.current.Point = "a taut string on each chain", s.newPoint()
		d.split.solveTrunk(d.current.Point)
		d.split = nil
	}
	d.Warm, d.Passes = true, 1 // Warm, as the first verdict is not at 0
	if !judged {
		d.judge()
	}
	d.current.Doubtful = d.Tol > 0
	return d
}

// beginInterior is nil for an operator that is not banded.
func (d *Denoiser) beginInterior() *Denoiser {
	if d.interior = newInterior(d.signal); d.interior == nil {
		return nil
	}
	d.current = engine.Verdict{}
	d.begin(nil)
	d.detail = "an interior-point method on a band"
	return d
}

// begin reports the start, and hands it to the splitting.
func (d *Denoiser) begin(start *instance.Point) {
	d.detail = "ADMM on taut strings along the graph's paths"
	v := &d.current
	if v.Point, d.Warm = d.Enter(start); d.Warm {
		d.split.startAt(v.Point)
	}
	v.Measures = d.Measure(v.Point)
	v.Objective, v.Gap = d.loss(v.Point.X2)+v.Penalties, math.Inf(1)
}

// judge completes a point that has its weights and flows, and evaluates it.
func (d *Denoiser) judge() {
	v := &d.current
	d.centreAbsent(v.Point.X2)
	d.complete(v.Point)
	v.Measures = d.Measure(v.Point)
	v.Objective = d.loss(v.Point.X2) + v.Penalties
	v.Gap, v.Bounded = d.gap(v)
	if d.AtZero == 0 && !(v.Gap <= d.Goal(v.Objective)) && kernel.Finite(v.Objective) {
		d.MeasureFloor()
	}
}

// Advance takes steps until the gap is likely to have closed. As in Newton's method, an epoch's
// inner steps count as one pass.
func (d *Denoiser) Advance() {
	if d.interior != nil && d.Passes == 0 {
		if d.interior.solve(d.signal, d.current.Point); !d.Stopped() {
			d.judge()
			d.current.Doubtful = d.Tol > 0
		}
	}
	if d.split == nil {
		d.Passes++
		return
	}
	for step := range int(d.schedule.length) {
		if d.Stopped() {
			return
		}
		d.split.step(d.schedule.penalty(step))
		d.Steps++
	}
	d.Passes++
	v := &d.current
	d.split.finish(v.Point)
	d.judge()
	d.schedule.plan(d.Steps, v.Gap/d.ScaleOf(v.Objective), d.Tol)
	v.Doubtful = d.Tol > 0 && d.schedule.stuck(d.Steps, v.Gap)
}

// Verdict implements engine.Engine.
func (d *Denoiser) Verdict() *engine.Verdict { return &d.current }

// Describe implements engine.Engine.
func (d *Denoiser) Describe() (method, detail string) { return "denoise", d.detail }

// DefaultPasses implements engine.Engine.
func (d *Denoiser) DefaultPasses() float64 { return 1000 }

// Persist implements engine.Engine.
func (d *Denoiser) Persist(a *state.Archive) {
	s := &d.schedule
	a.Floats("denoise.schedule", &s.length, &s.least, &s.most, &s.markStep, &s.markGap)
	if d.split != nil {
		a.Vector("denoise.trunk", d.split.x)
		a.Vector("denoise.copies", d.split.copies)
		a.Vector("denoise.multipliers", d.split.multipliers)
	}
}
