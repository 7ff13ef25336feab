// Package pursuit solves a smooth loss under total variation on a graph by cut pursuit (Landrieu and
// Obozinski 2017). The answer is constant on pieces of the graph, which are far fewer than the weights. Each
// epoch cuts pieces where a maximum flow says that they should part, and takes a proximal Newton step in
// their values, which also merges them. The same flow gives the multipliers that prove the gap.
package pursuit

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

const (
	// mostPieces keeps an epoch's twenty factors to about a second.
	mostPieces = 2500
	// A Hessian takes rowsPerPiece rows for each piece and leastRows more, which leaves it off by about a
	// quarter. That is multiplied by up to mostSample while steps gain little.
	rowsPerPiece, leastRows, mostSample = 10, 2000, 16
	// The damping is as in Newton's method.
	firstDamping, leastDamping, dampingFactor = 1e-4, 1e-12, 5
	// mostStalls is the number of epochs running that may bring neither the objective nor the gap down.
	mostStalls = 5
)

// Engine is cut pursuit. It is Doubtful if the pieces grow too many, or it stalls.
type Engine struct {
	*engine.Run
	penalties *instance.Penalties
	edges     []edge
	network   *network

	current            engine.Verdict
	value              float64 // of the loss
	gradient, residual []float64
	spare              instance.Iterate

	damping, sample float64
	length          float64 // ΔᵀHΔ of the last step
	leastGap        float64
	stalls          int
}

// New starts from the iterate. It is nil for a problem of another kind.
func New(r *engine.Run, from instance.Iterate) *Engine {
	f := r.Linear
	if f == nil || f.IsSignal() || f.Tasks != nil || !f.RowByRow() || f.Cornered || r.Loss.Traits().Coupling == loss.Opaque || !r.HoldsMargins() {
		return nil
	}
	p := instance.SortPenalties(r.Instance)
	if p == nil || p.Separable.Bounded() {
		return nil
	}
	edges := edgesOf(p, r.Cols)
	if edges == nil {
		return nil
	}
	e := &Engine{
		Run: r, penalties: p, edges: edges, network: newNetwork(r.Size, edges),
		gradient: make([]float64, r.Size), residual: make([]float64, r.Size), spare: r.NewIterate(),
		damping: firstDamping, sample: 1, length: math.Inf(1), leastGap: math.Inf(1),
	}
	if e.current.Point = from; !r.Warm && f.Curvature.StartsStraight() {
		e.damping = 1
	}
	e.value, e.current.Measures = e.expand(from.X2), e.Measure(from)
	e.review()
	return e
}

func (e *Engine) expand(x []float64) float64 {
	e.Passes++
	return e.Fit.Expand(e.gradient, x)
}

// Advance implements engine.Engine.
func (e *Engine) Advance() {
	v, r := &e.current, e.reduce()
	if len(r.own) == 0 || len(r.own) > mostPieces || !e.HasRoomFor(float64(8*(2+e.Team.Size())*len(r.own)*len(r.own))) {
		v.Doubtful = true
		return
	}
	rows := e.sample * float64(leastRows+rowsPerPiece*len(r.own))
	h, work := e.Linear.Hessians.Pooled(r.piece, len(r.own), rows, e.damping, e.Seed+uint64(e.Epoch))
	size, before, last := cmp.Or(e.ScaleOf(v.Objective), 1), v.Objective, e.length
	accuracy := subproblem.Accuracy{
		Struggling: true, Size: size, Gap: max(1e-16*size, 1e-6*min(last, size)),
		Limit: math.Inf(1), Spent: &e.Work, Stopped: e.Stopped, Team: e.Team,
	}
	length, ok := r.minimise(e.spare.X2, h, accuracy)
	if e.Work += work; e.Stopped() {
		return
	}
	share := 0.0
	if ok {
		e.CentreIntercept(e.spare.X2[e.Weights:])
		share, e.length = e.search(), length
	}
	if e.Steps++; share == 1 {
		e.damping = max(e.damping/dampingFactor, leastDamping)
	} else {
		e.damping = min(max(e.damping, firstDamping)*dampingFactor, 1)
	}
	if share < 1 || length < 1e-4*size && length > last/4 {
		e.sample = min(2*e.sample, mostSample)
	}
	e.review()
	if e.stalls++; v.Objective < before-1e-13*size || v.Gap < e.leastGap/2 {
		e.stalls, e.leastGap = 0, min(e.leastGap, v.Gap)
	}
	v.Doubtful = e.stalls >= mostStalls
}

