package solver

import (
	"cmp"
	"math"
	"time"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/fallback"
	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/internal/kernel"
)

// driver runs an engine until it converges, fails or uses up its budget.
type driver struct {
	*engine.Run
	*stopper
	observe func(Progress)
	began   time.Time
	budget  float64 // of passes, in place of the engine's default
	// parameters are the user's, for an engine that takes over.
	parameters sadmm.Parameters

	engine   engine.Engine
	chosen   candidate   // the zero value for a first-order method
	later    []candidate // to which it may give way
	best     engine.Verdict
	watch    watchdog
	culprits []int // of the verdict that ended the run
	resumed  bool  // the engine's verdict has been judged already
	fellBack bool  // the fallback ended the run
}

func (d *driver) drive() Status {
	for {
		if !d.resumed {
			if status := d.review(d.engine.Verdict()); status != "" {
				return status
			}
		}
		d.resumed = false
		exhausted := d.Passes >= d.mostPasses() && d.Epoch > 0
		handOver := d.fallbackIsDue(exhausted)
		if exhausted && !handOver {
			return d.outOfBudget(MaxPasses)
		}
		if d.agree(); !d.Stopped() {
			if d.Epoch++; !handOver {
				d.advance()
			} else if status := d.handOver(); status != "" {
				return status
			}
		}
		if d.Stopped() {
			if d.outOfTime() {
				return d.outOfBudget(MaxTime)
			}
			return Interrupted
		}
	}
}

// advance runs an epoch. A special engine that is stuck gives way to a general one, from the best point.
func (d *driver) advance() {
	if d.chosen.givesWay && d.engine.Verdict().Doubtful {
		from := d.NewIterate()
		from.Set(d.best.Point)
		d.Warm, d.Steps = true, 0 // Newton's method takes the steps for its own
		if d.pick(&choice{Run: d.Run, parameters: d.parameters, stop: d.stopper, from: &from}, d.later) == nil {
			return
		}
	}
	d.engine.Advance()
}

// fallbackIsDue is asked after each epoch. A budget that the user gave is not overrun.
func (d *driver) fallbackIsDue(exhausted bool) bool {
	if !d.Handover.Available() || exhausted && d.MaxPasses > 0 {
		return false
	}
	return exhausted || d.engine.Verdict().Doubtful || d.Spent() > d.Handover.Allowance
}

// handOver runs the fallback as one epoch. The engine goes on if that ends without a status.
func (d *driver) handOver() Status {
	v := fallback.Solve(d.Run, &d.best)
	if d.resumed = true; v == nil || d.Stopped() {
		return ""
	}
	if d.fellBack = v.Ended != ""; !d.fellBack {
		v.Gap, v.Bounded = math.Inf(1), false
	}
	return d.review(v)
}

// review judges an epoch, keeps its point if that is the best, and reports it.
func (d *driver) review(v *engine.Verdict) Status {
	d.learnFloor(v)
	if beaten := v.Objective - d.best.Objective - 2*math.Abs(d.best.Slack); d.Epoch > 0 && d.best.Violation <= d.Tol && beaten > v.Gap && !v.Bounded {
		v.Gap = beaten
	}
	status := d.watch.judge(v)
	if status == IllConditioned || status == Converged && d.NearZero(v.Objective) {
		if short := fallback.Shorten(d.Run, v); short != nil {
			v, status, d.fellBack = short, Converged, true
		}
	}
	if status == Unbounded || status == IllConditioned {
		d.culprits = v.Culprits
	}
	last := status == Converged || d.MaxPasses > 0 && d.Passes >= d.MaxPasses
	switch point := d.best.Point; {
	case d.Epoch == 0 && status != Converged:
		point.Fill(v.Point)
		d.best = *v
		d.best.Point = point
	case status != Converged && (status != IllConditioned || !d.fellBack) && !d.Better(v, &d.best):
	case last && d.chosen.lends:
		d.best = *v
		d.best.Mean = nil
	default:
		v.CopyTo(&d.best)
	}
	if d.observe != nil && kernel.Finite(v.Objective) {
		d.Outside(func() {
			p := d.progress(v)
			if status == "" {
				p.Checkpoint = d.checkpoint
			}
			d.observe(p)
		})
	}
	return status
}

func (d *driver) mostPasses() float64 {
	switch {
	case d.MaxPasses > 0:
		return d.MaxPasses
	case d.Tol == 0: // the time is then the whole budget
		return math.Inf(1)
	}
	return cmp.Or(d.budget, d.engine.DefaultPasses())
}

func (d *driver) outOfBudget(status Status) Status {
	if d.Tol == 0 {
		return Completed
	}
	return status
}

// learnFloor finds F(0). After a warm start that costs a pass, which a short solve can do without.
func (d *driver) learnFloor(v *engine.Verdict) {
	const shortSolve = 10
	if !d.Warm && d.Epoch == 0 {
		d.SetFloor(v.Objective)
	} else if d.Warm && d.Epoch == shortSolve {
		d.MeasureFloor()
	}
}

func (d *driver) progress(v *engine.Verdict) Progress {
	p := Progress{
		Epoch: d.Epoch, Steps: d.Steps, Passes: d.Passes, Seconds: (time.Since(d.began) - d.Excluded).Seconds(),
		Objective: v.Objective, Violation: v.Violation, Residual: v.Residual,
		Bounded: v.Bounded, Point: Point(d.Leave(v.Point)),
	}
	p.Nonzeros = kernel.Nonzeros(p.Point.Weights)
	if !(v.Gap <= 0) {
		if p.Gap = v.Gap / math.Abs(v.Objective); !(p.Gap <= d.Tol) {
			p.Gap = v.Gap / d.ScaleOf(v.Objective)
		}
	}
	if !kernel.Finite(p.Gap) {
		p.Gap, p.Bounded = math.Inf(1), false
	}
	if v.Mean != nil {
		mean := d.progress(v.Mean)
		mean.Seconds, p.Mean = p.Seconds, &mean
	}
	return p
}
