// Package backfit solves for a table whose columns are mostly levels, under separable penalties or a group lasso. It is
// proximal Newton's method whose models are minimised by backfitting: the levels of one categorical
// column share no row, so all of their weights are found at once, in one reading of that column's codes.
package backfit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

const (
	// A solve may sweep for as long as Newton's method would take over a factor of all the weights, within these limits.
	leastSweeps, mostSweeps = 60, 500
	// epochSweeps keeps an epoch short, for checkpoints and progress.
	epochSweeps = 30
	// coxError is about that of Cox's model, which holds the baseline hazard's shape fixed.
	coxError = 0.2
	// damping keeps every row's curvature above 0.
	damping = 1e-7
)

// Engine is the method. Its verdict is Doubtful once Newton's general method would do better, as where
// some columns nearly repeat others, or where it cannot prove a bound.
type Engine struct {
	*engine.Run
	*instance.Penalties
	*Chooser
	current  engine.Verdict
	value    float64   // of the loss
	slopes   []float64 // of that, in each row's margin
	rate     float64   // by which the last sweeps cut the gap
	earlier  *solution // of the solve before this one, on a path
	shortcut shortcut
}

// newEngine starts from the iterate. last is the engine of the solve before, or nil.
func newEngine(r *engine.Run, p *instance.Penalties, c *Chooser, from instance.Iterate, last *Engine) *Engine {
	e := &Engine{Run: r, Penalties: p, Chooser: c, rate: 1}
	x := from.X2
	e.inherit(last, x)
	e.confine(x)
	if !r.Warm && r.Linear.Intercept && !r.Loss.Traits().Residual {
		copy(x[r.Weights:], r.Linear.GuessIntercept())
	}
	if e.current.Point, e.current.Gap = from, math.Inf(1); e.earlier == nil || !e.predict(last) {
		e.expand()
	}
	return e
}

// confine moves the weights within their bounds.
func (e *Engine) confine(x []float64) {
	for j, term := range e.descent.terms {
		x[j] = min(max(x[j], term.Lower), term.Upper)
	}
}

// expand finds the current point's margins, and evaluates it.
func (e *Engine) expand() {
	e.descent.margins(e.z, e.current.Point.X2, e.descent.sums)
	e.Passes += 0.5
	e.evaluate()
}

func (e *Engine) evaluate() {
	v := &e.current
	e.value, e.slopes = e.Linear.Point.AtMargins(e.z)
	v.Measures = e.Measure(v.Point)
	v.Objective = e.value + v.Penalties
}

// Advance minimises one model, and proves the gap if that should now have closed.
func (e *Engine) Advance() {
	d, v := e.descent, &e.current
	if !e.Quadratic() {
		d.setCurvature(e.Linear.Curvature.Weighted(d.curvature, damping))
		e.Passes += 0.5
	} else if d.curvature == nil {
		d.setCurvature(e.Linear.Curvature.Weighted(nil, 0))
	}
	e.renew()
	d.begin(v.Point.X2, e.slopes)
	goal := e.Goal(v.Objective)
	forecast := e.minimise(goal)
	if e.Stopped() {
		return
	}
	if v.Gap, v.Bounded = max(forecast, 2*goal), false; !e.takeStep() {
		v.Gap = math.Inf(1)
	} else if forecast <= goal {
		e.judge()
	}
	patience := min(max(hessian.CholeskyWork(e.Size)/e.Fit.Work(), leastSweeps), mostSweeps)
	v.Doubtful = v.Doubtful || e.Tol > 0 && float64(e.Steps) > patience
	e.unsuited = v.Doubtful
}

// minimise sweeps until one of the two bounds should be below the goal, or below the model's own error. It
// returns its forecast of the gap.
func (e *Engine) minimise(goal float64) float64 {
	const caution = 1.5 // since a proof that fails costs more than a sweep
	d := e.descent
	var gap, dualError, convexError float64
	for sweep := 0; ; sweep++ {
		d.sweep()
		e.Steps, e.Passes = e.Steps+1, e.Passes+1
		before := gap
		if gap = d.gap(); sweep > 0 {
			e.rate = min(gap/before, 1)
		} else if !e.Quadratic() { // a curvature changes about as much as its margin moves
			change := min(d.marginMove(), 0.5)
			if e.Linear.Cox != nil {
				change = max(change, coxError)
			}
			dualError = gap * change
			convexError, _ = e.shortcut.forecast(d.energy()*change*change, false)
		}
		dual := caution * gap * e.rate
		convex, ifFresh := e.shortcut.forecast(caution*d.energy(), e.Quadratic())
		forecast := min(max(dual, dualError), max(convex, convexError))
		if !(forecast > goal) || dual <= dualError || sweep == epochSweeps || e.Stopped() {
			return forecast
		}
		if ifFresh <= goal {
			e.shortcut.owed++
		}
		d.extrapolate()
	}
}

// takeStep moves to the model's minimiser, or part of the way if the objective would rise. It reports
// whether it went all the way.
func (e *Engine) takeStep() bool {
	const mostHalvings, rounding = 40, 1e-13
	v := &e.current
	x, origin, limit := v.Point.X2, e.spare, v.Objective+rounding*(math.Abs(e.value)+v.Penalties)
	copy(origin, x)
	copy(x, e.descent.x)
	for halvings := 0; ; halvings++ {
		if e.expand(); v.Objective <= limit || halvings > mostHalvings {
			return halvings == 0
		}
		if kernel.Combine(x, 0.5, origin, 0.5, x); halvings == mostHalvings || !kernel.Finite(kernel.Sum(x)) {
			copy(x, origin)
			halvings, v.Doubtful = mostHalvings, true
		}
	}
}

// judge finds the multipliers, and the bound that they give.
func (e *Engine) judge() {
	v := &e.current
	e.descent.gradient(e.gradient, e.slopes, e.descent.sums)
	if e.Groups != nil {
		e.Groups.Balance(v.Point, e.gradient)
	}
	e.WriteResidual(e.residual, e.gradient, v.Point.Dual)
	e.ShareResidual(v.Point, e.residual)
	e.Passes += 0.5
	if gap := e.shortcutGap(); gap <= e.Goal(v.Objective) {
		v.Gap, v.Bounded = gap, false // the convexity comes from a random test, which is no proof
		return
	}
	a := (&certify.Point{Run: e.Run, Penalties: e.Penalties, Verdict: v, Gradient: e.gradient, Residual: e.residual, Scratch: e.spare}).Bound()
	e.Passes += a.Passes
	if gap := v.Objective - a.Lower; kernel.Finite(gap) {
		v.Gap, v.Bounded = max(gap, 0), a.Proven
	} else if kernel.Finite(a.Forecast) {
		v.Gap = max(v.Gap, a.Forecast)
	}
	v.Doubtful = a.Outcome != certify.Open
}

// Verdict implements engine.Engine.
func (e *Engine) Verdict() *engine.Verdict { return &e.current }

// Describe implements engine.Engine.
func (e *Engine) Describe() (method, detail string) {
	return "backfit", "block descent on one categorical column at a time"
}

// DefaultPasses implements engine.Engine.
func (e *Engine) DefaultPasses() float64 { return 4 * mostSweeps }

// Persist implements engine.Engine.
func (e *Engine) Persist(a *state.Archive) {
	if a.Floats("backfit.rate", &e.rate); a.Loading && a.Missing == "" {
		passes := e.Passes
		e.expand()
		e.Passes = passes
	}
}