// search moves towards the trial in spare as far as the objective falls, and returns the share of the way.
func (e *Engine) search() float64 {
	const mostTries, cut, sufficient = 12, 0.3, 0.01
	v, trial := &e.current, e.spare
	promised := kernel.Dot(e.gradient, trial.X2) - kernel.Dot(e.gradient, v.Point.X2) + e.Measure(trial).Penalties - v.Penalties
	rounding := 1e-14 * math.Abs(v.Objective)
	for try, share := 0, 1.0; try < mostTries && promised <= rounding && !e.Stopped(); try, share = try+1, share*cut {
		value, measured := e.expand(trial.X2), e.Measure(trial)
		if value+measured.Penalties <= v.Objective+sufficient*share*promised+rounding {
			v.Point, e.spare, v.Measures, e.value = trial, v.Point, measured, value
			return share
		}
		kernel.Combine(trial.X2, 1-cut, v.Point.X2, cut, trial.X2)
	}
	e.expand(v.Point.X2)
	return 0
}

// review finds the multipliers and the gap at the point of expansion.
func (e *Engine) review() {
	v := &e.current
	v.Objective = e.value + v.Penalties
	unbalanced := e.route()
	e.penalties.WriteResidual(e.residual, e.gradient, v.Point.Dual)
	e.penalties.ShareResidual(v.Point, e.residual)
	// What the force that is left could gain over a move as long as the weights.
	estimate, goal := unbalanced*kernel.MaxAbs(v.Point.X2)+e.length, e.Goal(v.Objective)
	p := &certify.Point{Run: e.Run, Penalties: e.penalties, Verdict: v, Gradient: e.gradient, Residual: e.residual, Scratch: e.spare.X2}
	if e.Steps > 0 || unbalanced > 0 {
		p.Gain = estimate * float64(e.Size) // so that no Hessian is formed for a proof before that is small
	}
	a := p.Bound()
	e.Passes += a.Passes
	switch gap := v.Objective - a.Lower; {
	case gap <= goal:
		v.Gap, v.Bounded = max(gap, 0), a.Proven
	case a.Outcome == certify.Unavailable:
		v.Gap, v.Bounded = 10*estimate, false
	default:
		v.Gap, v.Bounded = max(min(gap, a.Forecast, estimate), 2*goal), false
	}
}

// route sets the edges' multipliers, and returns the total of the force that they leave.
func (e *Engine) route() (unbalanced float64) {
	n, point := e.network, e.current.Point
	for i, x := range point.X2 {
		least, most := e.penalties.TermOf(i).Slopes(x)
		n.force[i], n.hold[i] = -e.gradient[i]-(least+most)/2, (most-least)/2
	}
	for k, link := range e.edges {
		n.room[2*k], n.room[2*k+1] = link.capacity(), link.capacity()
		if apart := point.X2[link.a] - point.X2[link.b]; apart != 0 {
			flow := math.Copysign(link.capacity(), apart)
			n.room[2*k], n.room[2*k+1], point.Dual[link.dual] = 0, 0, math.Copysign(link.limit, apart*link.factor)
			n.force[link.a] -= flow
			n.force[link.b] += flow
		}
	}
	n.balance(e.Stopped)
	for k, link := range e.edges {
		if point.X2[link.a] == point.X2[link.b] {
			point.Dual[link.dual] = min(max(n.flow(k)/link.factor, -link.limit), link.limit)
		}
	}
	for i, force := range n.force {
		unbalanced += max(math.Abs(force)-n.hold[i], 0)
	}
	return unbalanced
}

// Verdict implements engine.Engine.
func (e *Engine) Verdict() *engine.Verdict { return &e.current }

// Describe implements engine.Engine.
func (e *Engine) Describe() (method, detail string) {
	return "cut-pursuit", "Newton steps on pieces of equal weights"
}

// DefaultPasses implements engine.Engine.
func (e *Engine) DefaultPasses() float64 { return 1000 }

// Persist implements engine.Engine. The gradient and the flow follow from the point.
func (e *Engine) Persist(a *state.Archive) {
	a.Floats("pursuit.numbers", &e.damping, &e.sample, &e.length, &e.leastGap)
	if a.Ints("pursuit.stalls", &e.stalls); a.Loading {
		e.value = e.Fit.Expand(e.gradient, e.current.Point.X2)
		e.route()
	}
}
