package solver

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/admmhost/admmhost/internal/kernel"
)

// engine is what the driver runs: a first-order method with its judge, or Newton's.
type engine interface {
	// verdict describes the finished point of the last epoch, or of the start.
	verdict() *verdict
	// advance runs one epoch. It may give up part-way once the run is stopped.
	advance()
	describe() (method, detail string)
	// defaultPasses is a budget in which solvable problems converge.
	defaultPasses() float64
}

// verdict is what an engine knows about its finished point.
type verdict struct {
	measures
	point     iterate
	objective float64
	gap       float64 // objective - optimum, or +Inf
	bounded   bool    // gap is proven
	residual  float64
	// ended is set where the engine can tell that going on is useless.
	ended Status
	mean  *verdict
}

// run is one solve: the problem, the settings, and the count of the work done.
type run struct {
	*instance
	Options
	ctx  context.Context
	team *kernel.Team
	warm bool

	began    time.Time
	excluded time.Duration // spent outside the method
	epoch    int
	steps    int
	passes   float64
	memory   int
	atZero   float64 // |F(0)|, or 0 while it is unknown
}

var errOutOfTime = errors.New("solver.max_time has passed")

func (r *run) stopped() bool { return r.ctx.Err() != nil }

// floorShare of |F(0)| stands for |F| where F nears 0.
const floorShare = 1e-12

// scaleOf is what a gap is relative to.
func (r *run) scaleOf(objective float64) float64 {
	return max(math.Abs(objective), floorShare*r.atZero)
}

// goal is the largest gap that counts as converged at the objective.
func (r *run) goal(objective float64) float64 { return r.Tol * r.scaleOf(objective) }

// drive runs the engine until it converges, fails or uses up its budget.
func (r *run) drive(e engine) Result {
	best, status := r.iterateUntilEnd(e, r.budget(e))
	result := Result{Progress: r.progress(best), Status: status, Memory: r.memory}
	result.Method, result.Detail = e.describe()
	return result
}

func (r *run) budget(e engine) float64 {
	switch {
	case r.MaxPasses > 0:
		return r.MaxPasses
	case r.MaxTime > 0:
		return math.Inf(1)
	}
	return e.defaultPasses()
}

func (r *run) iterateUntilEnd(e engine, budget float64) (*verdict, Status) {
	best, watch := &verdict{point: r.newIterate()}, watchdog{run: r}
	for {
		v := e.verdict()
		r.learnFloor(v)
		status := watch.judge(v)
		if r.epoch == 0 || status == Converged || r.better(v, best) {
			v.copyTo(best)
		}
		if r.Observe != nil && finite(v.objective) {
			r.outside(func() { r.Observe(r.progress(v)) })
		}
		if status == "" && r.passes >= budget {
			status = r.outOfBudget(MaxPasses)
		}
		if status == "" && !r.stopped() {
			r.epoch++
			e.advance()
		}
		if status != Converged && r.stopped() {
			status = Interrupted
			if errors.Is(context.Cause(r.ctx), errOutOfTime) {
				status = r.outOfBudget(MaxTime)
			}
		}
		if status != "" {
			return best, status
		}
	}
}

func (r *run) outOfBudget(status Status) Status {
	if r.Tol == 0 {
		return Completed
	}
	return status
}

// learnFloor finds F(0). After a warm start that costs a pass, which a short solve can do without.
func (r *run) learnFloor(v *verdict) {
	const shortSolve = 10
	if !r.warm && r.epoch == 0 {
		r.atZero = math.Abs(v.objective)
	} else if r.warm && r.epoch == shortSolve {
		zero := r.newIterate()
		r.atZero = math.Abs(r.sum.Value(zero.x2) + r.measure(zero).penalties)
	}
}

// better prefers the point that meets the constraints, and then the lower objective.
func (r *run) better(v, than *verdict) bool {
	if !finite(v.objective) || !finite(v.violation) {
		return false
	}
	if worst := max(v.violation, than.violation); worst > max(r.Tol, 1e-9) {
		return v.violation <= than.violation
	}
	return !(v.objective > than.objective)
}

func (v *verdict) copyTo(dst *verdict) {
	point := dst.point
	point.set(v.point)
	*dst = *v
	dst.point, dst.mean = point, nil
}

// outside runs f with the method's clock stopped.
func (r *run) outside(f func()) {
	began := time.Now()
	f()
	r.excluded += time.Since(began)
}

func (r *run) progress(v *verdict) Progress {
	p := Progress{
		Epoch: r.epoch, Steps: r.steps, Passes: r.passes, Seconds: (time.Since(r.began) - r.excluded).Seconds(),
		Objective: v.objective, Violation: v.violation, Residual: v.residual,
		Bounded: v.bounded, Nonzeros: nonzeros(v.point.x2[:r.weights]), Point: r.leave(v.point),
	}
	if !(v.gap <= 0) {
		p.Gap = v.gap / r.scaleOf(v.objective)
	}
	if !finite(p.Gap) {
		p.Gap, p.Bounded = math.Inf(1), false
	}
	if v.mean != nil {
		mean := r.progress(v.mean)
		mean.Seconds, p.Mean = p.Seconds, &mean
	}
	return p
}
